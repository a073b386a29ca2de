// SPDX-License-Identifier: MIT
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "fixture.h"

enum {
	MILLION = 1000000
};

static void check_overhead(size_t size, void **objects)
{
	const size_t payload = size * MILLION, before = resident_bytes();
	struct il_cache *cache = plain_cache(size);

	take(cache, size, objects, MILLION);
	cr_assert_leq(resident_since(before), payload + payload / 50, "size %zu takes %zu", size,
		      resident_since(before));
	give(cache, size, objects, MILLION);
	il_cache_shrink(cache);
	cr_assert_leq(resident_since(before), payload / 50, "size %zu keeps %zu", size,
		      resident_since(before));
	cr_assert_eq(il_cache_shrink(cache), 0, "the same bytes were counted twice");
	cr_assert_eq(il_cache_destroy(cache), 0);
}

static void check_reaping(void **objects)
{
	const size_t payload = 72 * (size_t)MILLION, before = resident_bytes();
	struct il_cache *cache = plain_cache(72);
	uint64_t random = test_seed();

	take(cache, 72, objects, MILLION);
	shuffle(objects, MILLION, &random);
	il_cache_free_bulk(cache, MILLION, objects);
	il_cache_reap_all();
	il_cache_reap_all();
	cr_assert_leq(resident_since(before), payload / 50, "two reaps leave %zu",
		      resident_since(before));
	cr_assert_eq(il_cache_destroy(cache), 0);
}

Test(slab, resident_memory_follows_the_payload_up_and_down, WITHOUT_CHECKER)
{
	const size_t sizes[] = { 24, 40, 72, 136, 200, 520 };

	void **objects = new_array(MILLION);

	for (size_t i = 0; i < COUNT_OF(sizes); i++)
		check_overhead(sizes[i], objects);
	check_reaping(objects);
	free(objects);
}

/* Frees all but one object in each 32 pages, and shrinks. The survivors must not notice. */
static void thin_out(size_t size, size_t page)
{
	const size_t gap = 32 * page / size + 1, n = gap * (2 + scaled(16 * MIB) / (gap * size));
	void **objects = new_array(n);
	const size_t before = resident_bytes();
	struct il_cache *cache = plain_cache(size);

	take(cache, size, objects, n);
	for (size_t i = 0; i < n; i++)
		if (i % gap)
			il_cache_free(cache, objects[i]);

	size_t full = resident_since(before), released = il_cache_shrink(cache);

	require(released % page == 0);
	if (!test_under_checker() && size < page) {
		require(resident_since(before) < n * size / 4);
		require(released + MIB > full - resident_since(before));
	}
	cycle(cache, size, n / 2);
	for (size_t i = 0; i < n; i += gap) {
		require(has_stamp(objects[i], size, i));
		il_cache_free(cache, objects[i]);
	}
	require(!il_cache_destroy(cache));
	free(objects);
}

Test(slab, shrink_releases_pages_between_live_objects_at_any_page_size)
{
	const size_t sizes[] = { 200, 1000, 4096, 5000, 70000, 3 * MIB + 1 };

	/* The library may read the page size only once, so each one gets a process. */
	for (size_t page = (size_t)sysconf(_SC_PAGESIZE); page <= 64 * KIB; page *= 4) {
		pid_t child = fork();
		int status;

		cr_assert_geq(child, 0);
		if (!child) {
			pretend_page_size(page);
			for (size_t i = 0; i < COUNT_OF(sizes); i++)
				thin_out(sizes[i], page);
			_exit(0);
		}
		cr_assert_eq(waitpid(child, &status, 0), child);
		cr_assert_eq(status, 0, "with pages of %zu bytes", page);
	}
}

