// SPDX-License-Identifier: MIT
#include <pthread.h>
#include <sched.h>
#include <string.h>

#include <inlay/inlay.h>

#include "planted.h"

#define BATCH 150
#define THREADS 3

struct buffer {
	char *bytes;
	int uses;
};

/* These stay to the end, with objects live and cached that hold the only pointer to a block. */
static struct il_cache *buffers;
static struct buffer *survivor;

static int buffer_ctor(void *object, void *unused)
{
	struct buffer *buffer = object;

	(void)unused;
	buffer->uses = 0;
	buffer->bytes = calloc(1, 33);
	return buffer->bytes ? 0 : -ENOMEM;
}

static void buffer_dtor(void *object, void *unused)
{
	struct buffer *buffer = object;

	(void)unused;
	require(buffer->uses >= 0, "state at destruction");
	free(buffer->bytes);
}

struct job {
	struct il_list_node queued;
	struct il_timer retry;
	struct il_list children;
	size_t number;
};

IL_CACHE_DEFINE(jobs, struct job, queued, retry, children);

struct crowd {
	struct jobs *jobs;
	struct il_zone *zone;
	struct il_cache *limited;
	unsigned arrivals;
};

/* Keeps the threads side by side even under Valgrind, and orders nothing. */
static void keep_step(struct crowd *crowd)
{
	const unsigned step = __atomic_fetch_add(&crowd->arrivals, 1, __ATOMIC_RELAXED) / THREADS;

	while (__atomic_load_n(&crowd->arrivals, __ATOMIC_RELAXED) / THREADS == step)
		sched_yield();
}

/* Has a cache of its own, uses classes that others made, takes their cells and reads their counts. */
static void *jostle(void *arg)
{
	struct crowd *const crowd = arg;
	struct il_cache *const own = IL_CACHE(long);
	struct il_cache_info info;

	require(own, "creation");
	for (size_t size = 8; size < 20000; size *= 3) {
		keep_step(crowd);

		char *const bytes = il_zone_alloc(crowd->zone, size);
		long *const mine = il_cache_alloc(own);
		long *const scarce = il_cache_alloc(crowd->limited);
		struct job *const job = jobs_alloc(crowd->jobs);

		require(bytes && mine && scarce && job, "allocation");
		job->number = size;
		jobs_free(crowd->jobs, job);
		memset(bytes, 1, size);
		*mine = *scarce = 1;
		il_cache_free(crowd->limited, scarce);
		il_cache_free(own, mine);
		il_zone_free(crowd->zone, bytes, size);
		keep_step(crowd);
		il_cache_stats(crowd->limited, &info);
		require(info.live <= THREADS, "statistics");
		if (size % 27 == 0)
			il_cache_reap_all();
	}
	require(!il_cache_destroy(own), "destruction");
	return NULL;
}

