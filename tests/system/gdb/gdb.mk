# SPDX-License-Identifier: MIT

EXTRA_TEST_TARGETS += test-gdb

.PHONY: test-gdb

test-gdb: $(O)/results/gdb ## Run the gdb commands on live processes and on core files
	$(tally)
$(O)/results/gdb: $(O)/libinlay.a $(O)/libinlay.so FORCE
	+$(Q)MAKE='$(MAKE)' CC='$(CC)' tests/system/gdb/run-cases $@ $(O)
