# SPDX-License-Identifier: MIT
# The world's stress program links libinlay-world, built for TSan.

$(eval $(call static-library,$(O)/tsan,inlay-world,$(world-objs),$$(variant-cflags-tsan)))

test-ldflags-stress-world += $(sqlite-libs)
$(O)/tsan/bin/stress-world: $(O)/tsan/libinlay-world.a
