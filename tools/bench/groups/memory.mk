# SPDX-License-Identifier: MIT
$(call bench-heap-programs,memory,tools/bench/groups/memory.c)
