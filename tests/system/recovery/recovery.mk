# SPDX-License-Identifier: MIT

EXTRA_TEST_TARGETS += test-recovery

recovery-steps := $(addprefix $(O)/results/recovery/,gcc-O0 clang-O0 gcc-O2 clang-O2)

.PHONY: test-recovery

test-recovery: $(recovery-steps) $(O)/results/recovery/lru_file
test-recovery: ## Kill each index-linked call at every instruction, and recover
	$(tally)
$(recovery-steps): $(O)/results/recovery/%: FORCE
	$(Q)tests/system/recovery/single-step $@ $(subst -O, -O,$*) $(base-cflags)
$(O)/results/recovery/lru_file: $(O)/samples/lru_file FORCE
	$(Q)tests/system/recovery/kill-sample $@ $<
