# SPDX-License-Identifier: MIT
# What is tested with liburcu: the sample rcu_table, and the flags of tests/stress/rculist.c.

EXTRA_TEST_TARGETS += test-rcu
test-ldflags-stress-rculist = $(urcu-libs)

rcu-no-grace := -Wl,--wrap=urcu_memb_call_rcu
$(eval $(call program,$(O)/asan/bin/rcu_table,$(O)/asan,asan-rcu_table,\
	tools/samples/rcu_table.c,$$(variant-cflags-asan),$$(urcu-libs)))
$(eval $(call program,$(O)/asan/bin/rcu_no_grace,$(O)/asan,asan-rcu_no_grace,\
	tests/system/rcu/no_grace.c,$$(variant-cflags-asan),$$(rcu-no-grace) $$(urcu-libs)))
$(O)/asan/bin/rcu_table $(O)/asan/bin/rcu_no_grace: $(O)/asan/libinlay.a
$(O)/asan/bin/rcu_no_grace: $(O)/asan/tools/samples/rcu_table.o

.PHONY: test-rcu

test-rcu: $(O)/results/rcu ## Stress the RCU sample under ASan, with and without its grace period
	$(tally)
$(O)/results/rcu: $(O)/samples/rcu_table $(O)/asan/bin/rcu_table $(O)/asan/bin/rcu_no_grace FORCE
	$(Q)tests/system/rcu/stress-sample $@ $(filter-out FORCE,$^)
