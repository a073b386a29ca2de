# SPDX-License-Identifier: MIT
# What the Makefile and its fragments build with.

# A recipe is `$(call say,CC,$@)command`: one short line, or the command itself under V=1.
ifeq ($(V),1)
Q :=
say =
else
Q := @
say = @printf '  %-8s %s\n' '$1' '$2';
endif

# Valgrind 3.19 cannot read the DWARF 5 that clang writes by default.
dwarf-flags := $(if $(findstring clang,$(shell $(CC) --version 2>&1)),-fdebug-default-version=4)

base-cflags = -std=c11 -D_GNU_SOURCE -Iinclude -pthread -Wall -Wextra $(dwarf-flags)
all-cflags = $(base-cflags) $(CPPFLAGS) $(CFLAGS)
# Frame pointers let a sanitizer see through the library to whoever allocated or freed an object.
lib-cflags = -fPIC -fvisibility=hidden -fno-semantic-interposition -fno-omit-frame-pointer \
	$(all-cflags)

# No public header, and nothing in lib/, may draw one of these.
strict-warnings := -Wall -Wextra -Wpedantic -Wshadow -Wcast-qual -Wconversion -Werror

# $(call chosen,NAMES) is those that SUITE picks.
chosen = $(if $(SUITE),$(filter $(SUITE),$1),$1)

.PHONY: FORCE
FORCE:

# $(O)/flags/NAME is rewritten when the compiler, its flags or $(flags-NAME) change.
.PRECIOUS: $(O)/flags/%
$(O)/flags/%: export FLAGS = $(CC) $(lib-cflags) $(LDFLAGS) $(LDLIBS) $(flags-$*)
$(O)/flags/%: FORCE
	@mkdir -p $(@D)
	@printf '%s\n' "$$FLAGS" | cmp -s - $@ || printf '%s\n' "$$FLAGS" >$@

# $(call objects,FOLDER,NAME,SOURCES,CFLAGS) compiles each x.c to FOLDER/x.o. NAME must be unique.
define objects
flags-$2 += $3 $4
$(patsubst %.c,$1/%.o,$3): $1/%.o: %.c $(O)/flags/$2
	@mkdir -p $$(@D)
	$$(call say,CC,$$@)$$(CC) $4 -MMD -MP -c -o $$@ $$<
-include $(wildcard $(patsubst %.c,$1/%.d,$3))
endef

# $(call static-library,FOLDER,NAME,OBJECTS,CFLAGS) builds FOLDER/libNAME.a.
define static-library
$(call objects,$1,lib$2$(subst /,-,$(1:$(O)%=%)),$(3:.o=.c),$$(lib-cflags) $4)
$1/lib$2.a: $(addprefix $1/,$3)
	@rm -f $$@
	$$(call say,AR,$$@)$$(AR) rcs $$@ $$^
endef

# $(call shared-library,FOLDER,NAME,OBJECTS,LIBS) links the same objects into FOLDER/libNAME.so.
# It is never unloaded, since threads that used it run its key destructor when they exit.
define shared-library
$1/lib$2.so.$(VERSION): $(addprefix $1/,$3) tools/packaging/lib$2.map
	$$(call say,LD,$$@)$$(CC) $$(CFLAGS) -shared -pthread -Wl,-soname,lib$2.so.$(MAJOR) \
		-Wl,-z,nodelete -Wl,--version-script=tools/packaging/lib$2.map \
		$$(LDFLAGS) -o $$@ $$(filter %.o,$$^) $4 $$(LDLIBS)
$1/lib$2.so.$(MAJOR): $1/lib$2.so.$(VERSION)
	$$(Q)ln -sf $$(<F) $$@
$1/lib$2.so: $1/lib$2.so.$(MAJOR)
	$$(Q)ln -sf $$(<F) $$@
endef

# $(call program,PATH,FOLDER,NAME,SOURCES,CFLAGS,LDFLAGS) builds PATH, with objects under FOLDER.
# It also links any further objects and archives that PATH is made to depend on.
define program
$(call objects,$2,$3,$4,$$(all-cflags) $5)
flags-$3 += $6
$1: $(patsubst %.c,$2/%.o,$4)
	@mkdir -p $$(@D)
	$$(call say,LD,$$@)$$(CC) -pthread $$(CFLAGS) $5 $$(LDFLAGS) -o $$@ \
		$$(filter %.o,$$^) -Wl,--start-group $$(filter %.a,$$^) -Wl,--end-group \
		$6 $$(LDLIBS)
endef
