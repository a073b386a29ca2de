# SPDX-License-Identifier: MIT
# Every way of getting the library, as docs/install.md describes it. Not part of `make test`.

.PHONY: test-package

test-package: $(addprefix $(O)/results/package/,debs sources no-interpreter abi cmake meson)
test-package: ## Build a program from the tarball, the debs, the amalgamation and git
	$(tally)

$(O)/results/package/debs: deb FORCE
	$(Q)CC='$(CC)' tests/release/package/check-debs $@ $(VERSION) $(O)/deb
$(O)/results/package/sources: $(O)/inlay-$(VERSION).tar.gz FORCE
	$(Q)CC='$(CC)' tests/release/package/check-sources $@ $(VERSION) $<
$(O)/results/package/no-interpreter: $(O)/inlay-$(VERSION).tar.gz FORCE
	$(Q)CC='$(CC)' tests/release/package/check-no-interpreter $@ $(VERSION) $<
$(O)/results/package/abi: $(O)/inlay-$(VERSION).tar.gz FORCE
	$(Q)CC='$(CC)' tests/release/package/check-abi $@ $(VERSION) $<
$(addprefix $(O)/results/package/,cmake meson): $(O)/inlay-$(VERSION).tar.gz FORCE
	$(Q)tests/release/package/check-subprojects $@ $(VERSION) $< $(@F)
