# SPDX-License-Identifier: MIT
# The source tarball, and the Debian packages that are built from it.

tarball := $(O)/inlay-$(VERSION).tar.gz

.PHONY: dist deb

dist: $(tarball) ## Write the source tarball, inlay-VERSION.tar.gz
$(tarball): $(O)/flags/dist FORCE
	$(call say,DIST,$@)rm -rf $(O)/dist
	$(Q)$(call man-pages,ship,$(O)/dist)
	$(Q)tools/packaging/make-dist $@ $(O)/dist

deb: $(tarball) ## Build the Debian packages from the tarball, in deb/
	$(call say,DEB,$(O)/deb)tools/packaging/make-deb $< $(VERSION) $(O)/deb $(JOBS)
