/* SPDX-License-Identifier: MIT */
/* Reading the heap profile back. */
#ifndef SLAB_PROFILE_H
#define SLAB_PROFILE_H

#include <inlay/inspect.h>

#include "fixture.h"

struct totals {
	size_t objects;
	size_t bytes;
	size_t sites;
};

/* Also checks that the sites come largest first, and add up to the header. */
static inline struct totals profile_totals(void)
{
	struct totals totals = { 0 };
	size_t length, objects = 0, bytes = 0, previous = SIZE_MAX;
	char *text, *at;
	FILE *const out = open_memstream(&text, &length);

	require(out && !il_cache_print_profile(out) && !fclose(out));
	require(!strncmp(text, "heap profile: ", 14));
	totals.objects = strtoul(text + 14, &at, 10);
	totals.bytes = strtoul(at + 1, &at, 10);
	for (at = strchr(at, '\n'); at[1] != '\n'; at = strchr(at, '\n'), totals.sites++) {
		objects += strtoul(at, &at, 10);

		const size_t some = strtoul(at + 1, &at, 10);

		require(some <= previous && !strncmp(at, " [0: 0] @ 0x", 12), "%s", text);
		bytes += previous = some;
	}
	require(objects == totals.objects && bytes == totals.bytes, "%s", text);
	require(strstr(at, "MAPPED_LIBRARIES:\n") && strstr(at, "r-xp"));
	free(text);
	return totals;
}

#endif
