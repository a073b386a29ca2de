# SPDX-License-Identifier: MIT
# `make coverage` runs the usual test rules in a make of its own, with gcc's counters built in.

coverage-dir := $(O)/coverage

# Nothing is inlined, so a function has the same branches in every file that uses it.
coverage-cc := gcc --coverage -fprofile-update=atomic -D__always_inline__=__unused__

# No sanitizer but ASan is wanted: the others add branches of their own, or only cost time.
coverage-settings := in-coverage=1 O=$(coverage-dir) CC='$(coverage-cc)' CFLAGS=-O0 SUITE= FILTER= \
	variant-cflags-debug='-DIL_DEBUG -DIL_PARK_POINTS' \
	variant-cflags-asan=-fsanitize=address variant-cflags-tsan=
# The library finds ASan at run time, so only IL_DEBUG needs a second copy of it.
coverage-settings += variant-library='$$(O)$$(if $$(filter debug,$$1),/debug)/libinlay.a'

.PHONY: coverage coverage-runs

coverage: ## Count the lines and branches of lib/ and include/ that the tests reach
	$(Q)command -v gcovr >/dev/null || { echo "no gcovr; run 'make deps-coverage'" >&2; exit 1; }
	$(Q)mkdir -p $(coverage-dir) $(O)/flags && find $(coverage-dir) -name '*.gcda' -delete
	+$(Q)$(MAKE) $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS)) $(coverage-settings) coverage-runs
	$(call say,GCOVR,$(coverage-dir)/counts.json)gcovr -j $(JOBS) --filter lib/ --filter include/ \
		--json $(coverage-dir)/counts.json $(coverage-dir)
	$(Q)tests/support/coverage/summary.py $(coverage-dir)/counts.json $(coverage-dir)/missed.txt

ifdef in-coverage

coverage-runs: $(addprefix $(O)/results/,native/slab world-store) test-native test-debug
coverage-runs: $(addprefix $(O)/results/,asan/slab asan/slab.annotate asan/arena asan/pool selftest)
# rculist calls TSan's runtime, which is not linked here.
coverage-runs: $(patsubst tests/stress/%.c,$(O)/results/tsan/%,\
	$(filter-out %/rculist.c,$(wildcard tests/stress/*.c)))
coverage-runs: $(foreach l,inlay world,$(O)/inlines-$l-U.o $(O)/inlines-$l-D.o)
	$(Q)tests/support/tally $(O)/results

# Counters make a few tests very slow. Two only measure what others already reach, and the sweeps
# over every failing call need not run twice.
coverage-slow := reaping_costs_*|resident_memory_*
$(O)/results/native/slab: override export FILTER := */!($(coverage-slow))
$(O)/results/debug/slab $(O)/results/debug/world: \
	override export FILTER := */!($(coverage-slow)|failure_of_any_*|no_failure_of_*)

# These have tests that fork, or that end in abort().
$(eval $(call objects,$(O),coverage-flush,tests/support/coverage/flush.c,$$(all-cflags)))
$(addprefix $(O)/native/bin/,bug compat slab): $(O)/tests/support/coverage/flush.o

$(eval $(call program,$(O)/native/bin/selftest,$(O)/native,selftest,\
	tests/platform/kmod/selftest.c tests/platform/kmod/hosted.c,-Itests,))
$(O)/native/bin/selftest: $(O)/libinlay.a
$(O)/results/selftest: $(O)/native/bin/selftest FORCE
	$(Q)bash -c '. tests/support/result.sh; check "the self-test" "$$@"; finish' selftest $@ $<

# An inline function that nothing calls is never compiled, and so would not count as missed.
# Each library has an object of its own, since their private headers use some of the same names.
coverage-headers := $(shell find include lib -name '*.h')
$(O)/inlines-inlay-U.o $(O)/inlines-inlay-D.o: $(filter-out lib/world/%,$(coverage-headers))
$(O)/inlines-world-U.o $(O)/inlines-world-D.o: $(filter lib/world/%,$(coverage-headers))
$(O)/inlines-%.o:
	@mkdir -p $(@D)
	$(call say,CC,$@)$(CC) $(all-cflags) $(compat-cflags) -$(lastword $(subst -, ,$*))IL_DEBUG \
		-fkeep-inline-functions $(addprefix -include ,$(sort $^)) -c -o $@ -x c /dev/null

endif
