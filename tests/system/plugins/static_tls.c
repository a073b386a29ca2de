// SPDX-License-Identifier: MIT
/*
 * A host without inlay, which loads shared objects in the order of its arguments:
 *
 * filler PATH   takes static TLS, if there is that much left
 * refused PATH  must fail for want of static TLS
 * library PATH  is libinlay.so, which must load and work
 * plugin PATH   is built from side.c, and must load and work
 */
#define IL_CACHE_NO_INLINE
#include <inlay/slab.h>

#include "exercise.h"
#include "look_up.h"

static void use_library(void *library)
{
	struct il_cache *cache = LOOK_UP(library, il_cache_create)("host", 64, 0, NULL);
	struct il_cache_info info;

	require(cache);
	for (int i = 0; i < OBJECTS; i++)
		require(LOOK_UP(library, il_cache_alloc)(cache));
	LOOK_UP(library, il_cache_stats)(cache, &info);
	require(info.live == OBJECTS, "%zu", info.live);
}

static void use_plugin(void *plugin)
{
	const struct side *side = LOOK_UP(plugin, plugin_side);

	side->create();
	exercise(&side, 1);
}

static void take_step(const char *step, const char *path)
{
	if (!strcmp(step, "library")) {
		use_library(load(path, RTLD_LOCAL));
	} else if (!strcmp(step, "plugin")) {
		use_plugin(load(path, RTLD_LOCAL));
	} else if (dlopen(path, RTLD_NOW)) {
		require(!strcmp(step, "filler"), "%s was loaded", path);
	} else {
		const char *error = dlerror();

		require(strstr(error, "TLS"), "%s", error);
	}
}

int main(int argc, char **argv)
{
	require(argc > 1 && argc % 2, "the arguments are pairs of a step and a path");
	for (int i = 1; i < argc; i += 2)
		take_step(argv[i], argv[i + 1]);
	return 0;
}
