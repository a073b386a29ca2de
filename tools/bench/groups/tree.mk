# SPDX-License-Identifier: MIT
# NDEBUG, or Boost would be timed with its assertions.
$(eval $(call bench-cxx-program,tree,tools/bench/groups/tree.cpp,-DNDEBUG,$(bench-inlay-ldflags)))
bench-programs-tree += $(bench-dir)/tree
