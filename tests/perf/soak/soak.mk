# SPDX-License-Identifier: MIT

SOAK_SECONDS ?= 30
.PHONY: soak

$(eval $(call program,$(O)/native/bin/soak,$(O)/native,soak,tests/perf/soak/soak.c,-Itests,))
$(O)/native/bin/soak: $(O)/libinlay.a

soak: $(O)/native/bin/soak ## Check that resident memory follows live bytes, for SOAK_SECONDS (30)
	$(Q)$< '$(SOAK_SECONDS)'
