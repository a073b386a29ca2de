# SPDX-License-Identifier: MIT
# The world's stored format, its SQLite store and its sample.

EXTRA_TEST_TARGETS += test-world-store

world-store := $(O)/world_store
world-store-sample := $(wildcard tools/samples/world/*.c)
world-store-programs := $(addprefix $(world-store)/,world-store doomed)

$(eval $(call program,$(world-store)/world-store,$(world-store),world-store,\
	$(filter-out %/killer.c,$(wildcard tests/system/world_store/*.c)),-Itests,-lsqlite3))
$(eval $(call program,$(world-store)/doomed,$(world-store),world-doomed,\
	tests/system/world_store/killer.c,-Itests,-lsqlite3))
$(world-store)/doomed: $(patsubst %.c,$(O)/%.o,$(world-store-sample))
$(world-store-programs): $(O)/libinlay-world.a $(O)/libinlay.a

.PHONY: test-world-store

test-world-store: $(O)/results/world-store ## Kill, fill, damage and resume a saved world
	$(tally)
$(O)/results/world-store: $(if $(sqlite-libs),$(world-store-programs)) $(O)/samples/world FORCE
	+$(Q)MAKE='$(MAKE)' SQLITE='$(SQLITE)' tests/system/world_store/kill-and-resume $@ $(O)