static void use_crowd(void)
{
	struct il_budget *const budget = il_budget_create("crowd", 1 << 24);
	struct crowd crowd = {
		.jobs = jobs_create(NULL),
		.zone = il_zone_create("crowd", &(struct il_cache_options){ .budget = budget }),
		.limited = IL_CACHE(long, .limit = THREADS),
	};
	pthread_t threads[THREADS];

	require(budget && crowd.jobs && crowd.zone && crowd.limited, "creation");
	for (size_t i = 0; i < THREADS; i++)
		require(!pthread_create(&threads[i], NULL, jostle, &crowd), "a thread");
	for (size_t i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	require(!il_zone_destroy(crowd.zone) && !il_cache_destroy(crowd.limited), "destruction");
	require(!jobs_destroy(crowd.jobs) && !il_budget_destroy(budget), "destruction");
}

/* Frees what another thread allocated, and leaves as much for the next. */
static void *relay(void *batch)
{
	void **objects = batch;

	il_cache_free_bulk(buffers, BATCH, objects);
	require(il_cache_alloc_bulk(buffers, BATCH, objects), "bulk allocation");
	for (size_t i = 0; i < BATCH; i++) {
		struct buffer *buffer = objects[i];

		require(buffer->uses++ >= 0 && !buffer->bytes[32], "constructed state");
	}
	return NULL;
}

static void use_threads(void)
{
	void *batches[THREADS][BATCH] = { { NULL } };
	pthread_t threads[COUNT_OF(batches)];

	for (int round = 0; round < 3; round++) {
		for (size_t i = 0; i < COUNT_OF(threads); i++)
			require(!pthread_create(&threads[i], NULL, relay, batches[i]), "a thread");
		il_cache_reap_all();
		for (size_t i = 0; i < COUNT_OF(threads); i++)
			pthread_join(threads[i], NULL);
	}
	for (size_t i = 0; i < COUNT_OF(batches); i++)
		il_cache_free_bulk(buffers, BATCH, batches[i]);
}

/* Fills objects with the bytes of the poison and the red zone, across the release of pages. */
static void use_size(size_t size, size_t align)
{
	struct il_cache *cache = il_cache_create("odd", size, align, NULL);
	const size_t n = size > 10000 ? 2 : BATCH;
	void *objects[BATCH];

	require(cache, "creation");

	void *anchor = il_cache_zalloc(cache);

	for (int round = 0; round < 3; round++) {
		require(il_cache_alloc_bulk(cache, n, objects), "bulk allocation");
		for (size_t i = 0; i < n; i++)
			memset(objects[i], i % 2 ? 0x6b : 0xcc, size);
		il_cache_free_bulk(cache, n, objects);
		if (!round)
			il_cache_shrink(cache);
	}
	il_cache_free(cache, anchor);
	require(!il_cache_destroy(cache), "destruction");
}

/* Leaves undefined bits, its padding, where MSan keeps the state of a call's second argument. */
struct padded {
	char small;
	int large;
};

static void pass_padding(int first, struct padded second)
{
	require(first == second.small, "an argument");
}

static void soil_arguments(void)
{
	struct padded padded;

	padded.small = 1;
	padded.large = 1;
	pass_padding(1, padded);
}

static int count_call(void *object, void *calls)
{
	require(object && calls, "a callback's arguments");
	++*(int *)calls;
	soil_arguments();
	return 0;
}

static void count_destruction(void *object, void *calls)
{
	count_call(object, calls);
}

static int count_visit(struct il_cache *cache, void *calls)
{
	return count_call(cache, calls);
}

static void use_callbacks(void)
{
	int calls = 0;
	struct il_cache *const cache =
		IL_CACHE(long, .ctor = count_call, .dtor = count_destruction, .arg = &calls);
	void *objects[2];

	require(cache && il_cache_alloc_bulk(cache, 2, objects), "bulk allocation");
	require(objects[0] != objects[1], "two objects");
	il_cache_free_bulk(cache, 2, objects);
	il_cache_for_each(count_visit, &calls);
	require(!il_cache_destroy(cache) && calls > 4, "destruction");
}

/* Decides by what the library has written: to objects, to structs of ours and to a stream. */
static void use_results(void)
{
	struct il_zone *const zone = il_zone_create("results", NULL);
	FILE *const out = tmpfile();
	struct il_zone_info info;

	require(zone && out, "creation");

	char *const text =
		il_move(il_zone_realloc(zone, il_zone_zalloc(zone, 40), 4000), NULL, NULL);

	require(text && !text[39] && il_usable_size(text) >= 4000, "the zeroed bytes");
	il_zone_stats(zone, &info);
	require(info.live == 1 && !info.limit_failures, "statistics");
	require(!il_cache_print_slabinfo(out) && !il_cache_print_prometheus(out) &&
			!il_cache_print_live(buffers, out) && !il_cache_print_profile(out) &&
			!fclose(out),
		"the reports");
	il_free(text);
	require(!il_zone_destroy(zone), "destruction");
}

static void relink_job(void *from, void *to, void *moves)
{
	struct job *const old = from, *const job = to;

	require(!il_list_linked(&job->queued) && !il_timer_pending(&job->retry), "the copy");
	il_list_replace(&old->queued, &job->queued);
	il_timer_replace(&old->retry, &job->retry);
	++*(int *)moves;
}

static void free_idle_job(void *object, void *unused)
{
	(void)unused;
	require(((struct job *)object)->number % 50 == 1, "what the audit found");
	il_free(object);
}

/* Of each 50 jobs, one is queued and one is left for the audit. The others leave slabs sparse. */
static void place_jobs(struct job **all, size_t n, struct il_list *queue,
		       struct il_timer_wheel *wheel)
{
	for (size_t i = 0; i < n; i++) {
		struct job *const job = all[i];

		require(job && !il_list_linked(&job->queued) && il_list_empty(&job->children),
			"a new object's links");
		job->number = i;
		if (i % 50 == 0) {
			il_list_add(&job->queued, queue);
			il_timer_arm(&job->retry, wheel, 1 + i);
		} else if (i % 50 != 1) {
			il_free(job);
		}
	}
}

/* Takes a job from a linked cache, a typed one and a linked zone in turn, and initialises no link. */
static void use_links(void)
{
	static struct il_timer_wheel wheel;
	const struct il_cache_options linked = { .links = IL_LINKS(struct job, queued, retry,
								   children) };
	struct il_cache *const cache = il_cache_create("linked", sizeof(struct job), 0, &linked);
	struct jobs *const typed = jobs_create(NULL);
	struct il_zone *const zone = il_zone_create("linked", &linked);
	struct il_list queue = IL_LIST_INIT;
	struct job *all[1200], *job, *next;
	int moves = 0;

	require(cache && typed && zone, "creation");
	for (size_t i = 0; i < COUNT_OF(all); i += 3) {
		all[i] = il_cache_alloc(cache);
		all[i + 1] = jobs_alloc(typed);
		all[i + 2] = il_zone_alloc(zone, sizeof(*job) + i % 40);
	}
	place_jobs(all, COUNT_OF(all), &queue, &wheel);
	require(il_cache_audit(cache, free_idle_job, NULL) == 8 &&
			il_cache_audit(jobs_cache(typed), free_idle_job, NULL) == 8 &&
			il_zone_audit(zone, free_idle_job, NULL) == 8,
		"the audits");
	il_cache_shrink(cache);
	jobs_shrink(typed);
	il_zone_shrink(zone);
	il_list_for_each_entry_safe(job, next, &queue, queued)
		il_move(job, relink_job, &moves);
	require(moves, "a move");

	while ((job = il_list_pop_entry(&queue, struct job, queued))) {
		require(il_timer_expires(&job->retry) == 1 + job->number &&
				il_timer_cancel(&job->retry),
			"a moved timer");
		if (job->number % 3 == 0)
			il_cache_free(cache, job);
		else if (job->number % 3 == 1)
			jobs_free(typed, job);
		else
			il_zone_free(zone, job, sizeof(*job) + (job->number - 2) % 40);
	}
	require(!il_cache_destroy(cache) && !jobs_destroy(typed) && !il_zone_destroy(zone),
		"destruction");
}

static struct il_bug last_bug;

static void keep_bug(const struct il_bug *bug)
{
	last_bug = *bug;
}

/* A handler may read all of a report. */
static void use_bug_handler(void)
{
	const il_bug_handler usual = il_bug_set_handler(keep_bug);

	require(!il_cache_zalloc(buffers), "refusal to undo a constructor");
	require(last_bug.what && last_bug.object == buffers, "the report");
	il_bug_set_handler(usual);
}

static void use_arena_and_pool(void)
{
	int calls = 0;
	struct il_arena arena;
	struct il_pool *const pool = il_pool_create(
		sizeof(int), 0,
		&(struct il_pool_options){ .dtor = count_destruction, .arg = &calls });
	il_handle handles[2000];

	require(pool && !il_arena_init(&arena, NULL), "creation");

	const struct il_arena_mark start = il_arena_get_mark(&arena);

	for (int i = 0; i < (int)COUNT_OF(handles); i++) {
		int *const scratch = il_arena_alloc(&arena, sizeof(int), 0);
		int *const kept = il_pool_add(pool, &handles[i]);

		require(scratch && kept, "allocation");
		*kept = *scratch = i;
		if (i % 700 == 0)
			il_arena_rewind(&arena, start);
	}
	for (int i = 0; i < (int)COUNT_OF(handles); i++) {
		require(*(int *)il_pool_get(pool, handles[i]) == i, "an object");
		il_pool_remove(pool, handles[i]);
	}
	require(calls == COUNT_OF(handles), "destructors");
	il_pool_destroy(pool);
	il_arena_destroy(&arena);
}

void correct_program(void)
{
	static const size_t sizes[] = { 1, 3, 7, 13, 100, 4097, (1 << 20) + 1 };

	for (size_t i = 0; i < COUNT_OF(sizes); i++)
		use_size(sizes[i], 0);
	use_size(24, 4096);

	buffers = IL_CACHE(struct buffer, .ctor = buffer_ctor, .dtor = buffer_dtor);
	require(buffers, "creation");
	use_threads();
	use_crowd();
	use_callbacks();
	use_links();
	use_arena_and_pool();
	survivor = il_cache_alloc(buffers);
	require(survivor, "allocation");
	use_results();
	use_bug_handler();
}
