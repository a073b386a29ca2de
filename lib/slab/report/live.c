// SPDX-License-Identifier: MIT
/* il_cache_print_live(): a cache's live objects, grouped by the stack that allocated them. */
#include "../core/sweep.h"
#include "../debug/record.h"
#include "../debug/stack.h"
#include "text.h"

#include <stdlib.h>
#include <string.h>

struct live_group {
	const struct il_stack *stack;
	const void *example;
	size_t count;
};

/*
 * groups is indexed by stack id. groups[0] takes the objects whose stack is unknown, or was first
 * seen after the array was sized.
 */
struct live_census {
	struct live_group *groups;
	size_t nr_groups;
};

static void live_count_slab(struct il_slab *slab, void *arg)
{
	const struct live_census *const census = arg;
	const struct il_cache *const cache = slab->cache;

	for (size_t i = 0; i < cache->slab_cells; i++) {
		const struct il_record *const record = il_slab_record(slab, i);
		const struct il_stack *stack =
			__atomic_load_n(&record->allocated, __ATOMIC_ACQUIRE);

		if (!il_read(record->live))
			continue;
		if (stack && stack->id >= census->nr_groups)
			stack = NULL;

		struct live_group *const group = &census->groups[stack ? stack->id : 0];

		group->stack = stack;
		group->example = slab->span.base + i * cache->stride + cache->margin;
		group->count++;
	}
}

static int live_most_first(const void *left, const void *right)
{
	const struct live_group *const a = left, *const b = right;

	return (a->count < b->count) - (a->count > b->count);
}

int il_cache_print_live(struct il_cache *cache, FILE *out)
{
	struct live_census census = { NULL, 0 };
	struct il_cache_info info;

	if (cache->checks & IL_CACHE_TRACK) {
		census.nr_groups = il_stack_last_id() + 1;
		census.groups = calloc(census.nr_groups, sizeof(*census.groups));
		if (!census.groups)
			return -ENOMEM;
		il_lock(&cache->lock);
		il_slabs_for_each(cache, live_count_slab, &census);
		il_unlock(&cache->lock);
		qsort(census.groups, census.nr_groups, sizeof(*census.groups), live_most_first);
	}
	il_cache_stats(cache, &info);

	const struct il_text_hold hold = il_text_begin(out);

	fputs("inlay: cache ", out);
	il_text_quoted(cache->name, strlen(cache->name), out);
	fprintf(out, ", objects of %zu bytes: %zu live\n", info.size, info.live);
	for (size_t i = 0; i < census.nr_groups && census.groups[i].count; i++) {
		fprintf(out, "  %zu, such as %p, allocated at:\n", census.groups[i].count,
			census.groups[i].example);
		il_stack_print(census.groups[i].stack, out);
	}

	const int err = il_text_end(hold);

	free(census.groups);
	return err;
}
