# SPDX-License-Identifier: MIT
# Builds libinlay. Every other target lives in a fragment, a .mk file in tools/ or tests/, beside
# the files that it works on. `make help` lists them.

O ?= build
CFLAGS ?= -O2 -g
JOBS ?= $(shell nproc 2>/dev/null || echo 1)

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:

ifneq ($(and $(filter clean deps deps-%,$(MAKECMDGOALS)),$(word 2,$(MAKECMDGOALS))),)

# These goals change what the others find, so each goal gets a make of its own, even under -j.
.PHONY: $(MAKECMDGOALS) one-by-one
$(sort $(MAKECMDGOALS)): one-by-one
	@:
one-by-one:
	@set -e; for goal in $(MAKECMDGOALS); do $(MAKE) $$goal; done

else

# Tests and lint use every core, unless a calling make has already set the number of jobs.
ifneq ($(MAKECMDGOALS),)
ifeq ($(filter-out test test-% lint lint-%,$(MAKECMDGOALS))$(filter -j%,$(shell echo "$$MAKEFLAGS")),)
MAKEFLAGS += -j$(JOBS)
endif
endif

include Kbuild
include tools/scripts/rules.mk

version-part = $(shell sed -n 's/^.define IL_VERSION_$1 //p' include/inlay/inlay.h)
MAJOR := $(call version-part,MAJOR)
VERSION := $(MAJOR).$(call version-part,MINOR).$(call version-part,PATCH)

inlay-objs := $(inlay-freestanding-objs) $(inlay-hosted-objs)
inlay-headers := $(sort $(wildcard include/inlay/*.h))

# The world's SQLite store is built if the compiler finds a header that is new enough. SQLITE=0
# leaves it out, and SQLITE=1 insists on it.
preprocess = $(CC) $(CPPFLAGS) $(CFLAGS) -E $1 >/dev/null
sqlite-probe := tools/packaging/sqlite_probe.c
ifndef SQLITE
SQLITE := $(shell $(call preprocess,$(sqlite-probe)) 2>&1 && echo 1)
ifndef SQLITE
sqlite-too-old := $(shell $(call preprocess,-include sqlite3.h -x c /dev/null) 2>&1 && echo 1)
endif
endif
sqlite-libs := $(if $(filter 1,$(SQLITE)),-lsqlite3)
world-objs := $(inlay-world-objs) $(inlay-world-$(if $(sqlite-libs),,no-)sqlite-objs)
world-needs = -L$(O) -linlay -Wl,-rpath,'$$ORIGIN' $(sqlite-libs)

.DEFAULT_GOAL := all
.PHONY: all clean help

all: $(O)/libinlay.a $(O)/libinlay.so ## Build the libraries, static and shared, and inlay-slabtop
all: $(O)/libinlay-world.a $(O)/libinlay-world.so

$(eval $(call static-library,$(O),inlay,$(inlay-objs),))
$(eval $(call shared-library,$(O),inlay,$(inlay-objs),))
$(eval $(call static-library,$(O),inlay-world,$(world-objs),))
$(eval $(call shared-library,$(O),inlay-world,$(world-objs),$$(world-needs)))
$(O)/libinlay-world.so.$(VERSION): $(O)/libinlay.so

.PHONY: sqlite-version
$(addprefix $(O)/,$(inlay-world-sqlite-objs) $(inlay-world-no-sqlite-objs)): | sqlite-version
sqlite-version:
ifdef sqlite-libs
	$(Q)$(call preprocess,$(sqlite-probe))
else ifdef sqlite-too-old
	@echo 'SQLite 3.31 or later is needed; building libinlay-world without its SQLite store' >&2
endif

# One TLS descriptor has the loader put the library's variables in the static TLS if there is room,
# which a plugin built for release 1.0 needs if it is loaded later. Only x86 has to ask for them.
tls-descriptors = $(shell $(CC) $(CFLAGS) -mtls-dialect=gnu2 -dM -E -x c /dev/null 2>/dev/null | \
	grep -qE '__(x86_64|i386)__' && echo -mtls-dialect=gnu2)
$(O)/lib/slab/exported.o: private lib-cflags += $(tls-descriptors)

# They are also cheaper, which il_free() feels. But under an older glibc the first use of one in a
# library loaded by dlopen() may change the vector registers, so that file must not use any.
$(O)/lib/slab/object.o: private lib-cflags += \
	$(foreach flag,$(tls-descriptors),$(flag) -mgeneral-regs-only)

clean: ## Remove everything that was built
	$(Q)if [ -d $(O)/flags ]; then tools/scripts/clean $(O); fi

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z][^ :=]*:.*## / { printf "  %-16s %s\n", $$1, $$2 }' \
		$(filter Makefile %.mk,$(MAKEFILE_LIST))
	@echo
	@echo 'Variables: CC CFLAGS CPPFLAGS LDFLAGS PREFIX DESTDIR, O=folder, V=1; see docs/dev/testing.md.'

# tests.mk comes last, as it reads what the fragments have declared.
include $(filter-out tools/scripts/rules.mk,$(sort $(wildcard tools/*/*.mk tests/*/*.mk tests/*/*/*.mk)))
include tests/tests.mk

endif
