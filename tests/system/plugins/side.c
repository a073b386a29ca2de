// SPDX-License-Identifier: MIT
/*
 * One side's use of the library.
 *
 * -DHOST     the host's side, with small objects
 * -DFRUGAL   names only create and alloc to the linker, and finds the rest at run time
 * -DOWN_TLS  has more thread-local data than the loader keeps static TLS for
 */
#include <inlay/slab.h>

#include "look_up.h"
#include "side.h"

#ifdef HOST
#define SIDE host_side
#define SIZE 16
#else
#define SIDE plugin_side
#define SIZE 4096
#endif

#ifdef FRUGAL
#define CALL(name) LOOK_UP(RTLD_DEFAULT, name)
#else
#define CALL(name) name
#endif

#ifdef OWN_TLS
static __thread volatile char own_data[8192];
#endif

static struct il_cache *cache;

static void side_create(void)
{
	cache = il_cache_create("side", SIZE, 0, NULL);
	require(cache);
}

static void *side_alloc(void)
{
#ifdef OWN_TLS
	own_data[sizeof(own_data) - 1]++;
#endif
	return il_cache_alloc(cache);
}

static void side_free(void *object)
{
#ifdef FRUGAL
	CALL(il_cache_free_bulk)(cache, 1, &object);
#else
	il_cache_free(cache, object);
#endif
}

static void side_expect_live(size_t live)
{
	struct il_cache_info info;

	CALL(il_cache_stats)(cache, &info);
	require(info.size == SIZE && info.live == live,
		"%zu live objects of %zu bytes, not %zu of %d", info.live, info.size, live, SIZE);
#ifndef FRUGAL
	FILE *sink = fopen("/dev/null", "w");

	require(sink && !il_cache_print_slabinfo(sink) && !fclose(sink));
#endif
}

const struct side SIDE = { SIZE, side_create, side_alloc, side_free, side_expect_live };
