# SPDX-License-Identifier: MIT
# Man pages, from the headers' comments. Installing does not go through the build folder, so that
# it leaves nothing of root's there.

MANDIR ?= $(PREFIX)/share/man
PYTHON ?= python3

# $(call man-pages,ACTION,FOLDER); place-pages lists the actions.
man-pages = PYTHON='$(PYTHON)' tools/packaging/man/place-pages $1 '$2' $(VERSION) $(inlay-headers)

.PHONY: man install-man uninstall-man

man: ## Write the man pages to build/man
	$(call say,MAN,$(O)/man)rm -rf $(O)/man/man3 $(O)/man/man7
	$(Q)$(call man-pages,write,$(O)/man)

install: install-man
install-man: all
	$(if $(filter /%,$(firstword $(PREFIX) /)),,$(error PREFIX must be an absolute path))
	$(call say,INSTALL,$(DESTDIR)$(MANDIR))$(call man-pages,install,$(DESTDIR)$(MANDIR))

uninstall: uninstall-man
uninstall-man:
	$(call say,REMOVE,$(DESTDIR)$(MANDIR))$(call man-pages,remove,$(DESTDIR)$(MANDIR))
