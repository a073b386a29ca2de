/* SPDX-License-Identifier: MIT */
/*
 * Every header of libinlay that this environment supports, and the library's version.
 *
 * Each of them also stands alone, and states its own costs and what may run concurrently.
 */
#ifndef IL_INLAY_H_
#define IL_INLAY_H_

/**
 * DOC: Version
 *
 * IL_VERSION_MAJOR, IL_VERSION_MINOR and IL_VERSION_PATCH give the version of the headers. The
 * major number is the one in the shared library's soname.
 */
#define IL_VERSION_MAJOR 1
#define IL_VERSION_MINOR 1
#define IL_VERSION_PATCH 0

#include <inlay/allocator.h>
#include <inlay/arena.h>
#include <inlay/atomic_freelist.h>
#include <inlay/bug.h>
#include <inlay/compiler.h>
#include <inlay/container_of.h>
#include <inlay/freelist.h>
#include <inlay/hash.h>
#include <inlay/heap.h>
#include <inlay/hlist.h>
#include <inlay/htable.h>
#include <inlay/idr.h>
#include <inlay/index_list.h>
#include <inlay/index_ring.h>
#include <inlay/interval_tree.h>
#include <inlay/list.h>
#include <inlay/llist.h>
#include <inlay/mpsc.h>
#include <inlay/pool.h>
#include <inlay/rbtree.h>
#include <inlay/rculist.h>
#include <inlay/ref.h>
#include <inlay/slist.h>
#include <inlay/static_list.h>
#include <inlay/timer_wheel.h>
#include <inlay/trie.h>
#include <inlay/typed.h>

#if IL_HOSTED && defined(__linux__)
#include <inlay/budget.h>
#include <inlay/inspect.h>
#include <inlay/links.h>
#include <inlay/object.h>
#include <inlay/slab.h>
#include <inlay/zone.h>
#endif

#endif
