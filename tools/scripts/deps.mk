# SPDX-License-Identifier: MIT
# tools/scripts/deps/NAME.txt lists the Debian packages for one purpose, and gives `make deps-NAME`.

deps-lists := $(wildcard tools/scripts/deps/*.txt)
deps-targets := $(deps-lists:tools/scripts/deps/%.txt=deps-%)

.PHONY: deps deps-all $(deps-targets)

deps: deps-test ## Install what the tests need; also deps-lint, deps-bench

deps-all: ## Install what any target needs
	$(Q)tools/scripts/install-deps $(deps-lists)

$(deps-targets): deps-%: tools/scripts/deps/%.txt
	$(Q)tools/scripts/install-deps $<
