// SPDX-License-Identifier: MIT
/* A thread loads the shared library, uses a cache, unloads the library and only then exits. */
#define IL_CACHE_NO_INLINE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <inlay/slab.h>

#define LOOK_UP(library, name) (__extension__(__typeof__(&(name))) dlsym(library, #name))

static void require(bool holds, const char *step)
{
	if (holds)
		return;

	const char *why = dlerror();

	fprintf(stderr, "dlclose test: %s failed: %s\n", step, why ? why : "");
	exit(1);
}

static void *visit(void *path)
{
	void *library = dlopen(path, RTLD_NOW);

	require(library, "dlopen");

	struct il_cache *cache = LOOK_UP(library, il_cache_create)("plugin", 64, 0, NULL);

	require(cache, "create");

	void *object = LOOK_UP(library, il_cache_alloc)(cache);

	require(object, "alloc");
	memset(object, 1, 64);
	LOOK_UP(library, il_cache_free)(cache, object);
	require(!LOOK_UP(library, il_cache_destroy)(cache), "destroy");
	require(!dlclose(library), "dlclose");
	return NULL;
}

int main(int argc, char **argv)
{
	int status;

	require(argc == 2, "reading the library's path from the command line");
	/* More rounds than there are pthread keys, in case each load took one. */
	for (int i = 0; i < 1100; i++) {
		pthread_t thread;

		require(!pthread_create(&thread, NULL, visit, argv[1]), "pthread_create");
		require(!pthread_join(thread, NULL), "pthread_join");
	}

	/* The fork handlers must be either still there or gone altogether. */
	pid_t child = fork();

	if (!child)
		_exit(0);
	require(waitpid(child, &status, 0) == child && !status, "fork");
	return 0;
}
