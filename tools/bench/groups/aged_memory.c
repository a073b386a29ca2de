/* SPDX-License-Identifier: MIT */
/* The memory that a whole process holds after its load has changed or gone. */
#include <pthread.h>
#include <sys/resource.h>

#include "aged.h"
#include "objects.h"

#define MIB (1024.0 * 1024.0)
#define PHASE_BYTES (128U << 20)
#define IDLE_THREADS 64
#define IDLE_SHARE 65536 /* objects that each thread frees */
#define IDLE_SIZE 64
#define PURGES 5 /* since one may only make ready for the next */

/* The objects are linked through their first words, so that no array of pointers is resident. */
static void phase(const struct heap *from, size_t size)
{
	void *top = NULL;

	for (size_t i = 0; i < PHASE_BYTES / size; i++) {
		void **const object = memset(heap_alloc(from), 0xa5, size);

		*object = top;
		top = object;
	}
	while (top) {
		void **const object = top;

		top = *object;
		heap_free(from, object);
	}
}

/* Each phase has its own size, and frees everything. No allocator is told to release memory. */
void aged_phases(char *const *args)
{
	static const size_t sizes[] = { 64, 96, 128, 256, 512, 1024 };
	struct heap heaps[COUNT(sizes)];
	struct rusage usage;

	(void)args;
	for (size_t n = 0; n < COUNT(sizes); n++) {
		heap_open(&heaps[n], sizes[n]);
		phase(&heaps[n], sizes[n]);
	}
	if (getrusage(RUSAGE_SELF, &usage))
		bench_fail("getrusage: %s", strerror(errno));
	bench_result("peak", (double)usage.ru_maxrss * 1024 / PHASE_BYTES);
}

struct idler {
	pthread_t thread;
	void **objects;
	uint64_t balance;
} APART;

static pthread_barrier_t idle_gate;

static void *free_and_idle(void *arg)
{
	struct idler *const idler = arg;

	drain(&idler->balance, idler->objects, IDLE_SHARE);
	pthread_barrier_wait(&idle_gate); /* all is freed */
	pthread_barrier_wait(&idle_gate); /* the memory is measured */
	return NULL;
}

/* Threads free everything in random order and sleep, while the thread that allocated it purges. */
void aged_idle(char *const *args)
{
	static struct idler idlers[IDLE_THREADS];
	const size_t count = (size_t)IDLE_THREADS * IDLE_SHARE;
	void **const objects = bench_map(count * sizeof(*objects));
	uint64_t seed = 1;
	uint64_t unread = 0;

	(void)args;
	heap_open(&heap, IDLE_SIZE);
	fill(&unread, objects, count);
	shuffle(objects, count, &seed);
	if (pthread_barrier_init(&idle_gate, NULL, IDLE_THREADS + 1))
		bench_fail("cannot make a barrier");
	for (size_t id = 0; id < IDLE_THREADS; id++) {
		idlers[id].objects = objects + id * IDLE_SHARE;
		if (pthread_create(&idlers[id].thread, NULL, free_and_idle, &idlers[id]))
			bench_fail("cannot start a thread");
	}
	pthread_barrier_wait(&idle_gate);
	if (munmap(objects, count * sizeof(*objects)))
		bench_fail("munmap: %s", strerror(errno));
	for (unsigned n = 0; n < PURGES; n++)
		heap_release(&heap);

	const size_t resident = bench_resident();

	pthread_barrier_wait(&idle_gate);
	for (size_t id = 0; id < IDLE_THREADS; id++) {
		pthread_join(idlers[id].thread, NULL);
		unread += idlers[id].balance;
	}
	expect_balanced(unread);
	bench_result("resident", (double)resident / MIB);
}
