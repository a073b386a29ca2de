# SPDX-License-Identifier: MIT

.PHONY: test-cached

cached-sources := $(wildcard tools/samples/cached/*.c)
$(foreach v,asan tsan,$(eval $(call program,$(O)/$v/bin/cached,$(O)/$v,$v-cached,\
	$(cached-sources),$$(variant-cflags-$v),)))
$(O)/asan/bin/cached: $(O)/asan/libinlay.a
$(O)/tsan/bin/cached: $(O)/tsan/libinlay.a

test-cached: $(addprefix $(O)/results/cached/,native valgrind valgrind.annotate asan asan.annotate tsan)
test-cached: ## Drive the cached sample over loopback, natively and under each checker
	$(tally)
$(addprefix $(O)/results/cached/,native valgrind valgrind.annotate): $(O)/samples/cached
$(addprefix $(O)/results/cached/,asan asan.annotate): $(O)/asan/bin/cached
$(O)/results/cached/tsan: $(O)/tsan/bin/cached
$(O)/results/cached/%: FORCE
	$(Q)tests/system/cached/drive-server $@ $* $(filter-out FORCE,$^)
