// SPDX-License-Identifier: MIT
/*
 * table CONTENDER COUNT: fills a table, timing each insert, then times hits and misses.
 *
 * Every contender hashes with il_hash_u64(), and a hit reads the object that it finds. Hits are also
 * timed in bursts, for which a contender uses whatever it offers for several keys.
 */
#include <inlay/hash.h>
#include <inlay/htable.h>

#include <absl/container/flat_hash_map.h>
#include <algorithm>
#include <boost/intrusive/unordered_set.hpp>
#include <glib.h>
#include <new>
#include <uthash.h>
#include <vector>

#include "intrusive.h"

namespace
{

namespace bi = boost::intrusive;

/* More than a branch predictor can learn by heart. */
constexpr size_t PROBES = 1 << 20;
constexpr size_t BATCH = 1 << 16;
constexpr size_t BURST = 16;

struct Hash {
	size_t operator()(uint64_t key) const
	{
		return il_hash_u64(key, 0x243f6a8885a308d3);
	}
};

template <typename Link>
struct alignas(64) Linked {
	uint64_t key;
	Link link;
};

struct alignas(64) Plain {
	uint64_t key;
};

struct Inlay {
	using Object = Linked<il_htable_node>;
	il_htable table = IL_HTABLE_INIT;

	static bool equal(const void *key, const il_htable_node *node)
	{
		return il_container_of(node, Object, link)->key == *(const uint64_t *)key;
	}

	void add(Object *object)
	{
		il_htable_add(&object->link, &table, Hash()(object->key));
	}

	BENCH_INLINE const Object *find(uint64_t key) const
	{
		return il_htable_entry(il_htable_find(&key, &table, Hash()(key), equal), Object,
				       link);
	}
};

struct InlayMany : Inlay {
};

struct Boost {
	using Hook = bi::unordered_set_member_hook<bi::link_mode<bi::normal_link>>;
	using Object = Linked<Hook>;

	struct KeyOf {
		using type = uint64_t;

		const type &operator()(const Object &object) const
		{
			return object.key;
		}
	};

	using Set = bi::unordered_set<Object, bi::member_hook<Object, Hook, &Object::link>,
				      bi::key_of_value<KeyOf>, bi::hash<Hash>,
				      bi::power_2_buckets<true>>;
	std::vector<Set::bucket_type> buckets;
	Set table;

	static size_t round_up(size_t count)
	{
		size_t power = 1;

		while (power < count)
			power *= 2;
		return power;
	}

	explicit Boost(size_t count)
		: buckets(round_up(count)),
		  table(Set::bucket_traits(buckets.data(), buckets.size()))
	{
	}

	void add(Object *object)
	{
		table.insert(*object);
	}

	BENCH_INLINE const Object *find(uint64_t key) const
	{
		const auto found = table.find(key);

		return found == table.end() ? nullptr : &*found;
	}
};

struct Uthash {
	using Object = Linked<UT_hash_handle>;
	Object *table = nullptr;

	void add(Object *object)
	{
		const unsigned hash = (unsigned)Hash()(object->key);

		HASH_ADD_BYHASHVALUE(link, table, key, sizeof(object->key), hash, object);
	}

	BENCH_INLINE const Object *find(uint64_t key) const
	{
		const unsigned hash = (unsigned)Hash()(key);
		Object *found;

		HASH_FIND_BYHASHVALUE(link, table, &key, sizeof(key), hash, found);
		return found;
	}
};

/* The key is kept in the table's own pointer, so that it is compared without a call or a load. */
struct Glib {
	using Object = Plain;
	GHashTable *table = g_hash_table_new(hash, nullptr);

	static_assert(sizeof(gpointer) == sizeof(uint64_t), "a key must fit in a pointer");

	static guint hash(gconstpointer key)
	{
		return (guint)Hash()(GPOINTER_TO_SIZE(key));
	}

	void add(Object *object)
	{
		g_hash_table_insert(table, GSIZE_TO_POINTER(object->key), object);
	}

	BENCH_INLINE const Object *find(uint64_t key) const
	{
		return (const Object *)g_hash_table_lookup(table, GSIZE_TO_POINTER(key));
	}
};

struct Abseil {
	using Object = Plain;
	absl::flat_hash_map<uint64_t, Object *, Hash> table;

	void add(Object *object)
	{
		table.emplace(object->key, object);
	}

