# SPDX-License-Identifier: MIT

EXTRA_TEST_TARGETS += test-instructions

.PHONY: test-instructions

test-instructions: $(patsubst %,$(O)/results/instructions/%,gcc clang)
test-instructions: ## Hold the fast paths to their ceilings of instructions, with callgrind
	$(tally)
$(O)/results/instructions/%: FORCE
	+$(Q)MAKE='$(MAKE)' tests/perf/instructions/count-instructions $@ $* $(O)/instructions/$*
