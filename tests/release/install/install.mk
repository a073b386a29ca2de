# SPDX-License-Identifier: MIT

TEST_TARGETS += test-install

.PHONY: test-install

test-install: $(O)/results/install ## Install, build a program with pkg-config, and uninstall
	$(tally)
$(O)/results/install: all FORCE
	+$(Q)MAKE='$(MAKE)' CC='$(CC)' tests/release/install/check-install $@ $(VERSION)
