// SPDX-License-Identifier: MIT
/* Usage: report slabinfo|prometheus. Prints a report whose names try to break it. */
#include <string.h>

#include <inlay/budget.h>
#include <inlay/slab.h>
#include <inlay/zone.h>

#define TIMES_5(text) text text text text text
#define X_125 TIMES_5(TIMES_5(TIMES_5("x")))

/* parse.py knows what should become of each. */
static const char *const names[] = {
	"struct conn",
	"struct conn",
	"",
	"# HELP x",
	"a\"} 1\nforged{b=\"",
	"back\\n\\",
	"\t\r\033[2J\177",
	"%s%n",
	"caf\xc3\xa9",
	"\xff\xc0\x80\xed\xa0\x80\xe2\x80\xa8\xe2\x82",
	"a_name_far_wider_than_its_column",
	X_125 "128",
	X_125 "_129",
	X_125 "_too",
	TIMES_5(TIMES_5("\xe2\x82\xac")),
	TIMES_5(TIMES_5("\\\t")),
};

/*
 * Cache i has size 64 (i + 1), i + 1 live objects, one cached, and i refusals at a limit. It is the
 * only member of a budget of i MiB with the same name.
 */
static bool populate(size_t i)
{
	const struct il_cache_options options = {
		.limit = i + 2,
		.flags = IL_CACHE_POISON,
		.budget = il_budget_create(names[i], i << 20),
	};
	struct il_cache *cache = il_cache_create(names[i], 64 * (i + 1), 0, &options);
	void *objects[sizeof(names) / sizeof(*names) + 1];

	if (!options.budget || !cache || !il_cache_alloc_bulk(cache, i + 2, objects))
		return false;
	for (size_t refusals = 0; refusals < i; refusals++) {
		if (il_cache_alloc(cache))
			return false;
	}
	il_cache_free(cache, objects[0]);
	il_cache_set_limit(cache, 100 + i);
	il_cache_fail_every(cache, 1);
	return !il_cache_alloc(cache);
}

/* One more budget refuses a zone's first object, which leaves the zone an empty class. */
static bool exhaust_budget(void)
{
	const struct il_cache_options options = { .budget = il_budget_create("tiny", 1) };
	struct il_zone *zone = il_zone_create("a \"zone\"", &options);

	return options.budget && zone && !il_zone_alloc(zone, 300);
}

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++) {
		if (!populate(i))
			return 1;
	}
	if (!exhaust_budget())
		return 1;
	return -(strcmp(argv[1], "slabinfo") ? il_cache_print_prometheus(stdout) :
					       il_cache_print_slabinfo(stdout));
}
