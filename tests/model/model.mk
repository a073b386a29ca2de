# SPDX-License-Identifier: MIT

EXTRA_TEST_TARGETS += test-model

model-results := $(patsubst tests/model/%.pml,$(O)/results/model-%,$(wildcard tests/model/*.pml))

.PHONY: test-model

test-model: $(model-results) ## Search the interleavings of the lock-free protocols with spin
	$(tally)
$(model-results): $(O)/results/model-%: tests/model/%.pml FORCE
	$(Q)tests/model/run-spin $@ $<
