# SPDX-License-Identifier: MIT

EXTRA_TEST_TARGETS += test-caller

.PHONY: test-caller

test-caller: $(O)/results/caller ## Resolve "called from" in the containers' bug reports
	$(tally)
$(O)/results/caller: $(O)/libinlay.a $(O)/libinlay.so FORCE
	$(Q)tests/system/caller/check-callers $@ $(O) $(CC) $(all-cflags) $(LDFLAGS)
