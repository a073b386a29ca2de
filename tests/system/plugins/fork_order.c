// SPDX-License-Identifier: MIT
/* fork() completes while another library's handler waits for a thread that uses a cache. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <inlay/slab.h>

#include "logger.h"
#include "support/require.h"

#define FORKS 20
#define OBJECTS 2000 /* more than a magazine holds, so that the calls need the cache's lock */

static struct il_cache *cache;

static void sink(void)
{
	void *objects[OBJECTS];

	for (size_t i = 0; i < OBJECTS; i++)
		require((objects[i] = il_cache_alloc(cache)));
	il_cache_free_bulk(cache, OBJECTS, objects);
}

static void *log_once(void *unused)
{
	logger_call_during_fork(sink);
	return unused;
}

static void fork_beside_a_logging_thread(void)
{
	pthread_t thread;
	int status;

	require(!pthread_create(&thread, NULL, log_once, NULL));
	logger_wait_until_held();

	const pid_t child = fork();

	require(child >= 0);
	if (!child) {
		sink();
		_exit(0);
	}
	require(waitpid(child, &status, 0) == child);
	require(!status, "the child's status is %#x", status);
	require(!pthread_join(thread, NULL));
}

int main(void)
{
	cache = il_cache_create("log", 64, 0, NULL);
	require(cache);
	for (int i = 0; i < FORKS; i++)
		fork_beside_a_logging_thread();
	logger_call_from_handlers(sink);
	for (int i = 0; i < FORKS; i++)
		fork_beside_a_logging_thread();
	require(!il_cache_destroy(cache));
	return 0;
}
