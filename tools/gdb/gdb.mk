# SPDX-License-Identifier: MIT
# Installs the gdb commands; docs/slab/gdb.md describes them.

DATADIR ?= $(PREFIX)/share

gdb-scripts := $(patsubst tools/gdb/%,%,$(wildcard tools/gdb/*.py tools/gdb/inlay_gdb/*.py))
gdb-folder = $(DESTDIR)$(DATADIR)/inlay

.PHONY: install-gdb uninstall-gdb
install: install-gdb
uninstall: uninstall-gdb

install-gdb:
	$(if $(filter /%,$(firstword $(PREFIX) /)),,$(error PREFIX must be an absolute path))
	$(Q)set -e; for script in $(gdb-scripts); do \
		$(INSTALL) -D -m 644 tools/gdb/$$script '$(gdb-folder)'/$$script; \
	done

uninstall-gdb:
	$(Q)rm -f $(foreach s,$(gdb-scripts),'$(gdb-folder)/$s')
	$(Q)rm -rf '$(gdb-folder)/inlay_gdb/__pycache__'
	$(Q)if [ -d '$(gdb-folder)' ]; then find '$(gdb-folder)' -type d -empty -delete; fi

deps-lint: deps-gdb
