// SPDX-License-Identifier: MIT
/* The memory of the bookkeeping: it is sound, and it goes back to the system with the load. */
#include <sys/wait.h>

#include "../../../lib/slab/os/meta.h"
#include "racer.h"

static bool is_zero(const char *block, size_t bytes)
{
	return !block[0] && !memcmp(block, block + 1, bytes - 1);
}

Test(slab, bookkeeping_blocks_come_zeroed_and_keep_their_bytes_through_trims, WITHOUT_CHECKER)
{
	static struct {
		char *start;
		size_t bytes;
	} blocks[1500];
	const long mapped = ledger().mapped;
	uint64_t random = test_seed();

	for (size_t step = 0; step < 20 * COUNT_OF(blocks); step++) {
		const size_t i = test_below(&random, COUNT_OF(blocks));
		const size_t most = (size_t)2 << test_below(&random, 15);

		if (blocks[i].start) {
			require(has_stamp(blocks[i].start, blocks[i].bytes, i));
			memset(blocks[i].start, 0xff, blocks[i].bytes);
		}
		il_meta_free(blocks[i].start);
		blocks[i].bytes = step % 2 ? most : 1 + test_below(&random, most);
		blocks[i].start = il_meta_alloc(blocks[i].bytes);
		require(blocks[i].start && (uintptr_t)blocks[i].start % 64 == 0);
		require(is_zero(blocks[i].start, blocks[i].bytes));
		stamp(blocks[i].start, blocks[i].bytes, i);
		if (step % 100 == 0)
			il_meta_trim();
	}
	for (size_t i = 0; i < COUNT_OF(blocks); i++) {
		require(!blocks[i].start || has_stamp(blocks[i].start, blocks[i].bytes, i));
		il_meta_free(blocks[i].start);
	}
	il_meta_trim();
	cr_assert_eq(ledger().mapped, mapped);
}

Test(slab, trim_releases_the_pages_between_blocks_even_after_a_refusal, WITHOUT_CHECKER)
{
	enum {
		N = 40000,
		BYTES = 320,
		SPARED = 400 /* one block in so many, which is in every other sheet */
	};
	void **blocks = new_array(N);
	const long mapped = ledger().mapped;
	const size_t before = resident_bytes(), page = (size_t)sysconf(_SC_PAGESIZE);

	for (size_t i = 0; i < N; i++)
		require((blocks[i] = il_meta_alloc(BYTES)));
	cr_assert_leq(resident_since(before), N * BYTES * 51 / 50);
	for (size_t i = 0; i < N; i++)
		il_meta_free(i % SPARED ? blocks[i] : NULL);
	fault_any_after(0, false);
	il_meta_trim();
	require(fault_clear());
	il_meta_trim();
	cr_assert_leq(resident_since(before), 3 * page * N / SPARED);
	for (size_t i = 0; i < N; i += SPARED)
		il_meta_free(blocks[i]);
	il_meta_trim();
	cr_assert_eq(ledger().mapped, mapped);
	free(blocks);
}

Test(slab, load_needs_no_malloc_and_leaves_no_bookkeeping_behind, WITHOUT_CHECKER)
{
	enum {
		N = 1000000
	};
	struct lot lot = { plain_cache(24), N, new_array(N) };
	struct worker worker;

	worker_start(&worker);

	const size_t before = resident_bytes(), page = (size_t)sysconf(_SC_PAGESIZE);
	const long blocks = ledger().blocks;

	for (int reaps = 0; reaps < 2; reaps++) {
		take_lot(&lot);
		cr_assert_eq(ledger().blocks, blocks);
		worker_run(&worker, give_lot, &lot);
		if (reaps) {
			il_cache_reap_all();
			il_cache_reap_all();
		} else {
			il_cache_shrink(lot.cache);
		}
		cr_assert_leq(resident_since(before), 32 * page);
	}
	worker_stop(&worker);
	cr_assert_eq(il_cache_destroy(lot.cache), 0);
	free(lot.objects);
}

Test(slab, large_blocks_of_bookkeeping_share_their_mappings, WITHOUT_CHECKER)
{
	const size_t before = mapping_count();
	void *blocks[500];

	for (size_t i = 0; i < COUNT_OF(blocks); i++)
		require((blocks[i] = il_meta_alloc(IL_META_MAX_SHARED + 1 + 100 * i)));
	cr_assert_leq(mapping_count(), before + COUNT_OF(blocks) / 10);
	for (size_t i = 0; i < COUNT_OF(blocks); i++)
		il_meta_free(blocks[i]);
}

Test(slab, short_lived_caches_reuse_their_bookkeeping_without_system_calls, WITHOUT_CHECKER)
{
	enum {
		N = 1000
	};
	const long calls = ledger().system_calls;

	for (size_t i = 0; i < N; i++) {
		struct il_cache *cache = plain_cache(64);

		cycle(cache, 64, 1);
		require(!il_cache_destroy(cache));
	}

	/* Up to five calls map, trim, mark and unmap the chunk of each. */
	cr_assert_leq(ledger().system_calls - calls, 6 * N);
}

Test(slab, trim_stops_at_the_first_refusal, WITHOUT_CHECKER)
{
	void *blocks[100];

	for (size_t i = 0; i < COUNT_OF(blocks); i++)
		require((blocks[i] = il_meta_alloc(IL_META_MAX_SHARED)));
	for (size_t i = 0; i < COUNT_OF(blocks); i++)
		il_meta_free(blocks[i]);
	fault_any_after(0, false);
	il_meta_trim();

	const long refusals = fault_clear();

	cr_assert(refusals >= 1 && refusals <= 2, "%ld", refusals);
}

#ifdef IL_PARK_POINTS
static void free_block(void *block)
{
	il_meta_free(block);
}

Test(slab, child_finds_the_sheet_that_another_thread_was_filing, WITHOUT_CHECKER)
{
	const long mapped = ledger().mapped;
	void *kept = il_meta_alloc(100), *freed = il_meta_alloc(100);
	struct racer racer;
	int status;

	expect_stop(racer_start(&racer, free_block, freed, "meta-file"), "meta-file");

	const pid_t child = fork();

	if (!child) {
		alarm(20);
		require(il_meta_alloc(100) == freed);
		il_meta_free(freed);
		il_meta_free(kept);
		il_meta_trim();
		_exit(ledger().mapped != mapped);
	}
	require(waitpid(child, &status, 0) == child);
	cr_assert_eq(status, 0);
	racer_finish(&racer);
	il_meta_free(kept);
}
#endif
