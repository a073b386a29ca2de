# SPDX-License-Identifier: MIT
$(call bench-heap-programs,slab,tools/bench/groups/slab.c,floor)
