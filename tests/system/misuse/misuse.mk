# SPDX-License-Identifier: MIT

EXTRA_TEST_TARGETS += test-misuse

.PHONY: test-misuse

misuse-env = MAKE='$(MAKE)' CC='$(CC)' JOBS='$(JOBS)'

test-misuse: $(O)/results/misuse $(O)/results/misuse-tools ## Run the planted bugs and the recipes of docs/slab/checkers.md
	$(tally)
$(O)/results/misuse: all FORCE
	+$(Q)$(misuse-env) tests/system/misuse/run-planted-bugs $@ docs/slab/checkers.md
$(O)/results/misuse-tools: all FORCE
	+$(Q)$(misuse-env) tests/system/misuse/check-tools $@
