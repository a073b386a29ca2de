# SPDX-License-Identifier: MIT

TEST_TARGETS += test-dlclose
EXTRA_TEST_TARGETS += test-plugins
.PHONY: test-dlclose test-plugins

$(eval $(call program,$(O)/native/bin/dlclose,$(O)/native,dlclose,\
	tests/system/plugins/dlclose.c,-Itests,-ldl))

test-dlclose: $(O)/results/dlclose ## Unload the shared library under a thread that used it
	$(tally)
$(O)/results/dlclose: $(O)/native/bin/dlclose $(O)/libinlay.so FORCE
	$(Q)bash -c '. tests/support/result.sh; check "threads outlive dlclose()" "$$@"; finish' \
		dlclose $@ $< $(O)/libinlay.so

test-plugins: $(O)/results/plugins ## Two copies of the library, static TLS, others' fork handlers
	$(tally)
$(O)/results/plugins: $(O)/libinlay.a $(O)/libinlay.so amalgamate $(O)/released/1.0/build FORCE
	$(Q)CC='$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)' tests/system/plugins/check-plugins $@ \
		include $(O) $(O)/released/1.0
