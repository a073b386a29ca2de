# SPDX-License-Identifier: MIT
# A fragment installs more by making `install` and `uninstall` depend on targets of its own.
# Each NAME.pc.in here becomes a pkg-config file.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
PKGCONFIGDIR ?= $(LIBDIR)/pkgconfig
DOCDIR ?= $(DATADIR)/doc/inlay
INSTALL ?= install
LDCONFIG ?= ldconfig

installed-libraries += inlay inlay-world
installed-headers := $(patsubst include/%,%,$(shell find include -name '*.h' -o -name '*.hpp'))
installed-pcs := $(patsubst tools/packaging/%.pc.in,%,$(wildcard tools/packaging/*.pc.in))

# Relative to ${prefix} where it can be, so that pkg-config can relocate the package.
pc-path = $(if $(filter $(PREFIX)/%,$1),$(patsubst $(PREFIX)/%,$${prefix}/%,$1),$1)

# The loader finds a library in /usr/local/lib only through its cache.
refresh-loader = $(if $(DESTDIR),,$(Q)if [ "$$(id -u)" = 0 ]; then \
	PATH="$$PATH:/sbin" $(LDCONFIG) || echo 'ldconfig failed; the files are in place' >&2; fi)

.PHONY: install uninstall

install: all ## Install under PREFIX (/usr/local), staged in DESTDIR if given
	$(if $(filter /%,$(firstword $(PREFIX) /)),,$(error PREFIX must be an absolute path))
	$(call say,INSTALL,$(DESTDIR)$(PREFIX))set -e; for header in $(installed-headers); do \
		$(INSTALL) -D -m 644 include/$$header '$(DESTDIR)$(INCLUDEDIR)'/$$header; \
	done
	$(Q)set -e; for lib in $(addprefix lib,$(installed-libraries)); do \
		to='$(DESTDIR)$(LIBDIR)'/$$lib; \
		$(INSTALL) -D -m 644 $(O)/$$lib.a "$$to.a"; \
		$(INSTALL) -m 755 $(O)/$$lib.so.$(VERSION) "$$to.so.$(VERSION)"; \
		ln -sf $$lib.so.$(VERSION) "$$to.so.$(MAJOR)"; \
		ln -sf $$lib.so.$(MAJOR) "$$to.so"; \
	done
	$(Q)set -e; for pc in $(installed-pcs); do \
		sed -e '/^# SPDX/d' -e 's|@VERSION@|$(VERSION)|' -e 's|@PREFIX@|$(PREFIX)|' \
			-e 's|@SQLITE_LIBS@|$(sqlite-libs:%=% -lm -ldl)|' \
			-e 's|@LIBDIR@|$(call pc-path,$(LIBDIR))|' \
			-e 's|@INCLUDEDIR@|$(call pc-path,$(INCLUDEDIR))|' tools/packaging/$$pc.pc.in | \
			$(INSTALL) -D -m 644 /dev/stdin '$(DESTDIR)$(PKGCONFIGDIR)'/$$pc.pc; \
	done
	$(Q)$(INSTALL) -D -m 644 LICENSE '$(DESTDIR)$(DOCDIR)/LICENSE'
	$(refresh-loader)

uninstall: ## Remove what install put there
	$(call say,REMOVE,$(DESTDIR)$(PREFIX))rm -f '$(DESTDIR)$(DOCDIR)/LICENSE' \
		$(foreach h,$(installed-headers),'$(DESTDIR)$(INCLUDEDIR)/$h') \
		$(foreach p,$(installed-pcs),'$(DESTDIR)$(PKGCONFIGDIR)/$p.pc') \
		$(foreach l,$(installed-libraries),\
			$(foreach s,a so so.$(MAJOR) so.$(VERSION),'$(DESTDIR)$(LIBDIR)/lib$l.$s'))
	$(Q)if [ -d '$(DESTDIR)$(INCLUDEDIR)/inlay' ]; then \
		find '$(DESTDIR)$(INCLUDEDIR)/inlay' -type d -empty -delete; fi
	$(Q)if [ -d '$(DESTDIR)$(DOCDIR)' ]; then \
		rmdir --ignore-fail-on-non-empty '$(DESTDIR)$(DOCDIR)'; fi
	$(refresh-loader)
