# SPDX-License-Identifier: MIT

EXTRA_TEST_TARGETS += test-slabtop

.PHONY: test-slabtop

$(eval $(call program,$(O)/asan/bin/inlay-slabtop,$(O)/asan,asan-slabtop,\
	$(wildcard tools/slabtop/*.c),-Ilib $$(variant-cflags-asan),))

test-slabtop: $(O)/results/slabtop ## Run inlay-slabtop, under ASan, on sound and damaged processes
	$(tally)
$(O)/results/slabtop: $(O)/asan/bin/inlay-slabtop $(O)/libinlay.a $(O)/libinlay.so \
		$(O)/released/1.0/build FORCE
	$(Q)CC='$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)' tests/system/slabtop/check-slabtop $@ $< \
		$(O) $(O)/released/1.0
