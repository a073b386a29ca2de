# SPDX-License-Identifier: MIT
# The world's suite links libinlay-world, built as the rest of each variant is.

$(foreach v,debug asan,\
	$(eval $(call static-library,$(O)/$v,inlay-world,$(world-objs),$$(variant-cflags-$v))))

test-ldflags-world += $(sqlite-libs)
$(O)/native/bin/world: $(O)/libinlay-world.a
$(O)/debug/bin/world: $(O)/debug/libinlay-world.a
$(O)/asan/bin/world: $(O)/asan/libinlay-world.a
