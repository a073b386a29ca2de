# SPDX-License-Identifier: MIT
# The only list of the library's objects. The Makefile includes it, and so does the kernel's build.

# These need no C library.
inlay-freestanding-objs :=
inlay-freestanding-objs += lib/allocator.o
inlay-freestanding-objs += lib/arena.o
inlay-freestanding-objs += lib/arena_allocator.o
inlay-freestanding-objs += lib/atomic_freelist.o
inlay-freestanding-objs += lib/bug.o
inlay-freestanding-objs += lib/freelist.o
inlay-freestanding-objs += lib/hash.o
inlay-freestanding-objs += lib/heap.o
inlay-freestanding-objs += lib/htable.o
inlay-freestanding-objs += lib/htable_backlinks.o
inlay-freestanding-objs += lib/htable_occupancy.o
inlay-freestanding-objs += lib/htable_resize.o
inlay-freestanding-objs += lib/idr.o
inlay-freestanding-objs += lib/idr_search.o
inlay-freestanding-objs += lib/index_list.o
inlay-freestanding-objs += lib/index_list_recover.o
inlay-freestanding-objs += lib/index_ring.o
inlay-freestanding-objs += lib/interval_tree.o
inlay-freestanding-objs += lib/list_sort.o
inlay-freestanding-objs += lib/pool.o
inlay-freestanding-objs += lib/pool_load.o
inlay-freestanding-objs += lib/pool_memory.o
inlay-freestanding-objs += lib/pool_save.o
inlay-freestanding-objs += lib/rbtree.o
inlay-freestanding-objs += lib/reservation.o
inlay-freestanding-objs += lib/static_list.o
inlay-freestanding-objs += lib/static_list_recover.o
inlay-freestanding-objs += lib/timer_wheel.o
inlay-freestanding-objs += lib/trie.o
inlay-freestanding-objs += lib/trie_check.o
inlay-freestanding-objs += lib/trie_find.o

# These need Linux and POSIX threads.
inlay-hosted-objs := lib/checker.o
inlay-hosted-objs += $(addprefix lib/slab/, \
	alloc.o budget.o cache.o caller.o create.o exported.o free.o kmalloc.o move.o object.o \
	process.o reclaim.o zone.o)
inlay-hosted-objs += $(addprefix lib/slab/core/, \
	apart.o cells.o charge.o count.o depot.o give.o lock.o magazine.o registry.o slabs.o spill.o \
	sweep.o take.o thread.o)
inlay-hosted-objs += $(addprefix lib/slab/os/,barrier.o chunk.o map.o mapping.o meta.o pages.o)
inlay-hosted-objs += $(addprefix lib/slab/debug/, \
	annotated.o checked.o debug.o env.o faults.o guest.o links.o misuse.o passthrough.o record.o \
	sample.o shadow.o stack.o uncached.o warning.o)
inlay-hosted-objs += $(addprefix lib/slab/report/, \
	audit.o budgets.o explain.o live.o profile.o report.o stats.o text.o)

# libinlay-world, less its SQLite store: the Makefile adds one of the other two.
inlay-world-objs := $(addprefix lib/world/, \
	atlas.o attach.o audit.o backup.o block.o box.o budget.o chunk.o commit.o end.o error.o \
	format.o header.o ids.o index.o item.o lease.o ledger.o position.o rebuild.o region.o \
	snapshot.o store.o type.o unpack.o verify.o world.o)
inlay-world-sqlite-objs := lib/world/sqlite.o lib/world/sqlite_open.o
inlay-world-no-sqlite-objs := lib/world/no_sqlite.o

# The module of `make kmod`. A driver that includes this file gets only the lists above.
ifneq ($(KERNELRELEASE),)
ifdef CONFIG_INLAY_SELFTEST
obj-m += inlay_selftest.o
inlay_selftest-y := $(inlay-freestanding-objs) $(addprefix tests/platform/kmod/,module.o selftest.o)
ccflags-y += -I$(src)/include -Werror
endif
endif
