// SPDX-License-Identifier: MIT
/*
 * Usage: list inlay|tailq|boost links COUNT
 *        list inlay|boost sort COUNT
 *
 * Each workload is one template, so every contender runs the same source on the same sequence.
 * Objects are linked in a random order, so neighbours in a list are scattered in memory.
 */
#include <inlay/list.h>

#include <boost/intrusive/list.hpp>
#include <string_view>
#include <sys/queue.h>

#include "intrusive.h"

namespace
{
namespace bi = boost::intrusive;

struct inlay_list {
	struct alignas(64) object {
		uint64_t key;
		il_list_node link;
	};

	il_list head = IL_LIST_INIT;

	void add(object *item)
	{
		il_list_add_tail(&item->link, &head);
	}

	void del(object *item)
	{
		il_list_del(&item->link);
	}

	template <class Visit>
	void walk(Visit visit)
	{
		const object *item;

		il_list_for_each_entry(item, &head, link)
			visit(item->key);
	}

	static int after(void *, const il_list_node *a, const il_list_node *b)
	{
		return il_container_of(a, object, link)->key >
		       il_container_of(b, object, link)->key;
	}

	void sort()
	{
		il_list_sort(nullptr, &head, after);
	}
};

struct tailq_list {
	struct alignas(64) object {
		uint64_t key;
		TAILQ_ENTRY(object) link;
	};

	TAILQ_HEAD(queue, object) head = TAILQ_HEAD_INITIALIZER(head);

	void add(object *item)
	{
		TAILQ_INSERT_TAIL(&head, item, link);
	}

	void del(object *item)
	{
		TAILQ_REMOVE(&head, item, link);
	}

	template <class Visit>
	void walk(Visit visit)
	{
		const object *item;

		TAILQ_FOREACH(item, &head, link)
		visit(item->key);
	}
};

struct boost_list {
	using hook = bi::list_member_hook<bi::link_mode<bi::normal_link>>;

	struct alignas(64) object {
		uint64_t key;
		hook link;
	};

	bi::list<object, bi::member_hook<object, hook, &object::link>,
		 bi::constant_time_size<false>>
		head;

	void add(object *item)
	{
		head.push_back(*item);
	}

	void del(object *item)
	{
		head.erase(head.iterator_to(*item));
	}

	template <class Visit>
	void walk(Visit visit)
	{
		for (const object &item : head)
			visit(item.key);
	}

	void sort()
	{
		head.sort([](const object &a, const object &b) { return a.key < b.key; });
	}
};

template <class List>
uint64_t sum_keys(List &list)
{
	uint64_t sum = 0;

	list.walk([&](uint64_t key) { sum += key; });
	return sum;
}

/* The barriers stand for the rest of a program: the head does not stay in registers across calls. */
template <class List>
void run_links(size_t count)
{
	population<typename List::object> objects(count);
	const uint64_t sum = objects.rekey();
	stopwatch add, walk, del;
	List list;

	const auto cycle = [&](bool walked) {
		add.time(count, [&] {
			List &to = list;

			for (auto *item : objects) {
				to.add(item);
				bench_barrier();
			}
		});
		if (walked)
			walk.time(count, [&] {
				if (sum_keys(list) != sum)
					bench_fail("the list lost objects");
			});
		objects.shuffle();
		del.time(count, [&] {
			List &from = list;

			for (auto *item : objects) {
				from.del(item);
				bench_barrier();
			}
		});
		if (sum_keys(list))
			bench_fail("the list kept objects");
	};

	/* A long walk takes ten times as long as the rest, which needs more turns to be steady. */
	objects.shuffle();
	run_rounds([&] {
		for (int turn = 0; turn < 4; turn++)
			cycle(turn == 3);
	});
	add.report("add");
	walk.report("walk");
	del.report("delete");
}

/* Each round has new keys, or the branch predictor would learn a short list by heart. */
template <class List>
void run_sort(size_t count)
{
	population<typename List::object> objects(count);
	stopwatch sort;

	run_rounds([&] {
		uint64_t missing = objects.rekey(), last = 0;
		List list;

		objects.shuffle();
		for (auto *item : objects)
			list.add(item);
		sort.time(count, [&] { list.sort(); });
		list.walk([&](uint64_t key) {
			if (key < last)
				bench_fail("the list is not sorted");
			missing -= last = key;
		});
		if (missing)
			bench_fail("the sort lost objects");
	});
	sort.report("sort");
}
} // namespace

int main(int argc, char **argv)
{
	if (argc != 4)
		bench_fail("usage: %s CONTENDER WORKLOAD COUNT", argv[0]);

	const std::string_view contender = argv[1], workload = argv[2];
	const size_t count = bench_number(argv[3], 100, 100000000);

	bench_pin(0);
	report_boost_version();
	if (contender == "inlay" && workload == "links")
		run_links<inlay_list>(count);
	else if (contender == "tailq" && workload == "links")
		run_links<tailq_list>(count);
	else if (contender == "boost" && workload == "links")
		run_links<boost_list>(count);
	else if (contender == "inlay" && workload == "sort")
		run_sort<inlay_list>(count);
	else if (contender == "boost" && workload == "sort")
		run_sort<boost_list>(count);
	else
		bench_fail("no such contender or workload");
	return 0;
}