	BENCH_INLINE const Object *find(uint64_t key) const
	{
		const auto found = table.find(key);

		return found == table.end() ? nullptr : found->second;
	}
};

template <typename Table>
BENCH_INLINE void find_burst(const Table &table, const uint64_t *keys,
			     const typename Table::Object **found)
{
	for (size_t i = 0; i < BURST; i++)
		found[i] = table.find(keys[i]);
}

BENCH_INLINE void find_burst(const Abseil &table, const uint64_t *keys, const Plain **found)
{
	for (size_t i = 0; i < BURST; i++)
		table.table.prefetch(keys[i]);
	find_burst<Abseil>(table, keys, found);
}

BENCH_INLINE void find_burst(const InlayMany &table, const uint64_t *keys,
			     const Inlay::Object **found)
{
	il_htable_node *nodes[BURST];
	uint64_t hashes[BURST];

	for (size_t i = 0; i < BURST; i++)
		hashes[i] = Hash()(keys[i]);
	il_htable_find_many(keys, sizeof(*keys), BURST, &table.table, hashes, Inlay::equal, nodes);
	for (size_t i = 0; i < BURST; i++)
		found[i] = il_htable_entry(nodes[i], Inlay::Object, link);
}

template <typename Table, size_t AT_ONCE = 1>
struct Search {
	const Table &table;
	const uint64_t *keys;
	size_t expected; /* hits in a batch */
	size_t at;

	__attribute__((__flatten__)) static size_t batch(void *arg)
	{
		Search &search = *(Search *)arg;
		const Table &table = search.table;
		const uint64_t *const keys = search.keys + search.at;
		uint64_t sum = 0;
		size_t hits = 0;

		for (size_t i = 0; i < BATCH; i += AT_ONCE) {
			const typename Table::Object *found[AT_ONCE];

			if constexpr (AT_ONCE == BURST)
				find_burst(table, keys + i, found);
			else
				found[0] = table.find(keys[i]);
			for (const auto *const object : found) {
				if (object) {
					sum += object->key;
					hits++;
				}
			}
			/* As in a program, the table may have changed between two searches. */
			bench_barrier();
		}
		bench_keep(sum);
		if (hits != search.expected)
			bench_fail("found %zu keys, not %zu", hits, search.expected);
		search.at = (search.at + BATCH) % PROBES;
		return BATCH;
	}

	double time()
	{
		bench_time(batch, this, BENCH_WARM_UP_NS);
		return bench_time(batch, this, BENCH_MEASURE_NS);
	}
};

/* The table is left for the end of the process to take down. */
template <typename Table>
void run(Table &table, size_t count)
{
	using Object = typename Table::Object;
	static_assert(sizeof(Object) == 64, "every contender gets objects of one size");

	Object *const objects = (Object *)bench_map(count * sizeof(Object));
	uint64_t *const keys = (uint64_t *)bench_map(PROBES * sizeof(uint64_t));
	uint64_t state = 1, picks = 2, slowest = 0;

	for (size_t i = 0; i < count; i++)
		(new (&objects[i]) Object())->key = bench_random(&state);
	for (size_t i = 0; i < count; i++) {
		const uint64_t start = bench_now_ns();

		table.add(&objects[i]);
		slowest = std::max(slowest, bench_now_ns() - start);
	}
	bench_result("slowest", (double)slowest / 1000);

	for (size_t i = 0; i < PROBES; i++)
		keys[i] = objects[bench_random_below(&picks, (uint32_t)count)].key;
	bench_result("hit", Search<Table>{ table, keys, BATCH, 0 }.time());
	bench_result("burst", Search<Table, BURST>{ table, keys, BATCH, 0 }.time());

	for (size_t i = 0; i < PROBES; i++)
		keys[i] = bench_random(&state);
	bench_result("miss", Search<Table>{ table, keys, 0, 0 }.time());
}

} // namespace

int main(int argc, char **argv)
{
	if (argc != 3)
		bench_fail("usage: %s inlay|batched|boost|boost-2x|uthash|glib|abseil COUNT",
			   argv[0]);

	const char *const name = argv[1];
	const size_t count = bench_number(argv[2], 1, 100000000);

	bench_pin(0);
	if (!strcmp(name, "inlay")) {
		run(*new Inlay, count);
	} else if (!strcmp(name, "batched")) {
		run(*new InlayMany, count);
	} else if (!strcmp(name, "boost") || !strcmp(name, "boost-2x")) {
		report_boost_version();
		run(*new Boost(strcmp(name, "boost") ? 2 * count : count), count);
	} else if (!strcmp(name, "uthash")) {
		bench_version("uthash", G_STRINGIFY(UTHASH_VERSION));
		run(*new Uthash, count);
	} else if (!strcmp(name, "glib")) {
		bench_version("GLib",
			      G_STRINGIFY(GLIB_MAJOR_VERSION) "." G_STRINGIFY(GLIB_MINOR_VERSION));
		run(*new Glib, count);
	} else if (!strcmp(name, "abseil")) {
		bench_version("Abseil", G_STRINGIFY(ABSL_LTS_RELEASE_VERSION));
		run(*new Abseil, count);
	} else {
		bench_fail("no contender is named '%s'", name);
	}
	return 0;
}
