# SPDX-License-Identifier: MIT

EXTRA_TEST_TARGETS += test-scaling

scaling-cases := $(basename $(notdir $(wildcard tests/perf/scaling/cases/*.c)))

$(eval $(call objects,$(O)/scaling,scaling,tests/perf/scaling/cost.c,$$(all-cflags) -Itests))
$(foreach c,$(scaling-cases),$(eval $(call program,$(O)/scaling/bin/$c,$(O)/scaling,scaling-$c,\
	tests/perf/scaling/cases/$c.c,-Itests,-lm)))
$(addprefix $(O)/scaling/bin/,$(scaling-cases)): $(O)/scaling/tests/perf/scaling/cost.o \
	$(O)/libinlay.a

.PHONY: test-scaling

test-scaling: $(addprefix $(O)/results/scaling/,$(call chosen,$(scaling-cases)))
test-scaling: ## Hold each container to its documented costs, with callgrind; SUITE=heap picks one
	$(tally)
$(O)/results/scaling/%: $(O)/scaling/bin/% FORCE
	$(Q)tests/perf/scaling/check-scaling $@ $<
