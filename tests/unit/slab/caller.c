// SPDX-License-Identifier: MIT
/* A report says where the program called the library, however deep below that the bug is found. */
#define IL_CACHE_NO_INLINE
#include <inlay/inlay.h>

#include "fixture.h"

/* The calls under test are made from this section, whose bounds the linker supplies. */
#define IN_PROGRAM __attribute__((__noinline__, __section__("program_text")))
extern const char program_start[] __asm__("__start_program_text");
extern const char program_end[] __asm__("__stop_program_text");

#define expect_blame(call)                                                           \
	do {                                                                         \
		test_catch_bugs();                                                   \
		call;                                                                \
		require(test_bug_count() == 1 && blames_the_program(), "%s", #call); \
	} while (0)

static bool blames_the_program(void)
{
	const uintptr_t caller = (uintptr_t)test_last_bug().caller;

	return caller > (uintptr_t)program_start && caller < (uintptr_t)program_end;
}

IN_PROGRAM static void misuse_at_once(struct il_cache *cache, struct il_zone *zone)
{
	char *const object = il_cache_alloc(cache), *const block = il_zone_alloc(zone, 100);

	expect_blame(il_free(object + 8));
	expect_blame(require(!il_usable_size(object + 8)));
	expect_blame(il_move(object + 8, NULL, NULL));
	expect_blame(require(!il_zone_realloc(zone, object, 1)));
	expect_blame(il_zone_free(zone, block, 5000));
	il_zone_free(zone, block, 100);
	expect_blame(il_zone_free(zone, block, 100));
	il_cache_free(cache, object);
	expect_blame(il_cache_free(cache, object));
	expect_blame(il_cache_free_miss_(cache, object, il_cache_own_table_()));
	expect_blame(il_cache_free_bulk(cache, 1, (void *[]){ object }));
	expect_blame(il_free(object));
}

Test(slab, a_report_names_the_programs_call, WITH_SLABS)
{
	const unsigned flags[] = { 0, IL_CACHE_CHECK_FREE, IL_CACHE_DEBUG };

	for (size_t i = 0; i < COUNT_OF(flags); i++) {
		const struct il_cache_options options = { .flags = flags[i] };
		struct il_cache *cache = il_cache_create("cache", 64, 0, &options);
		struct il_zone *zone = il_zone_create("zone", &options);

		misuse_at_once(cache, zone);
		cr_assert(!il_cache_destroy(cache) && !il_zone_destroy(zone));
	}
}

struct entry {
	struct il_list_node link;
};

IN_PROGRAM static void misuse_links(struct il_zone *zone)
{
	struct entry *const entry = il_zone_alloc(zone, sizeof(*entry));
	struct il_list list = IL_LIST_INIT;

	il_list_add(&entry->link, &list);
	expect_blame(il_free(entry));
	expect_blame(require(!il_zone_realloc(zone, entry, 100)));
	expect_blame(il_free(il_move(entry, NULL, NULL)));
	il_list_del(&entry->link);
	il_free(entry);
}

Test(slab, a_report_of_a_link_names_the_programs_call)
{
	const struct il_cache_options options = { .flags = IL_CACHE_DEBUG,
						  .links = IL_LINKS(struct entry, link) };
	struct il_zone *zone = il_zone_create("zone", &options);

	misuse_links(zone);
	cr_assert_eq(il_zone_destroy(zone), 0);
}

/* Leaves one object in the magazine twice, for a later call to find. */
static void plant_in(struct il_cache *cache)
{
	void *objects[2];

	require(il_cache_alloc_bulk(cache, 2, objects));
	il_cache_free_bulk(cache, 3, (void *[]){ objects[0], objects[1], objects[0] });
}

static void plant_in_zone(struct il_zone *zone)
{
	void *const a = il_zone_alloc(zone, 64), *const b = il_zone_alloc(zone, 64);

	il_zone_free(zone, a, 64);
	il_zone_free(zone, b, 64);
	il_zone_free(zone, a, 64);
}

static void use_another_cache(void *object, void *cache)
{
	(void)object;
	il_cache_free_bulk(cache, 1, (void *[]){ il_cache_alloc(cache) });
}

IN_PROGRAM static void misuse_and_find_later(void)
{
	struct il_budget *budget = il_budget_create("budget", 0);
	struct il_cache *other = plain_cache(8);
	struct il_cache *cache = IL_CACHE(long, .dtor = use_another_cache, .arg = other);
	struct il_zone *zone =
		il_zone_create("zone", &(struct il_cache_options){ .budget = budget });

	plant_in(cache);
	expect_blame(il_cache_shrink(cache));
	plant_in(cache);
	expect_blame(il_cache_reap_all(); il_cache_reap_all());
	plant_in(cache);
	expect_blame(require(!il_cache_destroy(cache)));
	plant_in_zone(zone);
	expect_blame(il_zone_shrink(zone));
	plant_in_zone(zone);
	expect_blame(il_budget_set(budget, 1));
	il_budget_set(budget, 0);
	plant_in_zone(zone);
	expect_blame(require(!il_zone_destroy(zone)));
	require(!il_cache_destroy(other) && !il_budget_destroy(budget));
}

Test(slab, a_late_report_names_the_call_that_noticed, WITHOUT_CHECKER)
{
	misuse_and_find_later();
}
