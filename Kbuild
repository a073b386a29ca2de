# SPDX-License-Identifier: MIT
# The only list of the library's objects. The Makefile includes it.

# These need no C library.
inlay-freestanding-objs := lib/bug.o lib/freelist.o

# These need Linux and POSIX threads.
inlay-hosted-objs := lib/checker.o $(addprefix lib/slab/, \
	alloc.o cache.o depot.o env.o exported.o guard.o magazine.o map.o pages.o passthrough.o \
	process.o reclaim.o registry.o slabs.o sweep.o thread.o)
