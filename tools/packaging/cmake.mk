# SPDX-License-Identifier: MIT
# Installs the CMake package, for find_package(inlay).

CMAKEDIR ?= $(LIBDIR)/cmake/inlay

cmake-files := inlay-config.cmake inlay-config-version.cmake
cmake-path = $(shell realpath -ms --relative-to='$(CMAKEDIR)' '$1')
pointer-size = $(shell echo __SIZEOF_POINTER__ | $(CC) $(CPPFLAGS) $(CFLAGS) -E -P -x c -)

.PHONY: install-cmake uninstall-cmake
install: install-cmake
uninstall: uninstall-cmake

install-cmake: all
	$(if $(filter /%,$(firstword $(PREFIX) /)),,$(error PREFIX must be an absolute path))
	$(Q)set -e; for file in $(cmake-files); do \
		sed -e 's|@VERSION@|$(VERSION)|' -e 's|@MAJOR@|$(MAJOR)|' \
			-e 's|@POINTER_SIZE@|$(strip $(pointer-size))|' \
			-e 's|@SQLITE_LIBS@|$(sqlite-libs:-l%=%)|' -e 's|@CMAKEDIR@|$(CMAKEDIR)|' \
			-e 's|@TO_LIBDIR@|$(call cmake-path,$(LIBDIR))|' \
			-e 's|@TO_INCLUDEDIR@|$(call cmake-path,$(INCLUDEDIR))|' \
			tools/packaging/$$file.in | \
			$(INSTALL) -D -m 644 /dev/stdin '$(DESTDIR)$(CMAKEDIR)'/$$file; \
	done

uninstall-cmake:
	$(Q)rm -f $(foreach f,$(cmake-files),'$(DESTDIR)$(CMAKEDIR)/$f')
	$(Q)if [ -d '$(DESTDIR)$(CMAKEDIR)' ]; then \
		rmdir --ignore-fail-on-non-empty '$(DESTDIR)$(CMAKEDIR)'; fi
