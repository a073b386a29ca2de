# SPDX-License-Identifier: MIT

EXTRA_TEST_TARGETS += test-profile

.PHONY: test-profile

test-profile: $(O)/results/profile ## Find a planted leak in the heap profile with google-pprof
	$(tally)
$(O)/results/profile: $(O)/libinlay.a $(O)/libinlay.so FORCE
	$(Q)tests/system/profile/find-leak $@ $(O) $(CC) $(all-cflags) $(LDFLAGS)
