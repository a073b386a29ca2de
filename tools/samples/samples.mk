# SPDX-License-Identifier: MIT
# NAME.c, or every C file in NAME/, becomes $(O)/samples/NAME. A sample that needs more sets
# sample-cflags-NAME or sample-ldflags-NAME.

samples := $(sort $(patsubst tools/samples/%.c,%,$(wildcard tools/samples/*.c)) \
	$(patsubst tools/samples/%/,%,$(dir $(wildcard tools/samples/*/*.c))))
sample-sources = $(wildcard tools/samples/$1.c tools/samples/$1/*.c)

define sample
$(call program,$(O)/samples/$1,$(O),sample-$1,$(call sample-sources,$1),\
	$$(sample-cflags-$1),$$(sample-ldflags-$1))
$(O)/samples/$1: $(O)/libinlay.a
endef
$(foreach name,$(samples),$(eval $(call sample,$(name))))

sample-ldflags-world = $(sqlite-libs)
$(O)/samples/world: $(O)/libinlay-world.a

# rcu_table needs liburcu, and is left out of `make samples` where that is not installed.
urcu-libs := -lurcu -lurcu-common
sample-ldflags-rcu_table = $(urcu-libs)
samples-left-out := $(shell pkg-config --exists liburcu 2>/dev/null || echo rcu_table)

.PHONY: samples demo

samples: $(addprefix $(O)/samples/,$(filter-out $(samples-left-out),$(samples)))
samples: ## Build every sample into build/samples/

demo: $(O)/samples/demo ## Build and run a short tour; needs only a C compiler and make
	$(Q)$<
