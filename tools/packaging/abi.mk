# SPDX-License-Identifier: MIT
# Compares each shared library's ABI with its baseline, abi/ARCHITECTURE/NAME.abi.

abi-libraries := libinlay libinlay-world
abi-headers-libinlay-world := $(filter include/inlay/world%,$(inlay-headers))
abi-headers-libinlay := $(filter-out $(abi-headers-libinlay-world),$(inlay-headers)) \
	tools/packaging/abi/retired.h

# Such as x86_64-64: the processor and the width of a pointer, which -m32 changes.
abi-machine = $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))-$(shell \
	echo $$((8 * $(pointer-size))))
abi-baselines = tools/packaging/abi/$(abi-machine)

.PHONY: abi-check abi-compare abi-baseline

$(O)/abi/%.abi: $(O)/%.so FORCE
	@mkdir -p $(@D)
	$(call say,ABI,$@)CC='$(CC) $(CPPFLAGS) $(filter -m%,$(CFLAGS))' \
		tools/packaging/describe-abi $@ $< $(abi-headers-$*)

abi-check: ## Fail if a library breaks the committed ABI; additions pass
	+$(Q)if [ -d $(abi-baselines) ]; then $(MAKE) abi-compare; else \
		echo 'SKIP abi-check: there is no baseline for $(abi-machine)'; fi

abi-compare: $(abi-libraries:%=$(O)/abi/%.abi)
	$(Q)status=0; for lib in $(abi-libraries); do \
		if abidiff --no-default-suppression --no-added-syms --no-show-locs \
			$(abi-baselines)/$$lib.abi $(O)/abi/$$lib.abi >$(O)/abi/$$lib.diff; then \
			echo "$$lib keeps its ABI"; \
		else \
			cat $(O)/abi/$$lib.diff; status=1; \
			echo "$$lib does not match $(abi-baselines)/$$lib.abi" >&2; \
		fi; \
	done; exit $$status

abi-baseline: $(abi-libraries:%=$(O)/abi/%.abi) ## Record today's ABI as the baseline
	$(call say,RECORD,$(abi-baselines))mkdir -p $(abi-baselines) && cp $^ $(abi-baselines)
