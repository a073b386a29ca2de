# SPDX-License-Identifier: MIT
$(eval $(call bench-program,world,tools/bench/groups/world.c,,-linlay-world $(bench-inlay-ldflags)))
$(bench-dir)/world: | $(O)/libinlay-world.so
bench-programs-world := $(bench-dir)/world
