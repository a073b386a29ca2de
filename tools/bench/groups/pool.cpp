// SPDX-License-Identifier: MIT
/*
 * Usage: pool inlay|colony fill|steady|iterate|get|overhead COUNT
 *        pool array get COUNT
 *        pool list stack|queue 10|100000
 *
 * Each workload is one template, so every contender runs the same source on the same sequence.
 */
#include <inlay/pool.h>
#include <inlay/static_list.h>

#include <malloc.h>
#include <plf_colony.h>
#include <string_view>
#include <utility>
#include <vector>

#include "../bench.h"

namespace
{
constexpr uint64_t measure_ns = 20000000;

struct object {
	uint64_t value;
	char rest[56];

	/* An add writes the first word alone, whichever container makes the object. */
	explicit object(uint64_t first) : value(first)
	{
	}
};

static_assert(sizeof(object) == 64);

struct inlay_store {
	using key = il_handle;

	il_pool *const pool = il_pool_create(sizeof(object), alignof(object), nullptr);

	inlay_store()
	{
		if (!pool)
			bench_fail("cannot create a pool");
	}
	~inlay_store()
	{
		il_pool_clear(pool);
		il_pool_destroy(pool);
	}
	BENCH_INLINE key add(uint64_t value)
	{
		il_handle handle;
		void *const slot = il_pool_add(pool, &handle);

		if (!slot)
			bench_fail("cannot add to the pool");
		new (slot) object(value);
		return handle;
	}
	BENCH_INLINE void remove(key handle)
	{
		if (il_pool_remove(pool, handle))
			bench_fail("cannot remove a live handle");
	}
	BENCH_INLINE uint64_t get(key handle) const
	{
		const auto *const found = static_cast<const object *>(il_pool_get(pool, handle));

		if (!found)
			bench_fail("cannot get a live handle");
		return found->value;
	}
	uint64_t sum() const
	{
		uint64_t total = 0;
		object *each;

		il_pool_for_each_entry(each, pool)
			total += each->value;
		return total;
	}
	size_t count() const
	{
		return il_pool_count(pool);
	}
	size_t capacity() const
	{
		return il_pool_capacity(pool);
	}
};

/* Its keys are iterators: the fastest way to erase, though three words long and unchecked. */
struct colony_store {
	using key = plf::colony<object>::iterator;

	plf::colony<object> colony;

	BENCH_INLINE key add(uint64_t value)
	{
		return colony.emplace(value);
	}
	BENCH_INLINE void remove(const key &at)
	{
		colony.erase(at);
	}
	BENCH_INLINE uint64_t get(const key &at) const
	{
		return at->value;
	}
	uint64_t sum() const
	{
		uint64_t total = 0;

		for (const object &each : colony)
			total += each.value;
		return total;
	}
	size_t count() const
	{
		return colony.size();
	}
	size_t capacity() const
	{
		return colony.capacity();
	}
};

struct array_store {
	using key = uint32_t;

	std::vector<object> objects;

