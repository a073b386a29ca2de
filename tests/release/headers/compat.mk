# SPDX-License-Identifier: MIT
# The kernel's spelling: its headers, and the suite tests/unit/compat under link-time optimisation.

EXTRA_TEST_TARGETS += test-compat

# With the library in the same optimisation, the compiler sees both types of every shared link.
compat-lto-flags = -std=gnu11 -D_GNU_SOURCE -Iinclude -Itests $(compat-cflags) -pthread -Wall \
	-Wextra -O3 -flto -fstrict-aliasing -fsanitize=undefined -fno-sanitize-recover=all \
	$(criterion-cflags)
compat-lto-link-gcc := -flto-partition=one
compat-lto-sources := $(wildcard tests/unit/compat/*.c) tests/support/support.c $(inlay-objs:.o=.c)

# $(call compat-lto,COMPILER)
define compat-lto
flags-compat-$1 = $$(compat-lto-flags) $(compat-lto-sources)
$(O)/compat/$1/%.o: %.c $(O)/flags/compat-$1
	@mkdir -p $$(@D)
	$$(call say,CC,$$@)$1 $$(compat-lto-flags) -MMD -MP -c -o $$@ $$<
$(O)/compat/$1/compat: $(compat-lto-sources:%.c=$(O)/compat/$1/%.o)
	$$(call say,LD,$$@)$1 $$(compat-lto-flags) $(compat-lto-link-$1) -o $$@ $$^ \
		$$(criterion-libs)
$(O)/results/compat/lto-$1: $(O)/compat/$1/compat FORCE
	$$(Q)tests/support/run $$@ asan $$<
-include $(wildcard $(compat-lto-sources:%.c=$(O)/compat/$1/%.d))
endef
$(foreach c,gcc clang,$(eval $(call compat-lto,$c)))

.PHONY: test-compat

test-compat: $(addprefix $(O)/results/compat/,lto-gcc lto-clang \
	$(addprefix headers-,gcc clang g++ clang++))
test-compat: ## Check the kernel's spelling: its headers, its names, and its suite at -O3 -flto
	$(tally)
$(O)/results/compat/headers-%: FORCE
	$(Q)tests/release/headers/check-compat-headers $@ $* $(strict-warnings)
