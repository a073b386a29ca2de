# SPDX-License-Identifier: MIT

DOCS ?= README.md $(wildcard docs/*.md docs/*/*.md)

.PHONY: test-docs

test-docs: $(O)/results/docs ## Run the manual's examples and check its links; DOCS=file picks pages
	$(tally)
$(O)/results/docs: $(O)/asan/libinlay.a $(O)/asan/libinlay-world.a all samples FORCE
	+$(Q)MAKE='$(MAKE)' CC='$(CC)' CXX='$(CXX)' PYTHONOPTIMIZE= tests/release/docs/examples.py \
		--jobs $(JOBS) --build $(O) --flags='$(variant-cflags-asan)' --libs='$(sqlite-libs)' \
		$@ $(DOCS)
