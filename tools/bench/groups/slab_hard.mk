# SPDX-License-Identifier: MIT
$(call bench-heap-programs,slab_hard,tools/bench/groups/slab_hard.c)

# The large live set is a workload of the slab group.
bench-programs-slab_hard += $(filter-out %-floor,$(bench-programs-slab))
