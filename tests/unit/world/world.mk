# SPDX-License-Identifier: MIT
# The world's suite and stress program link libinlay-world, built as the rest of each variant is.

hosted-headers += world.h world_sqlite.h

$(foreach v,debug asan tsan,\
	$(eval $(call static-library,$(O)/$v,inlay-world,$(world-objs),$$(variant-cflags-$v))))

test-ldflags-world += $(sqlite-libs)
test-ldflags-stress-world += $(sqlite-libs)
$(O)/native/bin/world: $(O)/libinlay-world.a
$(O)/debug/bin/world: $(O)/debug/libinlay-world.a
$(O)/asan/bin/world: $(O)/asan/libinlay-world.a
$(O)/tsan/bin/stress-world: $(O)/tsan/libinlay-world.a
