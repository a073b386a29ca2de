# SPDX-License-Identifier: MIT
# `make lint`, on the whole project or on FILES. A fragment may set:
#
#   lint-cflags +=    what its C and C++ files need in order to parse
#   lint-tidy-skip +=    patterns of files that only another toolchain can parse

lint-files := $(patsubst $(CURDIR)/%,%,$(abspath $(if $(FILES),$(FILES),\
	$(shell find .ci include lib tests tools -type f ! -path '*/__pycache__/*'))))
lint-c := $(filter %.c %.h %.cc %.cpp %.hpp,$(lint-files))
lint-library := $(filter lib/%.c include/%.h,$(lint-c))
lint-run-by = $(shell awk 'FNR == 1 && /^.!.*$1/ { print FILENAME } { nextfile }' \
	$(lint-files) /dev/null)
lint-shell = $(sort $(filter %.sh,$(lint-files)) $(call lint-run-by,[\/ ](ba)?sh))
lint-python = $(sort $(filter %.py,$(lint-files)) $(call lint-run-by,python))
lint-public := $(filter $(inlay-headers),$(lint-files))
lint-manual := $(lint-public) $(filter tools/packaging/% tests/release/man/% %.1.in,$(lint-files))

# A header is tidied with the files that include it, and a public one also alone.
lint-tidied := $(filter %.c %.cc %.cpp include/%.h include/%.hpp,$(lint-c))
lint-parts := lint-format lint-warnings lint-tidy lint-shell lint-python lint-spdx \
	lint-comments lint-man

.PHONY: lint $(lint-parts)

lint: ## Check format, warnings, clang-tidy, scripts, man pages; FILES="..." picks files
	$(foreach f,$(FILES),$(if $(wildcard $f),,$(error there is no file '$f')))
	+$(Q)$(MAKE) -k -Otarget $(lint-parts)

lint-format:
	$(if $(lint-c),$(call say,FORMAT,$(words $(lint-c)) files)tools/scripts/format --check $(lint-c))

lint-shell:
	$(if $(lint-shell),$(call say,SHELL,$(words $(lint-shell)) files)shellcheck -x $(lint-shell))

lint-python:
	$(if $(lint-python),$(call say,FLAKE8,$(lint-python))flake8 --max-line-length=100 $(lint-python))
	$(if $(lint-python),$(call say,MYPY,$(lint-python))mypy --strict --scripts-are-modules \
		--cache-dir=$(O)/mypy $(lint-python))

lint-spdx:
	$(Q)status=0; for file in $(lint-c) $(lint-shell) $(lint-python) \
		$(filter %.mk,$(lint-files)); do \
		head -n 2 $$file | grep -q 'SPDX-License-Identifier: MIT' || \
			{ echo "$$file: no SPDX line" >&2; status=1; }; \
	done; exit $$status

lint-comments:
	$(if $(lint-public),$(call say,COMMENTS,$(words $(lint-public)) headers)$(PYTHON) -B \
		tools/packaging/man/check_comments.py $(lint-public))

lint-man: $(if $(strip $(lint-manual)),man)
	$(if $^,$(call say,GROFF,$(O)/man)PYTHON='$(PYTHON)' tests/release/man/render-pages $(O)/man)

# Some warnings come only from the optimiser, so this is a real compilation.
lint-warnings: $(addprefix lint-warnings/,$(lint-library))
lint-warnings/%: FORCE
	$(call say,WARN,$*)for cc in gcc clang; do for debug in -UIL_DEBUG -DIL_DEBUG; do \
		echo '#include "$*"' | $$cc -std=c11 -D_GNU_SOURCE -Iinclude -O2 $$debug \
			$(strict-warnings) -Wstrict-prototypes -Wmissing-prototypes -Wundef -Wvla \
			-S -o /dev/null $(if $(filter %.h,$*),-x c -,$*) || exit; \
	done; done

# Path analysis takes seconds over each file of Criterion's macros, and tests misuse memory on
# purpose, so tests get every check but that.
lint-tidy: $(addprefix lint-tidy/,$(lint-tidied))
lint-tidy/%: FORCE
	$(if $(filter $(lint-tidy-skip),$*),$(call say,NO-TIDY,$*),$(call say,TIDY,$*)$(tidy))

tidy = clang-tidy --quiet $(if $(filter tests/%,$*),'--checks=-clang-analyzer-*') $* -- \
	$(if $(filter %.cc %.cpp %.hpp,$*),-x c++ -std=c++17,-x c -std=c11) -D_GNU_SOURCE -DIL_DEBUG \
	-Iinclude -Ilib -Itests -Wall -Wextra $(if $(filter %.h %.hpp,$*),-Wno-unused-function) \
	-fno-caret-diagnostics $(criterion-cflags) $(lint-cflags)
