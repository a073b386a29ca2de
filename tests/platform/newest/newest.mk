# SPDX-License-Identifier: MIT
# Compilers that are newer than the distribution's, or for other systems. They stay off PATH.

TOOLCHAINS ?= $(O)/toolchains

toolchain-packages := 'gcc>=16' 'gxx>=16' 'clang>=23' 'clangxx>=23' 'zig>=0.15' gcc_impl_win-64

.PHONY: deps-toolchains test-newest

# The flags file marks $(O) as a build folder for `make clean`.
deps-toolchains: | $(O)/flags/toolchains
deps-toolchains: ## Install the compilers of test-newest and test-ports with micromamba
	$(call say,CONDA,$(TOOLCHAINS))micromamba $(if $(wildcard $(TOOLCHAINS)/conda-meta),install,create) \
		--yes --quiet --prefix $(abspath $(TOOLCHAINS)) --override-channels \
		--channel conda-forge $(toolchain-packages)

test-newest: $(patsubst %,$(O)/results/newest/%,gcc clang g++ clang++)
test-newest: ## Compile the headers and the library with the newest gcc and clang, without a warning
	$(tally)
$(O)/results/newest/%: $(O)/amalgamation/inlay.c FORCE
	$(Q)WORLD='$(world-objs:.o=.c)' tests/platform/newest/check-warnings $@ $(<D) \
		$(TOOLCHAINS)/bin/$* $(strict-warnings)
