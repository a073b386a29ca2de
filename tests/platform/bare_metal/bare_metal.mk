# SPDX-License-Identifier: MIT

EXTRA_TEST_TARGETS += test-bare-metal

# The second has the RCU loops, whose atomic loads must not become library calls.
bare-metal-sources := tools/samples/bare_metal.c tests/compile/rculist.c

.PHONY: test-bare-metal

test-bare-metal: $(O)/results/bare-metal ## Build the sample without libc for Cortex-M0 and M4
	$(tally)
$(O)/results/bare-metal: $(O)/samples/bare_metal FORCE
	$(Q)SOURCES='$(bare-metal-sources) $(inlay-freestanding-objs:.o=.c)' \
		tests/platform/bare_metal/link-without-libc $@ $< $(strict-warnings)
