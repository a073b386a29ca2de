# SPDX-License-Identifier: MIT

EXTRA_TEST_TARGETS += test-model

.PHONY: test-model

test-model: $(O)/results/model ## Search the atomic free list's interleavings for ABA with spin
	$(tally)
$(O)/results/model: FORCE
	$(Q)tests/model/run-spin $@ tests/model/atomic_freelist.pml
