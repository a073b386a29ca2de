# SPDX-License-Identifier: MIT

TEST_TARGETS += test-dlclose
.PHONY: test-dlclose

$(eval $(call program,$(O)/native/bin/dlclose,$(O)/native,dlclose,\
	tests/system/plugins/dlclose.c,-Itests,-ldl))

test-dlclose: $(O)/results/dlclose ## Unload the shared library under a thread that used it
	$(tally)
$(O)/results/dlclose: $(O)/native/bin/dlclose $(O)/libinlay.so FORCE
	$(Q)bash -c '. tests/support/result.sh; check "threads outlive dlclose()" "$$@"; finish' \
		dlclose $@ $< $(O)/libinlay.so
