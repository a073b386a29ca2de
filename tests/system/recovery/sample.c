// SPDX-License-Identifier: MIT
/* The sample's put, get and recovery: an index list and a free list that share one array. */
#include <string.h>

#include "../../../tools/samples/lru_file/cache.h"
#include "step.h"

/* Keys and values are one letter each. The cache starts as "b2a1", most recently used first. */
static const struct step {
	const char *key, *value;
	const char *outcomes;
	unsigned int kills;
} * step, steps[] = {
	{ "c", "3", " b2a1 c3b2 ", 1 },	 { "a", "3", " b2a1 a3b2 ", 2 },
	{ "b", "3", " b2a1 b3a1 ", 1 },	 { "a", NULL, " b2a1 a1b2 ", 1 },
	{ "b", NULL, " b2a1 a1b2 ", 1 },
};

static void restart(void *state)
{
	require(cache_open(state, (struct il_siphash_key){ 0 }));
}

static void call(void *state)
{
	restart(state);
	if (step->value)
		cache_put(step->key, step->value);
	else
		require(cache_get(step->key));
}

static const char *judge(void *state)
{
	char now[2 * SLOTS + 3] = " ", *at = now + 1;
	const struct file *file = state;
	uint32_t i, count = 0;

	if (il_index_list_check(&file->lru, file->entries, age, SLOTS, NULL) ||
	    il_freelist_check(&file->free, file->entries, free, SLOTS, NULL))
		return "a list is not sound";
	il_index_list_for_each(i, &file->lru, file->entries, age, SLOTS) {
		if (!il_freelist_in_use(&file->free, file->entries, free, i))
			return "an entry is free";
		*at++ = file->entries[i].key[0];
		*at++ = file->entries[i].value[0];
		count++;
	}
	*at = ' ';
	if (count != il_freelist_count(&file->free))
		return "a slot is lost";
	for (at = now + 1; *at != ' '; at += 2) {
		const char *value = cache_get((char[]){ at[0], 0 });

		if (!value || *value != at[1])
			return "an entry is not found by its key";
	}
	return strstr(step->outcomes, now) ? NULL : "the call is neither done nor undone";
}

void prove_sample(void)
{
	static const struct proof proof = { sizeof(struct file), call, restart, judge };
	static struct file before = { .free = IL_FREELIST_INIT_CAPACITY(SLOTS) };

	require(CACHE_ENTRIES == 2, "build with -DCACHE_ENTRIES=2");
	restart(&before);
	cache_put("a", "1");
	cache_put("b", "2");
	for (size_t k = 0; k < sizeof(steps) / sizeof(*steps); k++) {
		step = &steps[k];
		prove(&proof, &before, step->kills, "step %zu", k);
	}
}
