// SPDX-License-Identifier: MIT
/* The audit: live objects that are in no container. */
#include <inlay/inlay.h>

#include "racer.h"

struct job {
	size_t number;
	struct il_list_node queued;
	struct il_timer retry;
	struct il_list children;
};

IL_CACHE_DEFINE(jobs, struct job, queued, retry, children);

static struct il_list queue;
static struct il_timer_wheel wheel;

/* Of each four, one is queued, one has a timer, one is freed, and one is lost. */
static void place(struct job *job, size_t number)
{
	job->number = number;
	if (number % 4 == 0)
		il_list_add(&job->queued, &queue);
	else if (number % 4 == 1)
		il_timer_arm(&job->retry, &wheel, 1);
	else if (number % 4 == 2)
		il_free(job);
}

static void free_lost(void *object, void *count)
{
	require(((struct job *)object)->number % 4 == 3);
	++*(ptrdiff_t *)count;
	il_free(object);
}

static void free_placed(void)
{
	struct job *job;

	while ((job = il_list_pop_entry(&queue, struct job, queued)))
		il_free(job);
	il_timer_wheel_advance(&wheel, il_timer_wheel_now(&wheel) + 1);
	while ((job = il_container_of_or_null(il_timer_wheel_pop(&wheel), struct job, retry)))
		il_free(job);
}

static void place_all(void *arg)
{
	const struct lot *const lot = arg;

	for (size_t i = 0; i < lot->n; i++)
		place(lot->objects[i], i);
}

Test(slab, an_audit_finds_just_the_objects_that_are_in_no_container)
{
	const unsigned modes[] = { 0, IL_CACHE_CHECK_FREE, IL_CACHE_DEBUG };
	const size_t n = 4 * scaled(2000);
	struct worker worker;

	worker_start(&worker);
	for (size_t round = 0; round < 3 * COUNT_OF(modes); round++) {
		struct jobs *jobs =
			jobs_create(&(struct il_cache_options){ .flags = modes[round / 3] });
		struct lot lot = { jobs_cache(jobs), n, new_array(n) };
		ptrdiff_t visited = 0;

		/* The freed ones end up in another thread's magazine, the depot and the slabs. */
		cr_assert_eq(il_cache_audit(lot.cache, NULL, NULL), 0);
		cr_assert_eq(il_cache_sample(lot.cache, round % 3 ? 7 : 0, IL_SAMPLE_GUARD), 0);
		cr_assert(il_cache_alloc_bulk(lot.cache, n, lot.objects));
		if (round % 3 == 2)
			cr_assert_eq(il_cache_sample(lot.cache, 0, 0), 0);
		worker_run(&worker, place_all, &lot);

		cr_assert_eq(il_cache_audit(lot.cache, NULL, NULL), (ptrdiff_t)n / 4);
		cr_assert_eq(il_cache_audit(lot.cache, free_lost, &visited), (ptrdiff_t)n / 4);
		cr_assert(visited == (ptrdiff_t)n / 4 && !il_cache_audit(lot.cache, NULL, NULL));
		free_placed();
		cr_assert_eq(jobs_destroy(jobs), 0);
		free(lot.objects);
	}
	worker_stop(&worker);
}

Test(slab, an_audit_covers_each_class_of_a_zone_and_needs_a_node)
{
	const struct il_cache_options nodes = { .links = IL_LINKS(struct job, queued, retry,
								  children) };
	const struct il_cache_options heads = { .links = IL_LINKS(struct job, children) };
	struct il_zone *zone = il_zone_create("jobs", &nodes),
		       *bare = il_zone_create("bare", &heads);
	struct il_cache *plain = plain_cache(8);
	struct il_list_node child = IL_LIST_NODE_INIT;
	ptrdiff_t visited = 0;

	cr_assert_eq(il_cache_audit(plain, NULL, NULL), -EINVAL);
	cr_assert_eq(il_zone_audit(bare, NULL, NULL), -EINVAL);
	for (size_t i = 0; i < 40; i++)
		place(il_zone_alloc(zone, sizeof(struct job) + i * i * i * 20), i);

	/* To have children is not to be in a container. */
	struct job *const parent = il_zone_alloc(zone, sizeof(*parent));

	il_list_add(&child, &parent->children);
	cr_assert_eq(il_zone_audit(zone, NULL, NULL), 11);
	il_list_del(&child);
	il_free(parent);

	fault_after(0);

	const ptrdiff_t refused = il_zone_audit(zone, NULL, NULL);

	cr_assert(fault_clear() && refused == -ENOMEM);
	cr_assert(il_zone_audit(zone, free_lost, &visited) == 10 && visited == 10);
	free_placed();
	cr_assert(!il_zone_destroy(zone) && !il_zone_destroy(bare) && !il_cache_destroy(plain));
}

#ifdef IL_PARK_POINTS
static void pause_in_destructor(void *object, void *arg)
{
	(void)object, (void)arg;
	racer_pass("destructor");
}

static void shrink(void *jobs)
{
	jobs_shrink(jobs);
}

static void expect_no_leak(void *jobs)
{
	require(il_cache_audit(jobs_cache(jobs), NULL, NULL) == 0);
}

Test(slab, an_audit_waits_for_cells_on_their_way_to_the_slabs, WITHOUT_CHECKER)
{
	struct jobs *jobs = jobs_create(&(struct il_cache_options){ .dtor = pause_in_destructor });
	struct racer shrinker, auditor;

	jobs_free(jobs, jobs_alloc(jobs));
	expect_stop(racer_start(&shrinker, shrink, jobs, "destructor"), "destructor");
	cr_assert_eq(il_cache_audit(jobs_cache(jobs), NULL, NULL), -EBUSY);
	expect_stop(racer_start(&auditor, expect_no_leak, jobs, "audit-waits"), "audit-waits");
	racer_finish(&shrinker);
	racer_finish(&auditor);
	cr_assert_eq(jobs_destroy(jobs), 0);
}
#endif
