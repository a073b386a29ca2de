# SPDX-License-Identifier: MIT
# Every contender keeps its objects in inlay's containers.
$(call bench-heap-programs,zone,$(sort $(wildcard tools/bench/groups/zone*.c)),,\
	-llua5.4 -lsqlite3 $(bench-inlay-ldflags))
