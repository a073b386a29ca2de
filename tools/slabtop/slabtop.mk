# SPDX-License-Identifier: MIT
# inlay-slabtop and its man page. It takes layouts from the library's private headers, and no code.

BINDIR ?= $(PREFIX)/bin

$(eval $(call program,$(O)/inlay-slabtop,$(O),slabtop,$(wildcard tools/slabtop/*.c),-Ilib,))
all: $(O)/inlay-slabtop

# $(call slabtop-page,MANDIR)
slabtop-page = sed 's/@VERSION@/$(VERSION)/' tools/slabtop/inlay-slabtop.1.in | \
	$(INSTALL) -D -m 644 /dev/stdin '$1/man1/inlay-slabtop.1'

.PHONY: man-slabtop install-slabtop uninstall-slabtop
man: man-slabtop
install: install-slabtop
uninstall: uninstall-slabtop

man-slabtop:
	$(Q)$(call slabtop-page,$(O)/man)

install-slabtop: $(O)/inlay-slabtop
	$(if $(filter /%,$(firstword $(PREFIX) /)),,$(error PREFIX must be an absolute path))
	$(Q)$(INSTALL) -D -m 755 $< '$(DESTDIR)$(BINDIR)/inlay-slabtop'
	$(Q)$(call slabtop-page,$(DESTDIR)$(MANDIR))

uninstall-slabtop:
	$(Q)rm -f '$(DESTDIR)$(BINDIR)/inlay-slabtop' '$(DESTDIR)$(MANDIR)/man1/inlay-slabtop.1'
