# SPDX-License-Identifier: MIT
# The test targets; docs/dev/testing.md describes them. A fragment may set:
#
#   TEST_TARGETS +=         further targets of `make test`
#   EXTRA_TEST_TARGETS +=   further targets of `make test-extra`
#   annotated-suites +=     suites that each checker also runs with INLAY_CHECKER=annotate
#   test-cflags-NAME, test-ldflags-NAME    for one suite; NAME is stress-X for tests/stress/X.c

# The slowest start first.
TEST_TARGETS := test-valgrind test-asan test-tsan test-native $(TEST_TARGETS)
EXTRA_TEST_TARGETS := test-valgrind-annotate test-debug $(EXTRA_TEST_TARGETS)
annotated-suites += slab

suites := $(sort $(patsubst tests/unit/%.c,%,$(wildcard tests/unit/*.c)) \
	$(patsubst tests/unit/%/,%,$(dir $(wildcard tests/unit/*/*.c))))
stresses := $(patsubst tests/stress/%.c,%,$(wildcard tests/stress/*.c))

export FILTER TEST_SEED

# Builds. Valgrind runs the native one, which links the library exactly as users get it.

variant-cflags-debug := -O1 -DIL_DEBUG -DIL_PARK_POINTS
variant-cflags-asan := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all \
	-fno-omit-frame-pointer -DIL_PARK_POINTS
variant-cflags-tsan := -fsanitize=thread
variant-library = $(O)$(if $(filter-out native,$1),/$1)/libinlay.a

criterion-cflags = $(shell pkg-config --cflags criterion 2>/dev/null)
criterion-libs = $(shell pkg-config --libs criterion 2>/dev/null || echo -lcriterion)

# $(call test-program,VARIANT,NAME,SOURCES,CFLAGS,LIBS) builds $(O)/VARIANT/bin/NAME.
define test-program
$(call program,$(O)/$1/bin/$2,$(O)/$1,$1-$2,$3,\
	-Itests $(variant-cflags-$1) $4 $$(test-cflags-$2),$$(test-ldflags-$2) $5)
$(O)/$1/bin/$2: $(O)/$1/tests/support/support.o $(call variant-library,$1)
endef
suite-program = $(call test-program,$1,$2,$3,$$(criterion-cflags),$$(criterion-libs))

$(foreach v,debug asan tsan,\
	$(eval $(call static-library,$(O)/$v,inlay,$(inlay-objs),$(variant-cflags-$v))))
$(foreach v,native debug asan tsan,\
	$(eval $(call objects,$(O)/$v,$v-support,tests/support/support.c,\
		$$(all-cflags) $(variant-cflags-$v))))
$(foreach v,native debug asan,$(foreach s,$(suites),\
	$(eval $(call suite-program,$v,$s,$(wildcard tests/unit/$s.c tests/unit/$s/*.c)))))
$(foreach v,native asan,$(eval $(call suite-program,$v,canary,tests/support/canary.c)))
$(foreach s,$(stresses),$(eval $(call test-program,tsan,stress-$s,tests/stress/$s.c)))
$(eval $(call test-program,tsan,canary,tests/support/canary_race.c))

# Runs. Each leaves its counts in a file under $(results) and succeeds, so that one failure does
# not hide the next. The target that asked for the runs adds them up and gives the verdict.

results := $(O)/results
run := tests/support/run
tally = $(Q)tests/support/tally $(if $(in-make-test),--label $@) $^

# $(call test-runs,MODE,VARIANT,NAMES,PREFIX)
define test-runs
test-$1: $(addprefix $(results)/$1/,$(call chosen,$3))
$(results)/$1/%.annotate: $(O)/$2/bin/$4% FORCE
	$$(Q)INLAY_CHECKER=annotate $(run) $$@ $1 $$<
$(results)/$1/%: $(O)/$2/bin/$4% FORCE
	$$(Q)$(run) $$@ $1 $$<
$(results)/$1/canary: $(O)/$2/bin/canary FORCE
	$$(Q)tests/support/check-canaries $$@ $1 $$<
endef

annotated-runs = $(patsubst %,$(results)/$1/%.annotate,\
	$(call chosen,$(filter $(annotated-suites),$(suites))))
test-asan: $(call annotated-runs,asan)
test-valgrind-annotate: $(call annotated-runs,valgrind)
test-valgrind-annotate: $(addprefix $(results)/valgrind/,$(call chosen,world))
# Only `make test` leaves those runs to `make test-extra`, to stay within five minutes.
valgrind-suites := $(filter-out $(if $(SUITE)$(FILTER),,$(if $(in-make-test),world)),$(suites))
test-valgrind: $(if $(in-make-test),,$(call annotated-runs,valgrind))
$(eval $(call test-runs,native,native,$(suites)))
$(eval $(call test-runs,debug,debug,$(suites)))
$(eval $(call test-runs,asan,asan,$(suites) $(if $(FILTER),,canary)))
$(eval $(call test-runs,valgrind,native,$(valgrind-suites) $(if $(FILTER),,canary)))
$(eval $(call test-runs,tsan,tsan,$(stresses) canary,stress-))

# With SUITE or FILTER, `make test` runs the targets that have something to select, test-debug too.
ifneq ($(SUITE)$(FILTER),)
TEST_TARGETS := $(if $(call chosen,$(suites)),test-valgrind test-asan test-native test-debug) \
	$(if $(FILTER),,$(if $(call chosen,$(stresses)),test-tsan))
endif

.PHONY: test test-extra test-native test-debug test-asan test-valgrind test-tsan
.PHONY: test-valgrind-annotate

# $(call run-targets,TARGETS) goes on past a failure, and ends with the sum of their results.
define run-targets
@rm -rf $(results) && mkdir -p $(results)
+$(Q)$(MAKE) -k in-make-test=1 $1; tests/support/tally --status $$? $(results)
endef

test: ## Run the suites natively and under the checkers; SUITE=list picks one
	$(if $(strip $(TEST_TARGETS)),,$(error there is no suite '$(SUITE)'; there are: $(suites)))
	$(call run-targets,$(TEST_TARGETS))

test-extra: ## Run the fuzzers, the planted bugs, and the tests that drive other programs
	$(call run-targets,$(EXTRA_TEST_TARGETS))

test-native: ## Run the suites as the library is shipped
	$(tally)
test-debug: ## Run the suites with IL_DEBUG
	$(tally)
test-asan: ## Run the suites under ASan, UBSan and LSan
	$(tally)
test-valgrind: ## Run the suites under Valgrind
	$(tally)
test-valgrind-annotate: ## Run the slab suite under Valgrind on real slabs, and the world's suite
	$(tally)
test-tsan: ## Run the threaded stress programs under TSan
	$(tally)
