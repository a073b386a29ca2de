# SPDX-License-Identifier: MIT
# The world's suite links libinlay-world, built as the rest of each variant is.

$(foreach v,debug asan,\
	$(eval $(call static-library,$(O)/$v,inlay-world,$(world-objs),$$(variant-cflags-$v))))

# waiting.c stands between the library and this call, to see who gives way to whom.
test-ldflags-world += -Xlinker --wrap=pthread_cond_timedwait

test-ldflags-world += $(sqlite-libs)
$(O)/native/bin/world: $(O)/libinlay-world.a
$(O)/debug/bin/world: $(O)/debug/libinlay-world.a
$(O)/asan/bin/world: $(O)/asan/libinlay-world.a
