# SPDX-License-Identifier: MIT
# The only list of the library's objects. The Makefile includes it.

# These need no C library.
inlay-freestanding-objs := lib/bug.o lib/freelist.o

# These need Linux and POSIX threads.
inlay-hosted-objs :=
