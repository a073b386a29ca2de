# SPDX-License-Identifier: MIT
# The kernel's spelling. Every .c file of this folder is part of the suite `compat`.

compat-cflags := -Iinclude/inlay/compat
test-cflags-compat := $(compat-cflags)
lint-cflags += $(compat-cflags)
