# SPDX-License-Identifier: MIT
# libinlay as two files, for vendoring. The world and the compatibility headers are left out.

PYTHON ?= python3

amalgamation := $(O)/amalgamation/inlay.h $(O)/amalgamation/inlay.c

.PHONY: amalgamate

amalgamate: $(amalgamation) ## Write amalgamation/inlay.h and inlay.c, for vendoring
	@:

# The flags file marks $(O) as a build folder for `make clean`.
$(amalgamation) &: tools/packaging/amalgamate.py Kbuild LICENSE $(inlay-headers) \
		$(inlay-objs:.o=.c) $(wildcard $(addsuffix *.h,$(sort $(dir $(inlay-objs))))) \
		| $(O)/flags/amalgamation
	$(call say,GEN,$(amalgamation))$(PYTHON) -B $< --output $(@D) --version $(VERSION) \
		--freestanding $(inlay-freestanding-objs:.o=.c) --hosted $(inlay-hosted-objs:.o=.c)
