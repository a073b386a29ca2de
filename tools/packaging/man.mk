# SPDX-License-Identifier: MIT
# Man pages, from the headers' comments. They are written straight to where they are wanted, so
# that installing as root leaves nothing of root's in the build folder.

MANDIR ?= $(PREFIX)/share/man
PERL ?= perl

# $(call man-pages,write or remove,folder)
man-pages = $(PERL) tools/packaging/man-pages $1 '$2' $(VERSION) $(inlay-headers)

.PHONY: man install-man uninstall-man

man: ## Write the man pages to build/man
	$(call say,MAN,$(O)/man)rm -rf $(O)/man/man3 $(O)/man/man7
	$(Q)mkdir -p $(O)/man/man3 $(O)/man/man7
	$(Q)$(call man-pages,write,$(O)/man)

install: install-man
install-man: all
	$(if $(filter /%,$(firstword $(PREFIX) /)),,$(error PREFIX must be an absolute path))
	$(call say,INSTALL,$(DESTDIR)$(MANDIR))umask 022; \
		mkdir -p '$(DESTDIR)$(MANDIR)/man3' '$(DESTDIR)$(MANDIR)/man7'
	$(Q)$(call man-pages,write,$(DESTDIR)$(MANDIR))

uninstall: uninstall-man
uninstall-man:
	$(call say,REMOVE,$(DESTDIR)$(MANDIR))$(call man-pages,remove,$(DESTDIR)$(MANDIR))
