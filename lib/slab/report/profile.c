// SPDX-License-Identifier: MIT
/* il_cache_print_profile(): the live samples of all caches, added up by stack, for pprof. */
#include "../../cancel.h"
#include "../debug/sample.h"
#include "../debug/stack.h"
#include "text.h"

#include <inlay/inspect.h>

#include <inttypes.h>
#include <stdlib.h>

struct profile_site {
	const struct il_stack *stack;
	uint64_t objects;
	uint64_t bytes;
};

/* sites is indexed by stack id. No stack has id 0, so sites[0] holds the total. */
struct profile {
	struct profile_site *sites;
	size_t nr_sites;
};

static void profile_count(struct profile_site *site, const struct il_sample *sample)
{
	site->objects += sample->weight;
	site->bytes += (uint64_t)sample->weight * sample->size;
}

/* Leaves out a stack first seen after sites was sized, as if its objects had come later. */
static int profile_add_cache(struct il_cache *cache, void *arg)
{
	const struct profile *const profile = arg;
	const struct il_sample *sample;

	il_lock(&cache->lock);
	il_hlist_for_each_entry(sample, &cache->samples, link) {
		const size_t id = sample->stack->id;

		if (id >= profile->nr_sites)
			continue;
		profile->sites[id].stack = sample->stack;
		profile_count(&profile->sites[id], sample);
		profile_count(&profile->sites[0], sample);
	}
	il_unlock(&cache->lock);
	return 0;
}

static int profile_largest_first(const void *left, const void *right)
{
	const struct profile_site *const a = left, *const b = right;

	return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

static void profile_print_counts(const struct profile_site *site, FILE *out)
{
	fprintf(out, "%" PRIu64 ": %" PRIu64 " [0: 0] @", site->objects, site->bytes);
}

/* "heapprofile" tells pprof that the figures need no scaling. */
static void profile_print(const struct profile *profile, FILE *out)
{
	fputs("heap profile: ", out);
	profile_print_counts(&profile->sites[0], out);
	fputs(" heapprofile\n", out);
	for (size_t i = 1; i < profile->nr_sites && profile->sites[i].stack; i++) {
		const struct il_stack *const stack = profile->sites[i].stack;

		profile_print_counts(&profile->sites[i], out);
		for (size_t depth = 0; depth < stack->depth; depth++)
			fprintf(out, " %#" PRIxPTR, (uintptr_t)stack->frames[depth]);
		fputc('\n', out);
	}
}

/*
 * Copies @maps to @out, from which pprof learns which file each address belongs to. Returns 0, or
 * the negative errno of a failed read.
 */
static int profile_print_mappings(FILE *maps, FILE *out)
{
	char block[4096];

	fputs("\nMAPPED_LIBRARIES:\n", out);
	while (!feof(maps) && !ferror(maps))
		fwrite(block, 1, fread(block, 1, sizeof(block), maps), out);
	return ferror(maps) ? -errno : 0;
}

/*
 * Opens the maps before it locks @out. fopen() takes the C library's lock on its list of streams,
 * and fflush(NULL) takes that lock before each stream's, so the other order could deadlock.
 */
static int profile_write(const struct profile *profile, FILE *out)
{
	FILE *const maps = fopen("/proc/self/maps", "re");

	if (!maps)
		return -errno;

	const struct il_text_hold hold = il_text_begin(out);

	profile_print(profile, out);

	const int read_err = profile_print_mappings(maps, out);
	const int write_err = il_text_end(hold);

	fclose(maps);
	return write_err ? write_err : read_err;
}

int il_cache_print_profile(FILE *out)
{
	struct profile profile = { .nr_sites = il_stack_last_id() + 1 };

	profile.sites = calloc(profile.nr_sites, sizeof(*profile.sites));
	if (!profile.sites)
		return -ENOMEM;
	il_cache_for_each(profile_add_cache, &profile);
	qsort(profile.sites + 1, profile.nr_sites - 1, sizeof(*profile.sites),
	      profile_largest_first);

	const int cancel_state = il_cancel_disable();
	const int err = profile_write(&profile, out);

	il_cancel_restore(cancel_state);
	free(profile.sites);
	return err;
}
