# SPDX-License-Identifier: MIT
# A group of benchmarks is groups/NAME.py, which declares its rows, and groups/NAME.mk, which
# builds its programs into $(bench-dir) and lists them in bench-programs-NAME.

PYTHON ?= python3
CXXFLAGS ?= $(CFLAGS)

bench-dir := $(O)/bench
bench-groups := $(or $(BENCH),$(basename $(notdir $(wildcard tools/bench/groups/*.mk))))

# Every contender is called in the fastest way that a shared library allows.
bench-cflags := -fPIE -fno-plt
bench-ldflags := -pie -ldl

# inlay as users get it: the shared library, built with the default flags.
bench-inlay-ldflags := -L$(O) -linlay -Wl,-rpath,$(abspath $(O))

# $(call bench-program,NAME,SOURCES,CFLAGS,LDFLAGS) builds $(bench-dir)/NAME from C sources.
define bench-program
$(call program,$(bench-dir)/$1,$(bench-dir)/objects/$1,bench-$1,$2,$(bench-cflags) $3,\
	$4 $(bench-ldflags))
$(bench-dir)/$1: | $(O)/libinlay.so
endef

# $(call bench-cxx-program,NAME,SOURCE,CXXFLAGS,LDFLAGS) does the same for one C++ source.
define bench-cxx-program
flags-bench-$1 += $(CXX) $(CXXFLAGS) $(bench-cflags) $2 $3 $4
$(bench-dir)/$1: $2 $(O)/flags/bench-$1 | $(O)/libinlay.so
	@mkdir -p $$(@D)
	$$(call say,CXX,$$@)$$(CXX) -std=c++17 $$(filter-out -std=%,$$(base-cflags)) $$(CPPFLAGS) \
		$$(CXXFLAGS) $(bench-cflags) $3 -MMD -MP -MF $$@.d $$(LDFLAGS) -o $$@ $$< \
		$4 $(bench-ldflags) $$(LDLIBS)
-include $(wildcard $(bench-dir)/$1.d)
endef

# mimalloc 3 is a further peer where it is installed: under MIMALLOC3, or in conda's environment.
bench-mimalloc3-in = $(and $1,$(wildcard $1/lib/libmimalloc.so.3 $1/lib64/libmimalloc.so.3))
MIMALLOC3 ?= $(if $(call bench-mimalloc3-in,$(CONDA_PREFIX)),$(CONDA_PREFIX))
bench-mimalloc3 := $(abspath $(firstword $(call bench-mimalloc3-in,$(MIMALLOC3))))

bench-heap-peers := glibc tcmalloc mimalloc $(if $(bench-mimalloc3),mimalloc3) jemalloc
bench-heap-cflags := -fno-builtin-malloc -fno-builtin-free
bench-heap-inlay := $(bench-inlay-ldflags)
bench-heap-tcmalloc := -ltcmalloc_minimal
bench-heap-mimalloc := -lmimalloc
bench-heap-mimalloc3 := $(bench-mimalloc3) -Wl,-rpath,$(dir $(bench-mimalloc3))
bench-heap-cflags-mimalloc3 := -isystem $(MIMALLOC3)/include
bench-heap-jemalloc := -ljemalloc

# $(call bench-heap-programs,GROUP,SOURCES[,floor[,LDFLAGS]]) builds GROUP-ALLOCATOR for those of
# heap.h.
bench-heap-programs = $(foreach heap,inlay $(bench-heap-peers) $3,\
	$(eval $(call bench-program,$1-$(heap),$2,\
		-DHEAP_$(heap) $(bench-heap-cflags) $(bench-heap-cflags-$(heap)),\
		$(bench-heap-$(heap)) $4))\
	$(eval bench-programs-$1 += $(bench-dir)/$1-$(heap)))

include $(sort $(wildcard tools/bench/groups/*.mk))

.PHONY: bench bench-programs

bench-programs: $(foreach group,$(bench-groups),$(bench-programs-$(group)))
	@:

# The programs get a make of their own, which starts when the peers' headers are installed.
bench: export BENCH_ONLY := $(value ONLY)
bench: export BENCH_HEAP_PEERS := $(bench-heap-peers)
bench: export BENCH_FLAGS := $(strip $(CPPFLAGS) $(CFLAGS) $(bench-cflags))
bench: deps-bench ## Measure beside the peers; narrow with BENCH=slab ONLY=regex REPEAT=n; RUNS=3 gives ranges
	$(if $(MIMALLOC3),$(if $(bench-mimalloc3),,$(error no libmimalloc.so.3 in $(MIMALLOC3)/lib)))
	$(Q)$(MAKE) bench-programs
	$(Q)$(PYTHON) -B tools/bench/run.py --dir=$(bench-dir) --only="$$BENCH_ONLY" \
		$(REPEAT:%=--repeat=%) $(RUNS:%=--runs=%) --cc='$(CC)' \
		--flags="$$BENCH_FLAGS" $(BENCH)

# The benchmarks are linted too, and include their peers.
deps-lint: deps-bench
