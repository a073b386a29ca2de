# SPDX-License-Identifier: MIT
bench-heap-typed := $(bench-inlay-ldflags)
bench-heap-linked := $(bench-inlay-ldflags)
$(call bench-heap-programs,checks,tools/bench/groups/slab.c,typed linked)
