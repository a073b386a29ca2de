// SPDX-License-Identifier: MIT
/* The typed containers. One random body runs against each, beside a model. */
#include <inlay/typed.h>

#include <limits.h>
#include <string.h>
#include <strings.h>

#include "support/support.h"

SUITE(typed);

enum {
	ITEMS = 40,
	KEYS = 50,
	STEPS = 1500
};

struct item {
	short key;
	unsigned long turn; /* when it was added, or 0 while it is out */
	struct il_list_node in_list;
	struct il_rb_node in_tree;
	struct il_htable_node in_table;
	struct il_heap_node in_heap;
	struct il_index_list_node in_slots;
};

IL_LIST_DEFINE(list, struct item, in_list);
IL_RBTREE_DEFINE(tree, struct item, in_tree, key);
IL_HTABLE_DEFINE(table, struct item, in_table, key);
IL_HEAP_DEFINE(heap, struct item, in_heap, key);
IL_INDEX_LIST_DEFINE(slots, struct item, in_slots);

static struct item items[ITEMS];

static bool newer(const struct item *a, const struct item *b)
{
	return a->turn > b->turn;
}

static bool by_key_then_age(const struct item *a, const struct item *b)
{
	return a->key != b->key ? a->key < b->key : a->turn < b->turn;
}

static bool not_greater(const struct item *a, const struct item *b)
{
	return a->key <= b->key;
}

static bool any_order(const struct item *a, const struct item *b)
{
	return a != b;
}

static size_t model_count(void)
{
	size_t count = 0;

	for (size_t i = 0; i < ITEMS; i++)
		count += items[i].turn != 0;
	return count;
}

