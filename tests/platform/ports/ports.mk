# SPDX-License-Identifier: MIT
# The amalgamation on systems other than Linux. Their programs are linked, and not run.

# The slowest starts first. The last is this machine posing as another system, and does run.
PORTS ?= wasi macos freebsd windows posix

port-cc-wasi := zig cc -target wasm32-wasi
port-cc-macos := zig cc -target aarch64-macos -pthread
port-cc-freebsd := zig cc -target x86_64-freebsd -pthread
port-cc-windows := x86_64-w64-mingw32-gcc
port-cc-posix = $(CC) -U__linux__ -pthread

.PHONY: test-ports

test-ports: $(PORTS:%=$(O)/results/ports/%)
test-ports: ## Link, and not run, the amalgamation for macOS, FreeBSD, Windows and WASI
	$(tally)
$(O)/results/ports/%: export ZIG_GLOBAL_CACHE_DIR = $(abspath $(O))/ports/zig
$(O)/results/ports/%: export ZIG_LOCAL_CACHE_DIR = $(abspath $(O))/ports/zig
$(O)/results/ports/%: $(O)/amalgamation/inlay.c $(O)/ports/exported.inc FORCE
	$(if $(port-cc-$*),,$(error there is no system '$*'; see tests/platform/ports/ports.mk))
	$(Q)PATH="$$PATH:$(abspath $(TOOLCHAINS))/bin" STRICT='$(strict-warnings)' \
		tests/platform/ports/link-for-system $@ $(<D) $(O)/ports/exported.inc $(port-cc-$*)

# Every function that the portable sources export on Linux.
$(O)/ports/exported.inc: $(addprefix $(O)/,$(inlay-freestanding-objs))
	@mkdir -p $(@D)
	$(call say,GEN,$@)readelf --wide --symbols $^ | \
		awk '/ FUNC +GLOBAL +DEFAULT / { print "EXPORTED(" $$NF ")" }' >$@
