# SPDX-License-Identifier: MIT

EXTRA_TEST_TARGETS += test-misuse

.PHONY: test-misuse

test-misuse: $(O)/results/misuse ## Run the table of planted bugs in docs/slab/checkers.md
	$(tally)
$(O)/results/misuse: all FORCE
	+$(Q)MAKE='$(MAKE)' CC='$(CC)' JOBS='$(JOBS)' tests/system/misuse/run-planted-bugs $@ docs/slab/checkers.md
