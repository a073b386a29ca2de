// SPDX-License-Identifier: MIT
/* The typed containers compile cleanly, and refuse another key, struct or container. */
#include <inlay/typed.h>

struct point {
	int x, y;
};

struct user {
	long id;
	char name[16];
	double score;
	struct point home;
	struct il_list_node lru;
	struct il_rb_node by_id, by_home;
	struct il_htable_node by_name;
	struct il_heap_node rank;
	struct il_index_list_node slot;
};

struct group {
	struct il_list_node lru;
};

static int point_cmp(struct point a, struct point b)
{
	return a.x != b.x ? a.x - b.x : a.y - b.y;
}

static unsigned char initial(const struct user *user)
{
	return (unsigned char)user->name[0];
}

IL_LIST_DEFINE(recent, struct user, lru);
IL_RBTREE_DEFINE(ids, struct user, by_id, id);
IL_RBTREE_DEFINE(homes, struct user, by_home, home, point_cmp);
IL_HTABLE_DEFINE(names, struct user, by_name, name);
IL_HEAP_DEFINE(ranks, struct user, rank, IL_KEY_FROM(initial));
IL_INDEX_LIST_DEFINE(slots, struct user, slot);

#if FAIL == 1 /* error: wrong-member, warning: wrong-pointer; a node of another container */
IL_LIST_DEFINE(wrong, struct user, by_id);
#elif FAIL == 2 /* error: needs-callback; only integers and strings have an order */
IL_HEAP_DEFINE(wrong, struct user, rank, score);
#elif FAIL == 3 /* error: requirement; a comparison without its hash */
IL_HTABLE_DEFINE(wrong, struct user, by_name, home, point_cmp);
#endif

int use(struct recent *recent, struct ids *ids, const struct homes *homes, struct names *names,
	struct ranks *ranks, struct slots *slots, struct group *group);

int use(struct recent *recent, struct ids *ids, const struct homes *homes, struct names *names,
	struct ranks *ranks, struct slots *slots, struct group *group)
{
	const names_key wanted[] = { "ann", "bob" };
	struct user *user, *found[2];
	const struct user *other;
	size_t sum = names_find_many(names, 2, wanted, found) + !group;

	il_for_each_typed(homes, other, homes)
		il_for_each_typed_reverse(ids, user, ids)
			sum += homes_find(homes, user->home) == other;
	il_for_each_typed(ranks, user, ranks)
		sum += ids_find(ids, 7) == user;
	il_for_each_typed_safe(names, user, names)
		recent_move_tail(recent, user);
	il_for_each_typed_safe(slots, user, slots)
		sum += !slots_del(slots, user);
#if FAIL == 4 /* warning: pointer-as-int */
	ids_find(ids, "x");
#elif FAIL == 5	 /* warning: int-as-pointer */
	names_find(names, sum);
#elif FAIL == 6	 /* error: wrong-value */
	homes_find(homes, 7);
#elif FAIL == 7	 /* warning: wrong-pointer; another struct with a node of the same name */
	recent_add(recent, group);
#elif FAIL == 8	 /* warning: wrong-pointer; another tree of the same struct */
	ids_find(homes, 7);
#elif FAIL == 9	 /* warning: wrong-pointer */
	group = ranks_pop(ranks);
#elif FAIL == 10 /* warning: drops-const */
	homes_pop(homes);
#elif FAIL == 11 /* warning: wrong-pointer */
	il_for_each_typed(recent, group, recent)
		sum++;
#endif
	return (int)sum;
}
