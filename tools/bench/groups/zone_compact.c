/* SPDX-License-Identifier: MIT */
/* A tenth of two million objects survive, on a list and in a table. Then inlay moves them. */
#include <inlay/htable.h>
#include <inlay/list.h>

#include "objects.h"
#include "zone.h"

#define PEAK 2000000U
#define LEFT 200000U
#define STEPS 10 /* samples of resident memory in each of the three phases */
#define PURGES 5 /* since one may only make ready for the next */
#define WALKS 3

struct item {
	struct il_list_node in_list;
	struct il_htable_node in_table;
	uint64_t key;
	uint64_t payload[3];
};

static struct il_list list;
static struct il_htable table;
static size_t bucket_bytes;

static size_t samples[1 + 3 * STEPS];
static size_t sampled;

static void sample(void)
{
	samples[sampled++] = bench_resident();
}

/* The buckets come from the contender too. */
static void *buckets_alloc(void *arg, size_t size, size_t align)
{
	(void)arg;
	(void)align;
	bucket_bytes += size;
	return any_alloc(size);
}

static void buckets_free(void *arg, void *buckets, size_t size)
{
	(void)arg;
	bucket_bytes -= size;
	any_free_sized(buckets, size);
}

static void add_all(void **items, uint64_t *seed)
{
	for (size_t n = 0; n < PEAK;) {
		struct item *const item = any_alloc(sizeof(*item));

		if (!item)
			bench_fail("out of memory");
		*item = (struct item){ .key = bench_random(seed) };
		il_list_add_tail(&item->in_list, &list);
		il_htable_add(&item->in_table, &table, item->key);
		items[n] = item;
		if (++n % (PEAK / STEPS) == 0)
			sample();
	}
}

/* Leaves the survivors at the start of @items. */
static void expire(void **items, uint64_t *seed)
{
	for (uint32_t n = PEAK; n > LEFT;) {
		void **const victim = &items[bench_random_below(seed, n)];
		struct item *const item = *victim;

		*victim = items[--n];
		il_list_del(&item->in_list);
		il_htable_del(&item->in_table, &table);
		any_free_sized(item, sizeof(*item));
		if ((PEAK - n) % ((PEAK - LEFT) / STEPS) == 0)
			sample();
	}
}

/* Reports the mean of a few walks, and returns the sum of the keys. */
TIMED static uint64_t walk(const char *metric)
{
	const uint64_t start = bench_now_ns();
	const struct item *item;
	uint64_t sum = 0;

	for (unsigned n = 0; n < WALKS; n++) {
		il_list_for_each_entry(item, &list, in_list)
			sum += item->key;
		bench_barrier();
	}
	bench_result(metric, (double)(bench_now_ns() - start) / WALKS / LEFT);
	return sum;
}

#ifdef HEAP_IS_INLAY
static void relink(void *from, void *to, void *arg)
{
	struct item *const old = from;
	struct item *const item = to;

	(void)arg;
	il_list_node_init(&item->in_list);
	il_htable_node_init(&item->in_table);
	il_list_replace(&old->in_list, &item->in_list);
	il_htable_replace(&old->in_table, &item->in_table, &table);
}

/* Returns the nanoseconds of the pass and the shrink, without those of the samples. */
static uint64_t give_back(void)
{
	uint64_t start = bench_now_ns();
	struct item *item;
	struct item *next;
	size_t n = 0;

	il_list_for_each_entry_safe(item, next, &list, in_list) {
		il_move(item, relink, NULL);
		if (++n % (LEFT / STEPS) == 0 && n < LEFT) {
			const uint64_t paused = bench_now_ns();

			sample();
			start += bench_now_ns() - paused;
		}
	}
	il_zone_shrink(zone);

	const uint64_t ns = bench_now_ns() - start;

	sample();
	return ns;
}
#else
/* Returns the nanoseconds of the first purge. */
static uint64_t give_back(void)
{
	const uint64_t start = bench_now_ns();

	heap_release(&heap);

	const uint64_t ns = bench_now_ns() - start;

	for (unsigned n = 0; n < STEPS; n++) {
		if (n && n < PURGES)
			heap_release(&heap);
		sample();
	}
	return ns;
}
#endif

void zone_compact(const char *order)
{
	static const struct il_allocator buckets = { .alloc = buckets_alloc, .free = buckets_free };
	const struct il_htable_options options = { .allocator = &buckets };
	const bool shuffled = strcmp(order, "shuffled") == 0;
	void **const items = bench_map(PEAK * sizeof(*items));
	uint64_t seed = 1;
	char metric[32];

	if (!shuffled && strcmp(order, "ordered") != 0)
		bench_fail("'%s' is not shuffled or ordered", order);
	il_list_init(&list);
	if (il_htable_init(&table, &options))
		bench_fail("cannot make a table");
	sample();
	add_all(items, &seed);
	expire(items, &seed);
	if (shuffled) {
		shuffle(items, LEFT, &seed);
		for (size_t n = 0; n < LEFT; n++)
			il_list_move_tail(&((struct item *)items[n])->in_list, &list);
	}

	const uint64_t sum = walk("before");

	bench_result("time", (double)give_back() / 1e6);
	if (walk("after") != sum || il_htable_count(&table) != LEFT || il_htable_check(&table))
		bench_fail("the list or the table has changed");

	const size_t live = LEFT * sizeof(struct item) + bucket_bytes;
	const double resident = (double)(samples[sampled - 1] - samples[0]);

	bench_result("live", (double)live / MIB);
	bench_result("over-live", resident / (double)live);
	bench_result("over-objects", resident / (double)(live - bucket_bytes));
	for (size_t n = 0; n < sampled; n++) {
		snprintf(metric, sizeof(metric), "sample-%zu", n);
		bench_result(metric, (double)(samples[n] - samples[0]) / MIB);
	}
}
