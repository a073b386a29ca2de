# SPDX-License-Identifier: MIT
$(call bench-heap-programs,slab_hard,tools/bench/groups/slab_hard.c)

# The large live set and the rows beside the floor are workloads of the slab group.
bench-programs-slab_hard += $(bench-programs-slab)
