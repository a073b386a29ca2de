# SPDX-License-Identifier: MIT
# KDIR is a kernel's build folder. KERNEL_IMAGE is that kernel, if it is not one of Debian's.

lint-tidy-skip += tests/platform/kmod/module.c

# Debian's headers come first: in a container, the running kernel is somebody else's.
KDIR ?= $(firstword $(wildcard \
	$(addprefix /usr/src/,$(shell dpkg-query -W -f '$${Depends}' linux-headers-amd64 2>/dev/null | \
		grep -o 'linux-headers-[^ ,]*')) /lib/modules/$(shell uname -r)/build))

.PHONY: kmod test-kmod

kmod: ## Build the freestanding layers and their self-test as a kernel module
	$(call say,KBUILD,$(O)/kmod/inlay_selftest.ko)tests/platform/kmod/build '$(KDIR)' $(O)/kmod -j$(JOBS) \
		KCFLAGS='$(KCFLAGS)' $(if $(Q),-s,V=1)

test-kmod: $(O)/results/kmod ## Boot Debian's kernel in QEMU and run the self-test in it
	$(tally)
$(O)/results/kmod: kmod $(O)/kmod/daemon
	$(Q)tests/platform/kmod/boot $@ '$(KDIR)' $(O)/kmod '$(KERNEL_IMAGE)'

# The guest has no C library.
$(eval $(call program,$(O)/kmod/daemon,$(O)/kmod/user,kmod-daemon,\
	tests/platform/kmod/daemon.c lib/atomic_freelist.c lib/freelist.c,-Itests,-static))
