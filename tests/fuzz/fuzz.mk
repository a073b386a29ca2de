# SPDX-License-Identifier: MIT
# Each tests/fuzz/NAME.c is a libFuzzer target. NAME.dict is its dictionary and NAME.corpus/ holds
# its seeds; both are optional. Any fragment, earlier or later, may set:
#
#   fuzz-sources-NAME    further sources, which are instrumented too
#   fuzz-cflags-NAME, fuzz-libs-NAME
#   fuzz-runs-NAME       executions in `make test-fuzz`; aim at 1.5 seconds

EXTRA_TEST_TARGETS += test-fuzz

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 60

fuzz-runs-freelist := 150000
fuzz-runs-index_list := 100000
fuzz-runs-pool := 15000

fuzz-all := $(sort $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c)))
fuzz-chosen := $(if $(SUITE),$(filter $(SUITE),$(fuzz-all)),$(fuzz-all))
fuzz-objs := $(addprefix $(O)/fuzz/,$(inlay-objs))
fuzz-compile = $(FUZZ_CC) -std=c11 -D_GNU_SOURCE -Iinclude -Itests -pthread -Wall -Wextra -O1 -g \
	-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all \
	-fno-omit-frame-pointer $(CPPFLAGS)

flags-fuzz = $(fuzz-compile)
$(foreach t,$(fuzz-all),$(eval flags-fuzz-$t = \
	$$(fuzz-compile) $$(fuzz-sources-$t) $$(fuzz-cflags-$t) $$(fuzz-libs-$t)))

$(fuzz-objs): $(O)/fuzz/%.o: %.c $(O)/flags/fuzz
	@mkdir -p $(@D)
	$(call say,CC,$@)$(fuzz-compile) -MMD -MP -c -o $@ $<
$(O)/fuzz/libinlay.a: $(fuzz-objs)
	@rm -f $@
	$(call say,AR,$@)$(AR) rcs $@ $^

# The second expansion comes after every fragment has been read.
.SECONDEXPANSION:
$(addprefix $(O)/fuzz/bin/,$(fuzz-all)): $(O)/fuzz/bin/%: tests/fuzz/%.c $$(fuzz-sources-$$*) \
		$(O)/fuzz/libinlay.a $(O)/flags/fuzz-%
	@mkdir -p $(@D)
	$(Q)$(fuzz-compile) $(fuzz-cflags-$*) -MM -MP -MT $@ $< $(fuzz-sources-$*) >$@.d
	$(call say,LD,$@)$(fuzz-compile) -fsanitize=fuzzer $(fuzz-cflags-$*) -o $@ \
		$< $(fuzz-sources-$*) $(O)/fuzz/libinlay.a $(fuzz-libs-$*)
-include $(wildcard $(fuzz-objs:.o=.d) $(O)/fuzz/bin/*.d)

.PHONY: fuzz test-fuzz

fuzz: $(addprefix $(O)/results/fuzz-long/,$(fuzz-chosen))
fuzz: ## Run each fuzzer for FUZZ_SECONDS (60), keeping its corpus; SUITE=freelist picks one
	$(if $^,,$(error there is no fuzzer '$(SUITE)'; there are: $(fuzz-all)))
	$(tally)
$(O)/results/fuzz-long/%: $(O)/fuzz/bin/% FORCE
	$(Q)tests/fuzz/run $@ $< $(O)/fuzz/corpus/$* -max_total_time=$(FUZZ_SECONDS)

test-fuzz: $(addprefix $(O)/results/fuzz/,$(fuzz-chosen))
test-fuzz: ## Run each fuzzer briefly, from a fixed seed
	$(tally)
$(O)/results/fuzz/%: $(O)/fuzz/bin/% FORCE
	$(Q)tests/fuzz/run $@ $< $@.logs/corpus -seed=$(or $(TEST_SEED),1) -reload=0 \
		-runs=$(or $(fuzz-runs-$*),50000)
