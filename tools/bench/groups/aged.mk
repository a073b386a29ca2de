# SPDX-License-Identifier: MIT
$(call bench-heap-programs,aged,$(sort $(wildcard tools/bench/groups/aged*.c)))