Test(slab, locked_pages_are_released_where_the_kernel_can_and_otherwise_not_counted,
     WITHOUT_CHECKER)
{
	static const char zeros[512];
	const size_t page = (size_t)sysconf(_SC_PAGESIZE);
	void *objects[96];
	size_t released[3];

	for (int locked = 0; locked < 3; locked++) {
		if (locked == 2)
			refuse_locked_pages();

		struct il_cache *cache = plain_cache(sizeof(zeros));

		take(cache, sizeof(zeros), objects, COUNT_OF(objects));
		for (size_t i = 0; locked && i < COUNT_OF(objects); i++)
			if (mlock(objects[i], sizeof(zeros)))
				cr_skip_test("this process may not lock memory");
		il_cache_free_bulk(cache, COUNT_OF(objects) - 1, objects + 1);
		released[locked] = il_cache_shrink(cache);
		for (size_t i = 1; i < COUNT_OF(objects); i++) {
			objects[i] = il_cache_zalloc(cache);
			require(objects[i] && !memcmp(objects[i], zeros, sizeof(zeros)));
		}
		il_cache_free_bulk(cache, COUNT_OF(objects), objects);
		cr_assert_eq(il_cache_destroy(cache), 0);
	}
	cr_assert_geq(released[0] + 2 * page, sizeof(zeros) * COUNT_OF(objects));
	cr_assert_eq(released[1], kernel_releases_locked_pages() ? released[0] : released[2]);
	cr_assert_leq(released[2], page);
}

/* A cache's life on a new thread, with memory running out after so many requests. */
static void *live_on_little(void *arg)
{
	long *budget = arg;
	struct census census = { 0 };
	void *objects[300];
	size_t n = 0;

	fault_after(*budget / 2);

	struct il_cache *cache = IL_CACHE(struct widget, .ctor = widget_ctor, .dtor = widget_dtor,
					  .arg = &census, .limit = *budget % 2 ? 300 : 0);

	require(cache || errno == ENOMEM);
	if (cache) {
		n = il_cache_alloc_bulk(cache, 20, objects);
		require(n == 20 || (!n && errno == ENOMEM));
		while (n < COUNT_OF(objects) && (objects[n] = il_cache_alloc(cache)))
			n++;
		require(n == COUNT_OF(objects) || errno == ENOMEM);
		errno = EDOM;
		while (n)
			il_cache_free(cache, objects[--n]);
		require(errno == EDOM);
		il_cache_shrink(cache);
	}
	if (!fault_clear())
		*budget = -1;
	if (cache)
		cycle_widgets(cache, COUNT_OF(objects));
	fault_after(0);
	require(!il_cache_destroy(cache) && !widgets_in_being(&census));
	fault_clear();
	return NULL;
}

struct debt {
	struct il_cache *cache;
	void *objects[1000];
};

static void *free_with_no_memory(void *arg)
{
	struct debt *debt = arg;

	fault_after(0);
	errno = EDOM;
	give(debt->cache, 64, debt->objects, COUNT_OF(debt->objects));
	require(errno == EDOM);
	return NULL;
}

static void exhaust_address_space(size_t size)
{
	struct il_cache *cache = plain_cache(size);
	const size_t most = 128 * MIB / size;
	void **objects = new_array(most);
	struct rlimit old, tight;
	size_t n = 0;

	require(!getrlimit(RLIMIT_AS, &old));
	tight = (struct rlimit){ address_space_bytes() + 48 * MIB, old.rlim_max };
	require(!setrlimit(RLIMIT_AS, &tight));
	while (n < most && (objects[n] = il_cache_alloc(cache)))
		n++;
	require(n > 1 && n < most && errno == ENOMEM);
	il_cache_free_bulk(cache, n, objects);
	take(cache, size, objects, n / 2);
	give(cache, size, objects, n / 2);
	require(!setrlimit(RLIMIT_AS, &old));
	cr_assert_eq(il_cache_destroy(cache), 0);
	free(objects);
}

Test(slab, lack_of_memory_gives_enomem_and_free_still_works)
{
	static struct debt debt;

	/* In pass-through each object is a request, and the later ones are all alike. */
	for (long step = 0, budget = 0; budget >= 0 && step < (passing_through() ? 16 : 400);) {
		budget = step++;
		join(spawn(live_on_little, &budget));
		cr_assert(step > 2 || budget >= 0, "no failure was injected");
	}

	debt.cache = plain_cache(64);
	take(debt.cache, 64, debt.objects, COUNT_OF(debt.objects));
	join(spawn(free_with_no_memory, &debt));
	cr_assert_eq(il_cache_destroy(debt.cache), 0);

	if (!test_under_checker()) {
		exhaust_address_space(200);
		exhaust_address_space(5 * MIB);
	}
}
