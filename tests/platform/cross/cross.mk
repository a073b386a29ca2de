# SPDX-License-Identifier: MIT
# Other machines, another C library and another compiler. Each gets a make and a folder of its own.

CROSS ?= aarch64 aarch64-64k arm s390x musl
CROSS_CFLAGS ?= -O2

# A build is a compiler. A machine is a build, a page size and perhaps an emulator.
cross-cc-aarch64 := aarch64-linux-gnu-gcc
cross-cc-arm := arm-linux-gnueabihf-gcc
cross-cc-s390x := s390x-linux-gnu-gcc
cross-cc-musl := musl-gcc

cross-machine-aarch64 := aarch64 4096 qemu-aarch64 -p 4096
cross-machine-aarch64-64k := aarch64 65536 qemu-aarch64 -p 65536
cross-machine-arm := arm 4096 qemu-arm
cross-machine-s390x := s390x 4096 qemu-s390x
cross-machine-musl = musl $(shell getconf PAGESIZE)

cross-build = $(firstword $(cross-machine-$1))

.PHONY: test-cross test-clang cross-programs

test-cross: $(CROSS:%=$(O)/results/cross/%) ## Test on aarch64, ARM, s390x and musl; CROSS=arm picks
	$(tally)

define cross-run
$(O)/results/cross/$1: cross-build/$(call cross-build,$1) $(O)/native/bin/world-bytes FORCE
	$$(if $(cross-machine-$1),,$$(error there is no machine '$1'; see tests/platform/cross/cross.mk))
	$$(Q)tests/platform/cross/run-on-machine $$@ $(O)/native/bin/world-bytes $(O)/cross/$(cross-machine-$1)
endef
$(foreach m,$(CROSS),$(eval $(call cross-run,$m)))

cross-build/: ;
cross-build/%: FORCE
	$(Q)command -v $(cross-cc-$*) >/dev/null || \
		{ echo "$(cross-cc-$*) is not installed; run 'make deps-cross'" >&2; exit 1; }
	+$(Q)$(MAKE) O=$(O)/cross/$* CC=$(cross-cc-$*) CFLAGS='$(CROSS_CFLAGS)' CPPFLAGS= \
		LDFLAGS=-static LDLIBS= SQLITE=0 cross-programs

# Built for this machine too, where it prints the bytes that the others must match.
$(eval $(call program,$(O)/native/bin/world-bytes,$(O)/native,world-bytes,\
	tests/platform/cross/world_bytes.c,-Itests,$(sqlite-libs)))
$(O)/native/bin/world-bytes: $(O)/libinlay-world.a $(O)/libinlay.a

# What the make of one build does.
ifeq ($(MAKECMDGOALS),cross-programs)
lib-cflags += $(strict-warnings)

cross-wraps := $(patsubst %,-Xlinker --wrap=%,madvise munmap)

$(eval $(call program,$(O)/bin/selftest,$(O),cross-selftest,\
	tests/platform/kmod/selftest.c tests/platform/kmod/hosted.c,-Itests,))
$(eval $(call program,$(O)/bin/stress-slab,$(O),cross-stress-slab,\
	tests/stress/slab.c tests/platform/cross/pages.c,-Itests,$(cross-wraps)))
$(O)/bin/selftest $(O)/bin/stress-slab: $(O)/libinlay.a

cross-programs: $(O)/bin/selftest $(O)/bin/stress-slab $(O)/native/bin/world-bytes
	@:
endif

test-clang: ## Build the suites with clang, and run them natively and under ASan
	+$(Q)$(MAKE) O=$(O)/clang CC=clang TEST_TARGETS='test-native test-asan' test
