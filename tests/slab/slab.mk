# SPDX-License-Identifier: MIT
# system.c stands between the library and these calls, to refuse memory and to change the page size.
test-ldflags-slab := $(patsubst %,-Xlinker --wrap=%,\
	malloc calloc posix_memalign free mmap munmap madvise sysconf pthread_setspecific)

TEST_TARGETS += test-dlclose
.PHONY: test-dlclose

$(eval $(call program,$(O)/native/bin/dlclose,$(O)/native,dlclose,\
	tests/slab/programs/dlclose.c,,-ldl))

test-dlclose: $(O)/results/dlclose ## Unload the shared library under a thread that used it
	$(tally)
$(O)/results/dlclose: $(O)/native/bin/dlclose $(O)/libinlay.so FORCE
	$(Q)bash -c '. tests/support/result.sh; check "threads outlive dlclose()" "$$@"; finish' \
		dlclose $@ $< $(O)/libinlay.so

SOAK_SECONDS ?= 30
.PHONY: soak

$(eval $(call program,$(O)/native/bin/soak,$(O)/native,soak,tests/slab/programs/soak.c,-Itests,))
$(O)/native/bin/soak: $(O)/libinlay.a

soak: $(O)/native/bin/soak ## Check that memory follows a shifting load, for SOAK_SECONDS (30)
	$(Q)$< '$(SOAK_SECONDS)'
