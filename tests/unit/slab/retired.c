// SPDX-License-Identifier: MIT
/* A cache with links takes a node that an _rcu call removed for an unlinked one. */
#include <inlay/inlay.h>

#include "fixture.h"

struct route {
	struct il_list_node all;
	struct il_hlist_node bucket;
};

IL_CACHE_DEFINE(routes, struct route, all, bucket);

static void free_by(int way, struct routes *routes, struct route *route)
{
	if (way == 0)
		routes_free(routes, route);
	else if (way == 1)
		il_cache_free(routes_cache(routes), route);
	else if (way == 2)
		il_free(route);
	else
		routes_free_bulk(routes, 1, &route);
}

static void expect_refusal(int way, struct routes *routes, struct route *route, const char *member)
{
	free_by(way, routes, route);
	require(test_bug_count() == 1 && strstr(test_last_bug().detail, member));
	test_catch_bugs();
}

Test(slab, a_retired_object_is_freed_by_every_call_with_no_report_and_no_lock)
{
	static const unsigned modes[] = { 0, IL_CACHE_CHECK_FREE, IL_CACHE_DEBUG };

	test_catch_bugs();
	for (size_t mode = 0; mode < COUNT_OF(modes); mode++) {
		struct routes *routes =
			routes_create(&(struct il_cache_options){ .flags = modes[mode] });
		struct il_hlist bucket = IL_HLIST_INIT;
		struct il_list all = IL_LIST_INIT;
		struct route other = { IL_LIST_NODE_INIT, IL_HLIST_NODE_INIT };

		il_hlist_add_rcu(&other.bucket, &bucket);
		routes_free(routes, routes_alloc(routes));
		for (int way = 0; way < 4; way++) {
			struct route *route = way % 2 ? routes_alloc(routes) :
							il_cache_alloc(routes_cache(routes));

			require(!route->all.next && !route->all.prev && !route->bucket.next &&
				!route->bucket.pprev);
			il_list_add_rcu(&route->all, &all);
			il_hlist_add_rcu(&route->bucket, &bucket);
			expect_refusal(way, routes, route, "\"all\" is still linked");
			il_list_del_rcu(&route->all);
			expect_refusal(way, routes, route, "bytes\n  member \"bucket\"");
			il_hlist_del_rcu(&route->bucket);

			const long locks = ledger().locks;

			free_by(way, routes, route);
			if (!test_under_checker() && modes[mode] != IL_CACHE_DEBUG)
				cr_assert_eq(ledger().locks, locks, "mode %zu, way %d", mode, way);
			cr_assert(!test_bug_count() && !stats_of(routes_cache(routes)).live);
		}
		cr_assert_eq(routes_destroy(routes), 0);
	}
}
