// SPDX-License-Identifier: MIT
#include "walk.h"

#include "slab/core/charge.h"
#include "slab/core/magazine.h"
#include "slab/core/registry.h"

/* How often to count a cache's magazines while cells are moving between its layers. */
#define COUNT_TRIES 3

struct walk {
	struct target *target;
	struct rows *rows;
	size_t copy;
};

/* Fills the local @object from the target's @pointer, which is never followed here. */
#define fetch(walk, pointer, object) \
	target_read((walk)->target, (uintptr_t)(pointer), &(object), sizeof(object))

/* Finds a cycle in a chain: remembers each 2^n-th node, and waits to meet it again. */
struct lap {
	const struct il_hlist_node *mark;
	size_t steps;
};

static bool has_lapped(struct lap *lap, const struct il_hlist_node *node)
{
	if (node == lap->mark)
		return true;
	lap->steps++;
	if (!(lap->steps & (lap->steps - 1)))
		lap->mark = node;
	return false;
}

/* As il_magazine_count(). */
static size_t magazine_count(const struct il_magazine *magazine, uintptr_t top)
{
	const size_t index = (top - (uintptr_t)magazine->cells) / sizeof(void *);
	const bool is_open = index > magazine->floor && index <= magazine->capacity;

	return il_less(is_open ? index : magazine->floor, magazine->first);
}

/* Adds the cells in the magazines of @cache, which is a copy of what is at @address. */
static bool count_magazines(const struct walk *walk, uintptr_t address,
			    const struct il_cache *cache, size_t *cells)
{
	struct il_magazine magazine;
	struct il_cache_slot_v2_ stack;
	struct lap lap = { 0 };

	for (const struct il_hlist_node *node = cache->magazines.first_; node;
	     node = magazine.cache_link.next) {
		if (has_lapped(&lap, node) ||
		    !fetch(walk, (uintptr_t)node - offsetof(struct il_magazine, cache_link),
			   magazine) ||
		    (uintptr_t)magazine.cache != address || !fetch(walk, magazine.stack, stack))
			return false;
		*cells += magazine_count(&magazine, stack.top);
	}
	return true;
}

/* As il_count_live(), less those in the making. False if the magazines could not all be counted. */
static bool count_live(const struct walk *walk, uintptr_t address, struct il_cache *cache,
		       size_t *live)
{
	for (int tries = 1;; tries++) {
		size_t cached = cache->depot.count + cache->making;
		const bool counted = count_magazines(walk, address, cache, &cached);
		struct il_cache after;

		*live = cache->held < 0 ? 0 : il_less((size_t)cache->held, cached);
		if (tries == COUNT_TRIES || !fetch(walk, address, after) || after.id != cache->id ||
		    (counted && after.held == cache->held &&
		     after.depot.count == cache->depot.count))
			return counted;
		*cache = after;
	}
}

static bool is_passthrough(const struct walk *walk, const struct il_cache *cache)
{
	char mode[16];
	uintptr_t name;

	return fetch(walk, (uintptr_t)cache->ops + offsetof(struct il_cache_ops, name), name) &&
	       target_read_string(walk->target, name, mode, sizeof(mode)) &&
	       !strcmp(mode, "passthrough");
}

/* The figures are those of il_cache_stats(). */
static bool add_cache(const struct walk *walk, uintptr_t address, size_t id)
{
	struct row row = { .address = address, .copy = walk->copy, .id = id };
	struct il_cache cache;

	if (!fetch(walk, address, cache) || cache.id != id || !cache.size ||
	    cache.stride < cache.size ||
	    !target_read_string(walk->target, (uintptr_t)cache.name, row.name, sizeof(row.name)))
		return false;

	const bool counted = count_live(walk, address, &cache, &row.live);

	row.kind = cache.zone ? ROW_CLASS : ROW_CACHE;
	row.zone = (uintptr_t)cache.zone;
	row.budget = (uintptr_t)cache.budget;
	row.size = cache.size;
	row.used = row.live * cache.size;
	row.held = is_passthrough(walk, &cache) ? row.used : cache.slabs.bytes + cache.share.bytes;
	row.limit = cache.limit == IL_NO_LIMIT ? 0 : (size_t)cache.limit;
	for (size_t cause = 0; cause < IL_FAILURE_CAUSES; cause++)
		row.failures += cache.failures[cause];
	rows_add(walk->rows, &row);
	return counted;
}

static bool add_caches(const struct walk *walk, const struct il_registry *registry)
{
	bool whole = true;

	for (size_t id = 0; id < registry->capacity; id++) {
		const uintptr_t entry = (uintptr_t)registry->caches + id * sizeof(uintptr_t);
		uintptr_t cache, now;

		if (!fetch(walk, entry, cache))
			return false;

		/* One that has been destroyed meanwhile is no loss. */
		if (cache && !add_cache(walk, cache, id))
			whole &= fetch(walk, entry, now) && now != cache;
	}
	return whole;
}

/* The newest comes first, so the ids fall, and a cycle cannot keep that up. */
static bool add_budgets(const struct walk *walk, const struct il_registry *registry)
{
	struct il_budget budget;
	size_t last_id = SIZE_MAX;

	for (const struct il_hlist_node *node = registry->budgets.first_; node;
	     node = budget.link.next) {
		const uintptr_t address = (uintptr_t)node - offsetof(struct il_budget, link);
		struct row row = { .kind = ROW_BUDGET, .address = address, .copy = walk->copy };

		if (!fetch(walk, address, budget) || budget.id >= last_id ||
		    !target_read_string(walk->target, address + offsetof(struct il_budget, name),
					row.name, sizeof(row.name)))
			return false;
		row.id = last_id = budget.id;
		row.held = budget.held;
		row.limit = budget.bound == SIZE_MAX ? 0 : budget.bound;
		row.failures = budget.failures;
		rows_add(walk->rows, &row);
	}
	return true;
}

bool walk_registry(struct target *target, uintptr_t address, size_t copy, struct rows *rows)
{
	const struct walk walk = { target, rows, copy };
	struct il_registry registry;

	if (!fetch(&walk, address, registry))
		return false;

	const bool has_budgets = add_budgets(&walk, &registry);

	return add_caches(&walk, &registry) && has_budgets;
}