/* A walk has each entry once; each follows the first, and the one before it, as the model says. */
#define REQUIRE_WALK(name, c, leads, precedes)                                           \
	do {                                                                             \
		const struct item *pos, *before = NULL;                                  \
		uint64_t seen = 0;                                                       \
                                                                                         \
		il_for_each_typed(name, pos, (const struct name *)(c)) {                 \
			require(pos->turn && !(seen >> (pos - items) & 1));              \
			require(!before ||                                               \
				(leads(name##_first(c), pos) && precedes(before, pos))); \
			seen |= (uint64_t)1 << (pos - items);                            \
			before = pos;                                                    \
		}                                                                        \
		require(!pos && (size_t)__builtin_popcountll(seen) == model_count());    \
		require(name##_empty(c) == !seen);                                       \
	} while (0)

/* The verbs that all of them have. @then runs after each step, and the container ends up empty. */
#define RUN_MODEL(name, c, leads, precedes, then)                                        \
	do {                                                                             \
		uint64_t random = test_seed();                                           \
                                                                                         \
		for (unsigned long turn = 1; turn <= STEPS || model_count(); turn++) {   \
			struct item *const a = &items[test_below(&random, ITEMS)];       \
			struct item *const b = &items[test_below(&random, ITEMS)];       \
			const uint64_t op = turn > STEPS ? 0 : test_below(&random, 8);   \
                                                                                         \
			if (op == 0) {                                                   \
				struct item *const popped = name##_pop(c);               \
                                                                                         \
				require(popped ? popped->turn : !model_count());         \
				for (size_t i = 0; i < ITEMS; i++)                       \
					require(!items[i].turn || &items[i] == popped || \
						leads(popped, &items[i]));               \
				if (popped)                                              \
					popped->turn = 0;                                \
			} else if (!a->turn) {                                           \
				a->key = (short)(test_below(&random, KEYS) - KEYS / 2);  \
				a->turn = turn;                                          \
				name##_add(c, a);                                        \
			} else if (op < 4 && !b->turn) {                                 \
				b->key = a->key;                                         \
				b->turn = a->turn;                                       \
				a->turn = 0;                                             \
				name##_replace(c, a, b);                                 \
			} else if (op > 5) {                                             \
				a->turn = 0;                                             \
				name##_del(c, a);                                        \
			}                                                                \
			REQUIRE_WALK(name, c, leads, precedes);                          \
			then;                                                            \
		}                                                                        \
	} while (0)

static void check_tree(const struct tree *tree, short key)
{
	const struct item *pos, *low = NULL, *high = NULL, *after = NULL;

	il_for_each_typed_reverse(tree, pos, tree) {
		require(tree_next(tree, pos) == after && tree_linked(pos));
		low = pos->key >= key ? pos : low;
		high = pos->key > key ? pos : high;
		after = pos;
	}
	require(after == tree_first(tree));
	require(tree_lower_bound(tree, key) == low && tree_upper_bound(tree, key) == high);
	pos = tree_find(tree, key);
	require(low == high ? !pos : pos->key == key);
}

static void check_table(const struct table *table, short key)
{
	size_t equal = 0;
	unsigned long turn = ULONG_MAX;

	for (const struct item *pos = table_find(table, key); pos;
	     pos = table_find_next(table, pos)) {
		require(pos->key == key && pos->turn < turn && table_linked(pos));
		turn = pos->turn;
		equal++;
	}
	for (size_t i = 0; i < ITEMS; i++)
		equal -= items[i].turn && items[i].key == key;
	require(!equal && table_count(table) == model_count());
}

static void change_key(struct heap *heap, struct item *item, short key)
{
	require(heap_linked(item) == !!item->turn && heap_count(heap) == model_count());
	item->key = key;
	if (item->turn)
		heap_update(heap, item);
}

Test(typed, each_container_follows_the_model_under_the_same_verbs)
{
	struct list list;
	struct tree tree;
	struct table table;
	struct heap heap;
	struct slots_head head;
	struct slots slots = slots_bind(&head, items, ITEMS);

	list_init(&list);
	tree_init(&tree);
	cr_assert_eq(table_init(&table, NULL, NULL), 0);
	heap_init(&heap);
	slots_init(&slots);
	RUN_MODEL(list, &list, newer, newer, require(list_linked(a) == !!a->turn));
	RUN_MODEL(slots, &slots, newer, newer, require(slots_linked(&slots, a) == !!a->turn));
	RUN_MODEL(tree, &tree, by_key_then_age, by_key_then_age, check_tree(&tree, b->key));
	RUN_MODEL(table, &table, any_order, any_order, check_table(&table, b->key));
	RUN_MODEL(heap, &heap, not_greater, any_order, change_key(&heap, b, (short)(turn % KEYS)));
	table_destroy(&table);
}

#define REQUIRE_SPELLS(name, c, word)                           \
	do {                                                    \
		char text[ITEMS] = "", *end = text;             \
		const struct item *pos;                         \
                                                                \
		il_for_each_typed(name, pos, c)                 \
			*end++ = (char)('a' + (pos - items));   \
		require(!strcmp(text, word), "%s", text);       \
		il_for_each_typed_reverse(name, pos, c)         \
			require(*--end == 'a' + (pos - items)); \
		require(end == text);                           \
	} while (0)

/* @from is the further argument that an index list's move takes. */
#define RUN_LIST_VERBS(name, one, two, from)                              \
	do {                                                              \
		struct item *each;                                        \
                                                                          \
		name##_add_tail(one, &items[0]);                          \
		name##_add_tail(one, &items[1]);                          \
		name##_add_before(one, &items[2], &items[1]);             \
		name##_add_after(one, &items[3], &items[1]);              \
		name##_add_tail(two, &items[4]);                          \
		REQUIRE_SPELLS(name, one, "acbd");                        \
		name##_move(two, from(one) & items[2]);                   \
		name##_move_tail(two, from(one) & items[1]);              \
		REQUIRE_SPELLS(name, two, "ceb");                         \
		name##_splice(one, two);                                  \
		REQUIRE_SPELLS(name, one, "cebad");                       \
		name##_add(two, name##_pop(one));                         \
		name##_add(two, name##_pop_tail(one));                    \
		name##_splice_tail(one, two);                             \
		REQUIRE_SPELLS(name, one, "ebadc");                       \
		il_for_each_typed_safe(name, each, one)                   \
			name##_del(one, each);                            \
		require(!each && name##_empty(one) && name##_empty(two)); \
	} while (0)

#define NO_FROM(list)
#define FROM(list) list,

Test(typed, both_lists_keep_the_order_that_their_verbs_name)
{
	struct list lists[2] = { 0 };
	struct slots_head heads[2] = { 0 };
	struct slots one = slots_bind(&heads[0], items, 5), two = slots_bind(&heads[1], items, 5);
	struct slots elsewhere = slots_bind(&heads[1], items + 1, 5);

	RUN_LIST_VERBS(list, &lists[0], &lists[1], NO_FROM);
	RUN_LIST_VERBS(slots, &one, &two, FROM);

	cr_assert(!slots_add(&one, &items[4]) && slots_index(&one, &items[4]) == 4);
	cr_assert(slots_add(&one, &items[4]) == -EEXIST && slots_add(&one, &items[5]) == -EINVAL);
	cr_assert(slots_add(&one, NULL) == -EINVAL && slots_del(&two, &items[4]) == -ENOENT);
	cr_assert_eq(slots_splice(&elsewhere, &one), -EINVAL);
	cr_assert_eq(slots_move(&elsewhere, &one, &items[4]), -EINVAL);
	cr_assert(sizeof(heads[0]) == sizeof(struct il_index_list) && heads[0].base.first == 5);
}

Test(typed, keyed_containers_refuse_a_duplicate_find_many_and_empty_in_a_loop)
{
	struct tree tree = { 0 };
	struct table table = { 0 };
	struct item *found[2][100], *pos;
	tree_key keys[100];
	size_t left = ITEMS;

	cr_assert_eq(table_reserve(&table, 10), 0);
	for (int i = 0; i < ITEMS; i++) {
		items[i].key = (short)(i / 2 * 4);
		require(tree_find_add(&tree, &items[i]) == (i % 2 ? &items[i - 1] : NULL));
		require(table_find_add(&table, &items[i]) == (i % 2 ? &items[i - 1] : NULL));
	}
	for (short i = 0; i < 100; i++)
		keys[i] = i;
	cr_assert_eq(tree_find_many(&tree, 100, keys, found[0]), ITEMS / 2);
	cr_assert_eq(table_find_many(&table, 100, keys, found[1]), ITEMS / 2);
	for (size_t i = 0; i < 100; i++) {
		const struct item *const wanted = i % 4 || i / 2 >= ITEMS ? NULL : &items[i / 2];

		require(found[0][i] == wanted && found[1][i] == wanted);
	}
	il_for_each_typed_safe(tree, pos, &tree) {
		tree_del(&tree, pos);
		left--;
	}

	/* Leaving a table's loop early must let it resize again. */
	il_for_each_typed_safe(table, pos, &table)
		break;
	cr_assert_eq(table_reserve(&table, 0), 0);
	il_for_each_typed_safe(table, pos, &table) {
		table_del(&table, pos);
		left--;
	}
	cr_assert(!left && tree_empty(&tree) && table_empty(&table));
	table_add(&table, items);
	table_clear(&table);
	cr_assert(!table_linked(items));
	table_destroy(&table);
}

struct address {
	unsigned char bytes[4];
};

struct host {
	char name[16];
	char *alias;
	uint64_t id;
	struct address address;
	struct il_rb_node nodes[5];
	struct il_htable_node hashed[3];
};

static int address_cmp(struct address a, struct address b)
{
	return memcmp(a.bytes, b.bytes, sizeof(a.bytes));
}

static uint64_t address_hash(struct address address, const struct il_siphash_key *secret)
{
	return il_siphash(address.bytes, sizeof(address.bytes) - 1,
			  secret); /* so that some collide */
}

static int id_cmp(uint64_t a, uint64_t b)
{
	return a != b;
}

static size_t name_length(const struct host *host)
{
	return strlen(host->name);
}

IL_RBTREE_DEFINE(names, struct host, nodes[0], name);
IL_RBTREE_DEFINE(aliases, struct host, nodes[1], alias, strcasecmp);
IL_RBTREE_DEFINE(ids, struct host, nodes[2], id);
IL_RBTREE_DEFINE(addresses, struct host, nodes[3], address, address_cmp);
IL_RBTREE_DEFINE(lengths, struct host, nodes[4], IL_KEY_FROM(name_length));
IL_HTABLE_DEFINE(name_table, struct host, hashed[0], name);
IL_HTABLE_DEFINE(id_table, struct host, hashed[1], id, id_cmp, il_siphash_u64);
IL_HTABLE_DEFINE(address_table, struct host, hashed[2], address, address_cmp, address_hash);

Test(typed, keys_may_be_strings_wide_integers_structs_or_computed)
{
	struct host a = { "\xe9t\xe9",	       "alpha",	  UINT64_MAX,
			  { { 10, 0, 0, 2 } }, { { 0 } }, { { 0 } } };
	struct host b = { "zulu", "Bravo", 1, { { 10, 0, 0, 1 } }, { { 0 } }, { { 0 } } };
	const struct il_siphash_key secret = { "0123456789abcde" };
	struct names names = { 0 };
	struct aliases aliases = { 0 };
	struct ids ids = { 0 };
	struct addresses addresses = { 0 };
	struct lengths lengths = { 0 };
	struct name_table name_table;
	struct id_table id_table;
	struct address_table address_table = { 0 };

	cr_assert(!name_table_init(&name_table, &secret, NULL) &&
		  !id_table_init(&id_table, &secret, NULL));
	for (struct host *host = &a; host; host = host == &a ? &b : NULL) {
		names_add(&names, host);
		aliases_add(&aliases, host);
		ids_add(&ids, host);
		addresses_add(&addresses, host);
		lengths_add(&lengths, host);
		name_table_add(&name_table, host);
		id_table_add(&id_table, host);
		address_table_add(&address_table, host);
	}
	cr_assert(names_first(&names) == &b && names_find(&names, "zulu") == &b);
	cr_assert(aliases_first(&aliases) == &a && aliases_find(&aliases, "bRAVO") == &b);
	cr_assert(ids_first(&ids) == &b && !ids_find(&ids, UINT32_MAX));
	cr_assert(addresses_first(&addresses) == &b && addresses_find(&addresses, a.address) == &a);
	cr_assert(lengths_first(&lengths) == &a && lengths_find(&lengths, 4) == &b);
	cr_assert(name_table_find(&name_table, "zulu") == &b &&
		  !name_table_find(&name_table, "zul"));
	cr_assert_eq(address_table_find(&address_table, b.address), &b);
	cr_assert(address_table_find(&address_table, a.address) == &a &&
		  !address_table_find_next(&address_table, &b));
	cr_assert_eq(b.hashed[0].hash, il_siphash("zulu", 4, &secret));
	cr_assert(id_table_find(&id_table, 1) == &b &&
		  b.hashed[1].hash == il_siphash_u64(1, &secret));
	name_table_destroy(&name_table);
	id_table_destroy(&id_table);
	address_table_destroy(&address_table);
}
