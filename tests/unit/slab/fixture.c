// SPDX-License-Identifier: MIT
#include "fixture.h"

#include <criterion/hooks.h>
#include <criterion/internal/ordered-set.h>

SUITE(slab);

static bool is_spoiled(const char *description)
{
	return description && ((test_under_checker() && !strcmp(description, NO_CHECKER_TEXT)) ||
			       (passing_through() && !strcmp(description, SLABS_TEXT)));
}

ReportHook(PRE_ALL)(struct criterion_test_set *all)
{
	FOREACH_SET(struct criterion_suite_set *suite, all->suites) {
		FOREACH_SET(struct criterion_test *test, suite->tests)
			test->data->disabled |= is_spoiled(test->data->description);
	}
}

size_t scaled(size_t native)
{
	if (test_under_valgrind())
		return native / 40 + 1;
	return test_under_checker() ? native / 8 + 1 : native;
}

bool passing_through(void)
{
	const char *mode = getenv("INLAY_CHECKER");

	return test_under_checker() && !(mode && !strcmp(mode, "annotate"));
}

struct il_cache *plain_cache(size_t size)
{
	struct il_cache *cache = il_cache_create("plain", size, 0, NULL);

	require(cache);
	return cache;
}

struct il_cache *limited_cache(size_t size, size_t limit)
{
	struct il_cache *cache =
		il_cache_create("limited", size, 0, &(struct il_cache_options){ .limit = limit });

	require(cache);
	return cache;
}

struct il_cache_info stats_of(struct il_cache *cache)
{
	struct il_cache_info info;

	memset(&info, 0xff, sizeof(info));
	il_cache_stats(cache, &info);
	return info;
}

size_t room_in(struct il_cache *cache, size_t most)
{
	void **objects = new_array(most);
	size_t n = 0;

	while (n < most && (objects[n] = il_cache_alloc(cache)))
		n++;
	require(n == most || errno == ENOSPC);
	il_cache_free_bulk(cache, n, objects);
	free(objects);
	return n;
}

void **new_array(size_t n)
{
	void **objects = malloc(n * sizeof(*objects));

	require(objects);
	/* Not zeros, which the compiler would leave to calloc() and so not make resident. */
	memset(objects, 0xff, n * sizeof(*objects));
	return objects;
}

void shuffle(void **objects, size_t n, uint64_t *random)
{
	for (; n > 1; n--) {
		size_t pick = test_below(random, n);
		void *last = objects[n - 1];

		objects[n - 1] = objects[pick];
		objects[pick] = last;
	}
}

static unsigned char stamp_byte(const void *object, size_t offset, uint64_t tag)
{
	return (unsigned char)((((uintptr_t)object ^ tag) * 0x9e3779b97f4a7c15U) >>
			       (56 - offset % 8 * 8));
}

/* Every byte near either end, and a few in each page between. */
static size_t next_stamped(size_t offset, size_t size)
{
	return offset < 16 || size - offset <= 16 ? offset + 1 :
	       size - offset > 1024		  ? offset + 1001 :
						    size - 16;
}

void stamp(void *object, size_t size, uint64_t tag)
{
	for (size_t i = 0; i < size; i = next_stamped(i, size))
		((unsigned char *)object)[i] = stamp_byte(object, i, tag);
}

bool has_stamp(const void *object, size_t size, uint64_t tag)
{
	for (size_t i = 0; i < size; i = next_stamped(i, size))
		if (((const unsigned char *)object)[i] != stamp_byte(object, i, tag))
			return false;
	return true;
}

void take(struct il_cache *cache, size_t size, void **objects, size_t n)
{
	for (size_t i = 0; i < n; i++) {
		objects[i] = il_cache_alloc(cache);
		require(objects[i]);
		stamp(objects[i], size, i);
	}
}

void give(struct il_cache *cache, size_t size, void **objects, size_t n)
{
	for (size_t i = 0; i < n; i++) {
		require(has_stamp(objects[i], size, i));
		il_cache_free(cache, objects[i]);
	}
}

void cycle(struct il_cache *cache, size_t size, size_t n)
{
	void **objects = new_array(n);

	take(cache, size, objects, n);
	give(cache, size, objects, n);
	free(objects);
}

long widgets_in_being(struct census *census)
{
	return census->built - census->destroyed;
}

int widget_ctor(void *object, void *arg)
{
	struct widget *widget = object;
	struct census *census = arg;

	if (census->fail_from && widgets_in_being(census) >= census->fail_from)
		return -EIO;
	widget->self = widget;
	census->built++;
	return 0;
}

void widget_dtor(void *object, void *arg)
{
	struct widget *widget = object;
	struct census *census = arg;

	require(widget->self == widget);
	widget->self = NULL;
	census->destroyed++;
	errno = EBADF; /* as a destructor that calls close() might */
}

struct il_cache *widget_cache(struct census *census, size_t limit)
{
	struct il_cache *cache = IL_CACHE(struct widget, .limit = limit, .ctor = widget_ctor,
					  .dtor = widget_dtor, .arg = census);

	require(cache);
	return cache;
}

void cycle_widgets(struct il_cache *cache, size_t n)
{
	void **objects = new_array(n);

	for (size_t i = 0; i < n; i++) {
		struct widget *widget = objects[i] = il_cache_alloc(cache);

		require(widget && widget->self == widget);
		stamp(widget->payload, sizeof(widget->payload), i);
	}
	for (size_t i = 0; i < n; i++) {
		struct widget *widget = objects[i];

		require(has_stamp(widget->payload, sizeof(widget->payload), i));
		il_cache_free(cache, widget);
	}
	free(objects);
}

void take_lot(void *arg)
{
	const struct lot *lot = arg;

	take(lot->cache, 8, lot->objects, lot->n);
}

void give_lot(void *arg)
{
	const struct lot *lot = arg;

	give(lot->cache, 8, lot->objects, lot->n);
}

void cycle_lot(void *arg)
{
	const struct lot *lot = arg;

	cycle(lot->cache, 8, lot->n);
}

void cycle_widget_lot(void *arg)
{
	const struct lot *lot = arg;

	cycle_widgets(lot->cache, lot->n);
}

pthread_t spawn(void *(*body)(void *arg), void *arg)
{
	pthread_attr_t attr;
	pthread_t thread;

	/* The checkers take time in proportion to the stack. */
	require(!pthread_attr_init(&attr) && !pthread_attr_setstacksize(&attr, 256 * KIB));
	require(!pthread_create(&thread, &attr, body, arg));
	pthread_attr_destroy(&attr);
	return thread;
}

void join(pthread_t thread)
{
	require(!pthread_join(thread, NULL));
}

static void *worker_body(void *arg)
{
	struct worker *worker = arg;

	for (;;) {
		pthread_barrier_wait(&worker->turn);
		if (!worker->job)
			return NULL;
		worker->job(worker->arg);
		pthread_barrier_wait(&worker->turn);
	}
}

void worker_start(struct worker *worker)
{
	require(!pthread_barrier_init(&worker->turn, NULL, 2));
	worker->thread = spawn(worker_body, worker);
}

void worker_run(struct worker *worker, void (*job)(void *arg), void *arg)
{
	worker->job = job;
	worker->arg = arg;
	pthread_barrier_wait(&worker->turn);
	pthread_barrier_wait(&worker->turn);
}

void worker_stop(struct worker *worker)
{
	worker->job = NULL;
	pthread_barrier_wait(&worker->turn);
	join(worker->thread);
	pthread_barrier_destroy(&worker->turn);
}
