# SPDX-License-Identifier: MIT

EXTRA_TEST_TARGETS += test-headers

.PHONY: test-headers

# A header that is not listed here must also compile without a C library.
hosted-headers += slab.h budget.h inspect.h links.h object.h zone.h world.h world_sqlite.h

test-headers: $(patsubst %,$(O)/results/headers/%,gcc clang g++ clang++)
test-headers: ## Compile every public header alone, as C and as C++
	$(tally)
$(O)/results/headers/%: FORCE
	$(Q)HOSTED='$(hosted-headers)' FREESTANDING='$(inlay-freestanding-objs:.o=.c)' \
		tests/release/headers/check-headers $@ $* $(strict-warnings)
