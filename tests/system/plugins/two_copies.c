// SPDX-License-Identifier: MIT
/* A host and a plugin, each perhaps with a copy of the library, never get each other's objects. */
#include "exercise.h"
#include "look_up.h"

static int mode_named(const char *name)
{
	if (!strcmp(name, "RTLD_GLOBAL"))
		return RTLD_GLOBAL;
	if (!strcmp(name, "RTLD_DEEPBIND"))
		return RTLD_DEEPBIND;
	require(!strcmp(name, "RTLD_LOCAL"), "%s", name);
	return RTLD_LOCAL;
}

int main(int argc, char **argv)
{
	require(argc == 3, "the arguments are the plugin's path and a mode of dlopen()");

	/* The host's magazine is loaded before the plugin arrives. */
	host_side.create();

	void *early = host_side.alloc();
	const struct side *plugin = LOOK_UP(load(argv[1], mode_named(argv[2])), plugin_side);

	plugin->create();

	void *first = plugin->alloc();

	require(early && first);
	plugin->expect_live(1);
	host_side.expect_live(1);
	plugin->free(first);
	host_side.free(early);
	exercise((const struct side *[]){ plugin, &host_side }, 2);
	return 0;
}
