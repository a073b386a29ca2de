// SPDX-License-Identifier: MIT
/* Entering spans in the address map, and erasing them. map.h has the lookups. */
#include "map.h"

#include "../../checker.h"

void *il_map_root[IL_MAP_FANOUT];
struct il_map_hint il_map_home;

/* Atomic. Set by the one thread that may write il_map_home. */
static bool map_home_claimed;

/*
 * Maps a node and stores it in *@link. If another thread gets there first, returns that thread's
 * node instead. NULL if there is no memory.
 */
static void *map_add_node(void **link, size_t bytes)
{
	struct il_mapping mapping;
	void *const fresh = il_mapping_create(&mapping, bytes, 1);
	void *found = NULL;

	if (!fresh)
		return NULL;
	il_checker_release(link);
	if (__atomic_compare_exchange_n(link, &found, fresh, false, __ATOMIC_ACQ_REL,
					__ATOMIC_ACQUIRE))
		return fresh;
	il_mapping_destroy(&mapping);
	return found;
}

void **il_map_node(void **link, size_t bytes)
{
	void *child = __atomic_load_n(link, __ATOMIC_ACQUIRE);

	if (!child)
		child = map_add_node(link, bytes);
	il_checker_acquire(link);
	return child;
}

/*
 * Points the entries for @bytes from @base at @slab. Returns how many bytes it covered, which is
 * fewer if there is no memory for a node. Nodes are never freed, so erasing cannot fail.
 */
static size_t map_set(const char *base, size_t bytes, struct il_slab *slab)
{
	for (size_t done = 0; done < bytes; done += IL_UNIT) {
		void **node = il_map_root;

		for (int level = IL_MAP_LEVELS - 1; level > 0; level--) {
			node = il_map_node(&node[il_map_index(base + done, level)],
					   sizeof(il_map_root));
			if (!node)
				return done;
		}
		il_publish(node[il_map_index(base + done, 0)], slab);
	}
	return bytes;
}

int il_map_insert(const struct il_span *span, struct il_slab *slab)
{
	const size_t done = map_set(span->base, span->bytes, slab);

	if (done != span->bytes) {
		map_set(span->base, done, NULL);
		return -ENOMEM;
	}
	if (!il_read(il_map_home.number) &&
	    !__atomic_exchange_n(&map_home_claimed, true, __ATOMIC_RELAXED))
		il_map_hint_set(&il_map_home, span->base);
	return 0;
}

void il_map_erase(const struct il_span *span)
{
	map_set(span->base, span->bytes, NULL);
}
