// SPDX-License-Identifier: MIT
/*
 * Usage: tree inlay|batched|bsd|boost COUNT
 *
 * The workload is one template, so every contender runs the same source on the same sequence. A
 * round inserts all objects, refusing duplicates, finds random ones by key, and erases all by
 * address in another order. Every comparison is inlined, and spelled the way that is faster for its
 * tree: with a conditional for tree.h and for inlay's insert, by subtraction for inlay's find.
 * "batched" is inlay with the same keys looked up by il_rbtree_find_many().
 */
#include <inlay/rbtree.h>

#include <algorithm>
#include <boost/intrusive/set.hpp>
#include <bsd/sys/tree.h>
#include <string_view>

#include "intrusive.h"

/* The static forms of tree.h need this, and libbsd leaves it to the program. */
#define __unused __attribute__((__unused__))

namespace
{
namespace bi = boost::intrusive;

constexpr size_t most_finds = 200000;
constexpr size_t batch = 16;

struct inlay_tree {
	struct alignas(64) object {
		uint64_t key;
		il_rb_node link;
	};

	il_rbtree head = IL_RBTREE_INIT;

	static uint64_t key_of(const il_rb_node *node)
	{
		return il_container_of(node, object, link)->key;
	}

	static int by_node(const il_rb_node *a, const il_rb_node *b)
	{
		return key_of(a) < key_of(b) ? -1 : key_of(a) > key_of(b);
	}

	static int by_key(const void *key, const il_rb_node *node)
	{
		const uint64_t a = *static_cast<const uint64_t *>(key), b = key_of(node);

		return (a > b) - (a < b);
	}

	bool insert(object *item)
	{
		return !il_rbtree_find_add(&item->link, &head, by_node);
	}

	const object *find(uint64_t key)
	{
		return il_rbtree_entry(il_rbtree_find(&key, &head, by_key), object, link);
	}

	void erase(object *item)
	{
		il_rbtree_erase(&item->link, &head);
	}

	bool empty() const
	{
		return il_rbtree_empty(&head);
	}
};

struct batched_tree : inlay_tree {
};

struct alignas(64) bsd_object {
	uint64_t key;
	RB_ENTRY(bsd_object) link;
};

BENCH_INLINE int bsd_compare(const bsd_object *a, const bsd_object *b)
{
	return a->key < b->key ? -1 : a->key > b->key;
}

RB_HEAD(bsd_head, bsd_object);
/* clang-format off */
RB_PROTOTYPE_STATIC(bsd_head, bsd_object, link, bsd_compare)
RB_GENERATE_STATIC(bsd_head, bsd_object, link, bsd_compare)
/* clang-format on */

struct bsd_tree {
	using object = bsd_object;

	bsd_head head = RB_INITIALIZER(&head);

	bool insert(object *item)
	{
		return !RB_INSERT(bsd_head, &head, item);
	}

	const object *find(uint64_t key)
	{
		object wanted;

		wanted.key = key;
		return RB_FIND(bsd_head, &head, &wanted);
	}

	void erase(object *item)
	{
		RB_REMOVE(bsd_head, &head, item);
	}

	bool empty() const
	{
		return RB_EMPTY(&head);
	}
};

struct boost_tree {
	using hook = bi::set_member_hook<bi::link_mode<bi::normal_link>>;

	struct alignas(64) object {
		uint64_t key;
		hook link;
	};

	struct key_of {
		using type = uint64_t;

		const type &operator()(const object &item) const
		{
			return item.key;
		}
	};

	bi::set<object, bi::member_hook<object, hook, &object::link>, bi::key_of_value<key_of>,
		bi::constant_time_size<false>>
		head;

	bool insert(object *item)
	{
		return head.insert(*item).second;
	}

	const object *find(uint64_t key)
	{
		const auto found = head.find(key);

		return found == head.end() ? nullptr : &*found;
	}

	void erase(object *item)
	{
		head.erase(head.iterator_to(*item));
	}

	bool empty() const
	{
		return head.empty();
	}
};

template <class Object>
BENCH_INLINE void check_found(const Object *item, uint64_t key)
{
	if (!item || item->key != key)
		bench_fail("a key was not found");
}

template <class Tree>
BENCH_INLINE void find_all(Tree &tree, const std::vector<uint64_t> &keys)
{
	for (const uint64_t key : keys)
		check_found(tree.find(key), key);
}

BENCH_INLINE void find_all(batched_tree &tree, const std::vector<uint64_t> &keys)
{
	for (size_t done = 0; done < keys.size(); done += batch) {
		const size_t n = std::min(batch, keys.size() - done);
		il_rb_node *found[batch];

		il_rbtree_find_many(&keys[done], sizeof(uint64_t), n, &tree.head, tree.by_key,
				    found);
		for (size_t i = 0; i < n; i++)
			check_found(il_rbtree_entry(found[i], inlay_tree::object, link),
				    keys[done + i]);
	}
}

/* Each round has new keys, or the branch predictor would learn a small tree by heart. */
template <class Tree>
void run_tree(size_t count)
{
	population<typename Tree::object> objects(count);
	std::vector<uint64_t> wanted(std::min(count, most_finds));
	stopwatch insert, find, erase;
	Tree tree;

	objects.shuffle();
	run_rounds([&] {
		objects.rekey();
		for (uint64_t &key : wanted)
			key = objects.any()->key;
		insert.time(count, [&] {
			for (auto *item : objects)
				if (!tree.insert(item))
					bench_fail("an insert was refused");
		});
		find.time(wanted.size(), [&] { find_all(tree, wanted); });
		objects.shuffle();
		erase.time(count, [&] {
			for (auto *item : objects)
				tree.erase(item);
		});
		if (!tree.empty())
			bench_fail("the tree kept objects");
	});
	insert.report("insert");
	find.report("find");
	erase.report("erase");
}
} // namespace

int main(int argc, char **argv)
{
	if (argc != 3)
		bench_fail("usage: %s CONTENDER COUNT", argv[0]);

	const std::string_view contender = argv[1];
	const size_t count = bench_number(argv[2], 100, 100000000);

	bench_pin(0);
	report_boost_version();
	if (contender == "inlay")
		run_tree<inlay_tree>(count);
	else if (contender == "batched")
		run_tree<batched_tree>(count);
	else if (contender == "bsd")
		run_tree<bsd_tree>(count);
	else if (contender == "boost")
		run_tree<boost_tree>(count);
	else
		bench_fail("no such contender");
	return 0;
}
