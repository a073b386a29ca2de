// SPDX-License-Identifier: MIT
/* A thread loads the shared library, uses a cache, unloads the library and only then exits. */
#define IL_CACHE_NO_INLINE
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <inlay/slab.h>

#include "look_up.h"

static void *visit(void *path)
{
	void *library = load(path, RTLD_LOCAL);
	struct il_cache *cache = LOOK_UP(library, il_cache_create)("plugin", 64, 0, NULL);

	require(cache);

	void *object = LOOK_UP(library, il_cache_alloc)(cache);

	require(object);
	memset(object, 1, 64);
	LOOK_UP(library, il_cache_free)(cache, object);
	require(!LOOK_UP(library, il_cache_destroy)(cache));
	require(!dlclose(library), "%s", dlerror());
	return NULL;
}

int main(int argc, char **argv)
{
	int status;

	require(argc == 2, "the argument is the library's path");
	/* More rounds than there are pthread keys, in case each load took one. */
	for (int i = 0; i < 1100; i++) {
		pthread_t thread;

		require(!pthread_create(&thread, NULL, visit, argv[1]));
		require(!pthread_join(thread, NULL));
	}

	/* The fork handlers must be either still there or gone altogether. */
	pid_t child = fork();

	if (!child)
		_exit(0);
	require(waitpid(child, &status, 0) == child && !status);
	return 0;
}
