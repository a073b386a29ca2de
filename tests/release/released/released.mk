# SPDX-License-Identifier: MIT
# The programs of each release in releases.txt, on today's libraries. Not part of `make test`.

releases := $(shell awk '/^[0-9]/ { print $$1 }' tests/release/released/releases.txt)

.PHONY: test-released

# $(O)/released/VERSION holds a release's sources, with its libraries in build/. The folder is
# absent where there is no git history, and whoever needs it then skips.
$(O)/released/%/build: FORCE | $(O)/flags/released
	$(Q)tests/release/released/unpack-release $* $(@D)
	+$(Q)[ ! -d $(@D) ] || $(MAKE) -C $(@D) O=build all >/dev/null

# tally fails a run with no test, so it is left out when every release was skipped.
test-released: $(releases:%=$(O)/results/released/%)
test-released: ## Run each release's samples and stress programs on today's shared libraries
	$(if $(shell grep -v '^0 0 ' $^),$(tally),@:)
$(releases:%=$(O)/results/released/%): $(O)/results/released/%: $(O)/released/%/build \
		$(O)/libinlay.so $(O)/libinlay-world.so FORCE
	$(Q)CC='$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)' tests/release/released/check-released $@ \
		$(O)/released/$* $(O) $(sqlite-libs)