	key add(uint64_t value)
	{
		objects.emplace_back(value);
		return static_cast<key>(objects.size() - 1);
	}
	BENCH_INLINE uint64_t get(key index) const
	{
		return objects[index].value;
	}
};

template <typename Store>
using key_list = std::vector<typename Store::key>;

void expect(uint64_t got, uint64_t wanted)
{
	if (got != wanted)
		bench_fail("a workload gave %ju, not %ju", uintmax_t{ got }, uintmax_t{ wanted });
}

/* Nanoseconds an operation, after one batch to warm up. */
template <typename Batch>
double measure(Batch batch)
{
	batch();
	return bench_time([](void *arg) -> size_t { return (*static_cast<Batch *>(arg))(); },
			  &batch, measure_ns);
}

template <typename Key>
void shuffle(std::vector<Key> &keys)
{
	uint64_t state = 1;

	for (auto left = static_cast<uint32_t>(keys.size()); left > 1; left--) {
		const uint32_t other = bench_random_below(&state, left);

		/* A colony's iterator must not be moved to itself. */
		if (other != left - 1)
			std::swap(keys[left - 1], keys[other]);
	}
}

template <typename Store>
void populate(Store &store, key_list<Store> &keys)
{
	uint64_t value = 0;

	for (auto &key : keys)
		key = store.add(value++);
}

/* Each round has a new container, so that adding includes growth. */
template <typename Store>
void run_fill(size_t count)
{
	key_list<Store> keys(count);
	uint64_t adding = 0, removing = 0, done = 0;

	while (adding + removing < 2 * measure_ns) {
		Store store;
		uint64_t start = bench_now_ns();

		populate(store, keys);
		adding += bench_now_ns() - start;
		expect(store.count(), count);
		shuffle(keys);

		start = bench_now_ns();
		for (const auto &key : keys)
			store.remove(key);
		removing += bench_now_ns() - start;
		expect(store.count(), 0);
		done += count;
	}
	bench_result("add", static_cast<double>(adding) / static_cast<double>(done));
	bench_result("remove", static_cast<double>(removing) / static_cast<double>(done));
}

template <typename Store>
void run_steady(size_t count)
{
	constexpr size_t batch = 10000;
	key_list<Store> keys(count);
	uint64_t state = 1;
	Store store;

	populate(store, keys);
	bench_result("time", measure([&] {
			     for (size_t i = 0; i < batch; i++) {
				     auto &key = keys[bench_random_below(
					     &state, static_cast<uint32_t>(count))];

				     store.remove(key);
				     key = store.add(i);
			     }
			     return batch;
		     }));
	expect(store.count(), count);
}

/* The time for each live object, as random removals thin the container out. */
template <typename Store>
void run_iterate(size_t count)
{
	key_list<Store> keys(count);
	Store store;

	populate(store, keys);
	shuffle(keys);
	for (const char *percent : { "100", "50", "1" }) {
		const size_t live = count * bench_number(percent, 1, 100) / 100;
		const size_t passes = 1 + 10000 / live;
		uint64_t wanted = 0;

		for (; keys.size() > live; keys.pop_back())
			store.remove(keys.back());
		for (const auto &key : keys)
			wanted += store.get(key);
		bench_result(percent, measure([&] {
				     for (size_t pass = 0; pass < passes; pass++)
					     expect(static_cast<Store *>(bench_hide(&store))->sum(),
						    wanted);
				     return passes * live;
			     }));
	}
}

template <typename Store>
void run_get(size_t count)
{
	key_list<Store> keys(count);
	Store store;

	populate(store, keys);
	shuffle(keys);
	bench_result("time", measure([&] {
			     const Store &hidden = *static_cast<Store *>(bench_hide(&store));
			     uint64_t total = 0;

			     for (const auto &key : keys)
				     total += hidden.get(key);
			     expect(total, count * (count - 1) / 2);
			     return count;
		     }));
}

size_t heap_bytes()
{
	const struct mallinfo2 info = mallinfo2();

	return info.uordblks + info.hblkhd;
}

/* All that malloc gave, its own headers included, over the slots that the container then has. */
template <typename Store>
void run_overhead(size_t count)
{
	key_list<Store> keys(count);

	/* A mapped block is rounded up to whole pages, which is not the container's doing. */
	mallopt(M_MMAP_MAX, 0);

	const size_t before = heap_bytes();
	Store store;

	populate(store, keys);

	const auto held = static_cast<double>(heap_bytes() - before);
	const double each = held / static_cast<double>(store.capacity());

	if (each < sizeof(object))
		bench_fail("malloc does not account for the container's memory");
	bench_result("bytes", each - sizeof(object));
}

template <typename Store>
void run_store(std::string_view workload, size_t count)
{
	if (workload == "fill")
		run_fill<Store>(count);
	else if (workload == "steady")
		run_steady<Store>(count);
	else if (workload == "iterate")
		run_iterate<Store>(count);
	else if (workload == "get")
		run_get<Store>(count);
	else if (workload == "overhead")
		run_overhead<Store>(count);
	else
		bench_fail("no such workload");
}

struct value {
	uint64_t words[8];
};

IL_STATIC_LIST_DEFINE(short_list, value, 10);
IL_STATIC_LIST_DEFINE(long_list, value, 100000);

/* The list stays all but full, where a search for a free node or for the end would cost most. */
template <typename List, int (*push)(List *, value), int (*pop)(List *, value *)>
void run_list(size_t capacity)
{
	constexpr size_t batch = 10000;
	auto *const list = static_cast<List *>(bench_map(sizeof(List)));
	value item = {};

	for (size_t i = 1; i < capacity; i++)
		expect(push(list, item) == 0, true);
	bench_result("time", measure([&] {
			     for (size_t i = 0; i < batch; i++) {
				     if (push(list, item))
					     bench_fail("cannot push");
				     bench_barrier();
				     if (pop(list, &item))
					     bench_fail("cannot pop");
				     bench_hide(&item);
			     }
			     return batch;
		     }));
}

void run_lists(std::string_view workload, size_t capacity)
{
	if (workload == "stack" && capacity == 10)
		run_list<short_list, short_list_push_front, short_list_pop_front>(capacity);
	else if (workload == "stack" && capacity == 100000)
		run_list<long_list, long_list_push_front, long_list_pop_front>(capacity);
	else if (workload == "queue" && capacity == 10)
		run_list<short_list, short_list_push_back, short_list_pop_front>(capacity);
	else if (workload == "queue" && capacity == 100000)
		run_list<long_list, long_list_push_back, long_list_pop_front>(capacity);
	else
		bench_fail("no such workload or capacity");
}
} // namespace

int main(int argc, char **argv)
{
	if (argc != 4)
		bench_fail("usage: %s CONTENDER WORKLOAD COUNT", argv[0]);

	const std::string_view contender = argv[1], workload = argv[2];
	const size_t count = bench_number(argv[3], contender == "list" ? 10 : 100, 100000000);

	bench_pin(0);
	if (contender == "inlay")
		run_store<inlay_store>(workload, count);
	else if (contender == "colony")
		run_store<colony_store>(workload, count);
	else if (contender == "array" && workload == "get")
		run_get<array_store>(count);
	else if (contender == "list")
		run_lists(workload, count);
	else
		bench_fail("no such contender");
	return 0;
}
