// SPDX-License-Identifier: MIT
/* Wrong on purpose: a data race that TSan must report. */
#include <pthread.h>
#include <sched.h>

static volatile long shared;
static int written;

static void *write_first(void *unused)
{
	shared = 1;
	__atomic_store_n(&written, 1, __ATOMIC_RELAXED);
	return unused;
}

int main(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, write_first, NULL))
		return 1;
	/* TSan can miss writes that truly coincide. A relaxed flag parts them and orders nothing. */
	while (!__atomic_load_n(&written, __ATOMIC_RELAXED))
		sched_yield();
	shared = 2;
	return pthread_join(thread, NULL);
}
