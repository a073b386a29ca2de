# SPDX-License-Identifier: MIT

EXTRA_TEST_TARGETS += test-compile

.PHONY: test-compile

compile-cases := $(patsubst tests/compile/%.c,%,$(wildcard tests/compile/*.c))

test-compile: $(addprefix $(O)/results/compile/,$(call chosen,$(compile-cases)))
test-compile: ## Check that each misuse draws its error or warning, and proper use none
	$(tally)
$(O)/results/compile/%: tests/compile/%.c FORCE
	$(Q)tests/compile/check-diagnostics $@ $< $(strict-warnings)
$(O)/results/compile/canary: tests/compile/canary.c FORCE
	$(Q)tests/compile/check-planted $@ $<
