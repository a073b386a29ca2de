# SPDX-License-Identifier: MIT

TEST_TARGETS += test-exports

.PHONY: test-exports

test-exports: $(O)/results/exports ## Check the shared library's symbols and dependencies
	$(tally)
$(O)/results/exports: $(O)/libinlay-world.so $(O)/libinlay-world.a
$(O)/results/exports: $(O)/libinlay.so $(O)/libinlay.a FORCE
	$(Q)tests/release/exports/check-exports $@ $(O)/libinlay $(MAJOR)
