# SPDX-License-Identifier: MIT
$(eval $(call bench-program,trie,tools/bench/groups/trie.c,,$(bench-inlay-ldflags)))
bench-programs-trie := $(bench-dir)/trie
