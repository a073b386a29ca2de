# SPDX-License-Identifier: MIT
$(eval $(call bench-program,idr,tools/bench/groups/idr.c,,$(bench-inlay-ldflags) -lJudy))
bench-programs-idr += $(bench-dir)/idr
