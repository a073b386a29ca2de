/* SPDX-License-Identifier: MIT */
/*
 * The workloads of the zone group, and one interface for objects of any size: to a zone, or to the
 * peer that heap.h picked. A peer whose sized free is a path of its own is called by that.
 */
#ifndef BENCH_ZONE_H
#define BENCH_ZONE_H

#include "../heap.h"

#define MIB (1024.0 * 1024.0)

/* Each gets the word that zone.c lists after its name. */
void zone_lua(const char *script);
void zone_sqlite(const char *rows);
void zone_pair(const char *sizes);
void zone_replace(const char *sizes);
void zone_compact(const char *order);

#ifdef HEAP_IS_INLAY
#include <inlay/object.h>
#include <inlay/zone.h>

extern struct il_zone *zone;

#define any_alloc(size) il_zone_alloc(zone, size)
#define any_realloc(object, size) il_zone_realloc(zone, object, size)
#define any_free(object) il_free(object)
#define any_free_sized(object, size) il_zone_free(zone, object, size)
#define any_usable_size(object) il_usable_size(object)
#else
#include <malloc.h>

#define any_alloc(size) HEAP_MALLOC_(size)
#define any_free(object) HEAP_FREE_(object)

#ifdef HEAP_mimalloc3
#define any_realloc(object, size) mi_realloc(object, size)
#define any_usable_size(object) mi_usable_size(object)
#else
#define any_realloc(object, size) realloc(object, size)
#define any_usable_size(object) malloc_usable_size(object)
#endif

#if defined(HEAP_tcmalloc)
#define any_free_sized(object, size) tc_free_sized(object, size)
#elif defined(HEAP_jemalloc)
#define any_free_sized(object, size) sdallocx(object, size, 0)
#else
#define any_free_sized(object, size) ((void)(size), any_free(object))
#endif
#endif

#endif
