# SPDX-License-Identifier: MIT

TEST_TARGETS += test-cxx

.PHONY: test-cxx

# The program must use the sanitizer runtime of the compiler that built the library.
cxx-compiler = $(if $(findstring clang,$(shell $(CC) --version 2>&1)),clang++,$(CXX))

test-cxx: $(O)/results/cxx/native $(O)/results/cxx/asan
test-cxx: ## Run the C++ memory resource and deleter, natively and under ASan
	$(tally)
$(O)/results/cxx/native: $(O)/libinlay.a
$(O)/results/cxx/asan: $(O)/asan/libinlay.a
$(O)/results/cxx/%: FORCE
	$(Q)tests/system/cxx/check-memory $@ $(filter %.a,$^) $(cxx-compiler) $(CFLAGS) \
		$(variant-cflags-$*) $(strict-warnings) $(LDFLAGS)

EXTRA_TEST_TARGETS += test-classes

.PHONY: test-classes

test-classes: $(O)/results/classes/g++ $(O)/results/classes/clang++
test-classes: ## Put a polymorphic C++ class in every container, without a warning
	$(tally)
$(O)/results/classes/%: $(O)/libinlay.a FORCE
	$(Q)tests/system/cxx/check-classes $@ $< $* $(strict-warnings) $(LDFLAGS)
