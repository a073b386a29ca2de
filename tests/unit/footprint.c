// SPDX-License-Identifier: MIT
/* The memory that pools and arenas really hold, of the system and of an arena beneath them. */
#include <inlay/arena.h>
#include <inlay/pool.h>

#include <malloc.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/support.h"

SUITE(footprint);

#define MIB ((size_t)1 << 20)

static size_t resident(void)
{
	FILE *const file = fopen("/proc/self/statm", "r");
	char line[256];

	require(file && fgets(line, sizeof(line), file));
	fclose(file);
	return strtoul(strchr(line, ' '), NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

/* A checker has its own malloc(), and its own ideas of what stays resident. */
static void require_resident_below(size_t bytes)
{
	require(test_under_checker() || resident() < bytes, "%zu bytes, not below %zu", resident(),
		bytes);
}

/* Each object is filled with a byte that its index gives. */
static void fill(struct il_pool *pool, size_t count, size_t size)
{
	while (il_pool_count(pool) < count) {
		il_handle handle;
		void *const object = il_pool_add(pool, &handle);

		require(object);
		memset(object, (int)(1 + il_handle_index(handle) % 251), size);
	}
}

static void require_intact(const struct il_pool *pool, size_t size)
{
	uint32_t index;

	il_pool_for_each(index, pool) {
		const unsigned char *const object = il_pool_at(pool, index);

		require(object[0] == 1 + index % 251 && !memcmp(object, object + 1, size - 1));
	}
}

Test(footprint, shrink_gives_the_pages_of_a_pool_or_an_arena_to_the_system)
{
	static const size_t sizes[] = { 16, 64, 200, 5000 };
	const size_t bytes = test_under_checker() ? MIB / 2 : 128 * MIB;
	struct il_arena arena = IL_ARENA_INIT;

	/* As glibc comes to behave once a program has freed a large block. */
	mallopt(M_MMAP_THRESHOLD, 32 * MIB);
	mallopt(M_TRIM_THRESHOLD, 1024 * MIB);

	size_t before = resident();

	for (size_t i = 0; i < bytes / 1024; i++)
		require(il_arena_zalloc(&arena, 1024, 0));
	il_arena_clear(&arena);
	require(il_arena_shrink(&arena) >= bytes);
	require_resident_below(before + 4 * MIB);

	for (size_t i = 0; i < sizeof(sizes) / sizeof(sizes[0]); i++) {
		const size_t size = sizes[i], count = bytes / size;
		struct il_pool *const pool = il_pool_create(size, 0, NULL);

		/* The generations stay, and so does a page or two at the ends of each block. */
		malloc_trim(0);
		before = resident() + count * 9 / 2 + bytes / 16;
		fill(pool, count, size);
		for (uint32_t index = 0; index < count; index++)
			if (index % (20 * 256))
				il_pool_remove_at(pool, index);
		il_pool_shrink(pool);
		require_resident_below(before + bytes / 10);
		require_intact(pool, size);

		fill(pool, count, size);
		il_pool_clear(pool);
		require(il_pool_shrink(pool) >= count * size);
		require_resident_below(before);
		il_pool_destroy(pool);
	}
}

Test(footprint, segments_that_share_a_block_come_and_go_without_harm_or_leak)
{
	const size_t size = 72, limit = test_under_checker() ? 2000 : 50000;
	const size_t heap = mallinfo2().uordblks + mallinfo2().hblkhd;
	struct il_pool *const pool =
		il_pool_create(size, 0, &(struct il_pool_options){ .limit = limit });
	uint64_t random = test_seed();

	for (int round = 0; round < 60; round++) {
		fill(pool, test_below(&random, 4) ? test_below(&random, limit) : limit, size);
		for (int gap = 0; gap < 8; gap++) {
			const uint64_t first = test_below(&random, limit);

			for (uint64_t n = test_below(&random, limit / 6); n--;)
				il_pool_remove_at(pool, (uint32_t)(first + n));
		}

		const size_t capacity = il_pool_capacity(pool), released = il_pool_shrink(pool);

		require(capacity <= limit &&
			released == (capacity - il_pool_capacity(pool)) * size);
		require_intact(pool, size);
	}
	il_pool_clear(pool);
	il_pool_destroy(pool);
	/* glibc counts its cache of small free blocks as in use. */
	require(test_under_checker() || mallinfo2().uordblks + mallinfo2().hblkhd < heap + 65536);
}

Test(footprint, a_pool_or_an_arena_that_shrinks_on_an_arena_stays_bounded)
{
	struct il_arena parent = IL_ARENA_INIT, child;
	const struct il_allocator *const allocator = il_arena_allocator(&parent);
	struct il_pool *const pool =
		il_pool_create(32, 0, &(struct il_pool_options){ .allocator = allocator });
	size_t used = 0;

	il_arena_init(&child, &(struct il_arena_options){ .allocator = allocator });
	for (int round = 0; round < (test_under_checker() ? 10 : 5000); round++) {
		fill(pool, 1000, 32);
		for (int i = 0; i < 100; i++)
			require(il_arena_zalloc(&child, 300, 0));
		require_intact(pool, 32);
		il_pool_clear(pool);
		il_arena_clear(&child);
		require(il_pool_shrink(pool) && il_arena_shrink(&child));
		require(!il_arena_capacity(&child));

		/* Other use of the arena comes and goes meanwhile. */
		const struct il_arena_mark mark = il_arena_get_mark(&parent);

		require(il_arena_zalloc(&parent, 100, 0));
		il_arena_rewind(&parent, mark);
		if (round < 2)
			used = il_arena_used(&parent);
		require(il_arena_used(&parent) == used);
	}
	il_pool_destroy(pool);
	il_arena_destroy(&child);
	il_arena_destroy(&parent);
}

Test(footprint, a_block_that_an_arena_reuses_has_one_owner_across_rewinds_and_clears)
{
	struct {
		unsigned char *at;
		size_t size, used;
	} blocks[40] = { 0 };
	struct il_arena arena = IL_ARENA_INIT;
	const struct il_allocator *const allocator = il_arena_allocator(&arena);
	struct il_arena_mark mark = il_arena_get_mark(&arena);
	uint64_t random = test_seed();
	size_t marked = 0;

	for (int step = 0; step < (test_under_checker() ? 3000 : 200000); step++) {
		const size_t i = test_below(&random, 40), op = test_below(&random, 400);
		const size_t align = (size_t)1 << test_below(&random, 7);

		if (blocks[i].at) {
			for (size_t j = 0; j < blocks[i].size; j++)
				require(blocks[i].at[j] == i);
			il_allocator_free(allocator, blocks[i].at, blocks[i].size);
			blocks[i].at = NULL;
		} else {
			blocks[i].size = 1 + test_below(&random, step % 2 ? 5 : 100) * 7;
			blocks[i].at = il_allocator_alloc(allocator, blocks[i].size, align);
			require(blocks[i].at && !((uintptr_t)blocks[i].at % align));
			memset(blocks[i].at, (int)i, blocks[i].size);
			blocks[i].used = il_arena_used(&arena);
		}
		if (op < 2) {
			if (op)
				il_arena_rewind(&arena, mark);
			else
				il_arena_clear(&arena);
			marked = op ? marked : 0;

			/* A late free of what has just gone is ignored. */
			for (size_t j = 0; j < 40; j++) {
				if (blocks[j].used <= marked)
					continue;
				il_allocator_free(allocator, op ? NULL : blocks[j].at,
						  blocks[j].size);
				blocks[j].at = NULL;
			}
		}
		if (op < 4) {
			mark = il_arena_get_mark(&arena);
			marked = il_arena_used(&arena);
		}
	}
	il_arena_destroy(&arena);
}

/* An allocator that has @most bytes for a block, and counts those that it grants. */
struct tally {
	size_t most, granted;
};

static void *tally_alloc(void *arg, size_t size, size_t align)
{
	struct tally *const tally = arg;

	if (size > tally->most)
		return NULL;
	require(++tally->granted < 100, "memory is being filled");
	return il_allocator_alloc(NULL, size, align);
}

static void tally_free(void *arg, void *block, size_t size)
{
	(void)arg;
	il_allocator_free(NULL, block, size);
}

static int reserve(const struct il_allocator *allocator, size_t size, size_t count)
{
	struct il_pool *const pool =
		il_pool_create(size, 0, &(struct il_pool_options){ .allocator = allocator });
	const int err = il_pool_reserve(pool, count);

	require(err ? !il_pool_capacity(pool) : il_pool_capacity(pool) >= count);
	il_pool_destroy(pool);
	return err;
}

Test(footprint, a_hopeless_reserve_is_refused_before_it_takes_memory)
{
	static char buffer[65536];
	struct tally tally = { .most = 1024 * MIB };
	const struct il_allocator tallied = { tally_alloc, tally_free, &tally };
	struct il_arena arena;
	struct rusage before, after;

	require(reserve(&tallied, 65536, 4000000000U) == -ENOMEM && tally.granted == 1);
	require(reserve(&tallied, SIZE_MAX / 4, 1000) == -ENOMEM && tally.granted == 2);

	/* This one fails halfway, and the arena has its room again. */
	il_arena_init_fixed(&arena, buffer, sizeof(buffer));
	require(reserve(il_arena_allocator(&arena), 64, 2000) == -ENOMEM);
	require(il_arena_used(&arena) < 512);
	il_arena_destroy(&arena);
	if (test_under_checker())
		return;

	/* A mapping that is shared, as that of a file would be, is outside RLIMIT_DATA. */
	void *const mapped = mmap(NULL, 1536 * MIB, PROT_READ | PROT_WRITE,
				  MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	require(mapped != MAP_FAILED);
	require(!setrlimit(RLIMIT_DATA, &(struct rlimit){ 1024 * MIB, 1024 * MIB }));
	il_arena_init_fixed(&arena, mapped, 1536 * MIB);
	require(!reserve(il_arena_allocator(&arena), MIB, 1200));
	il_arena_destroy(&arena);
	munmap(mapped, 1536 * MIB);

	getrusage(RUSAGE_SELF, &before);
	il_arena_init(&arena, NULL);
	for (size_t count = 40000000; count <= 4000000000U; count *= 100) {
		require(reserve(NULL, 64, count) == -ENOMEM);
		require(reserve(il_arena_allocator(&arena), 64, count) == -ENOMEM);
	}
	il_arena_destroy(&arena);
	getrusage(RUSAGE_SELF, &after);
	cr_assert_lt(after.ru_maxrss - before.ru_maxrss, 4096);
}
