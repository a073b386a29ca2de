// SPDX-License-Identifier: MIT
/* Saving and loading. */
#include "fixture.h"
#include "support/pool_bytes.h"

IL_POOL_DEFINE(longs, long);

static unsigned char image[1 << 20], second_image[sizeof(image)];
static unsigned int destructed;

static void count_destructed(void *object, void *arg)
{
	(void)object;
	(void)arg;
	destructed++;
}

static size_t save(const struct il_pool *pool, unsigned char *to)
{
	struct stream stream = { .data = to, .end = sizeof(image) };

	require(!il_pool_save(pool, stream_write, &stream));
	return stream.at;
}

static struct il_pool *load(size_t bytes, size_t size, const struct il_pool_options *options)
{
	struct stream stream = { .data = image, .end = sizeof(image) };
	struct il_pool *pool;

	require(!il_pool_load(&pool, size, 0, options, stream_read, &stream) && stream.at == bytes);
	return pool;
}

/* Returns the error of a load that must fail and leave no trace. */
static int refusal(struct stream stream, size_t size, size_t limit)
{
	const size_t before = heap.peak = heap.bytes;
	struct il_pool *pool = (void *)image;
	const int err =
		il_pool_load(&pool, size, 0, OPTIONS(.limit = limit, .dtor = count_destructed),
			     stream_read, &stream);

	require(err < 0 && !pool && heap.bytes == before && !destructed, "error %d", err);
	return err;
}

static struct stream golden_stream(void)
{
	memset(image, 0, 2 * sizeof(golden));
	memcpy(image, golden, sizeof(golden));
	return (struct stream){ .data = image, .end = sizeof(golden) };
}

static void discard(struct il_pool *pool)
{
	il_pool_clear(pool);
	il_pool_destroy(pool);
}

static il_handle add_marked(struct il_pool *pool, size_t size)
{
	il_handle handle;
	void *object = il_pool_add(pool, &handle);

	if (object)
		memset(object, (int)(handle.bits % 251), size);
	return handle;
}

/* Makes one random kind of call, and returns a digest of what it gave. */
static uint64_t act(struct il_pool *pool, size_t size, uint64_t seed, uint32_t span)
{
	const uint64_t dice = test_below(&seed, 100);
	const uint32_t index = test_below(&seed, span), count = test_below(&seed, span / 3);
	uint64_t digest = 0;

	for (uint32_t i = 0; i < count; i++) {
		if (dice < 35 && il_pool_count(pool) < span)
			digest = il_hash_u64(add_marked(pool, size).bits, digest);
		else if (dice >= 35 && dice < 45)
			digest += il_pool_remove_at(pool, test_below(&seed, span));
		else if (dice >= 45 && dice < 70)
			digest += il_pool_remove_at(pool, (index + i) % span);
	}
	if (dice >= 70 && dice < 82 && il_pool_at(pool, index))
		*il_pool_tag_(pool, index) = IL_POOL_LAST_GENERATION_ - dice % 2;
	else if (dice >= 82 && dice < 92)
		il_pool_shrink(pool);
	else if (dice >= 92 && dice < 98)
		digest = il_pool_reserve(pool, index);
	else if (dice >= 98)
		il_pool_clear(pool);
	return digest + il_pool_count(pool) + (il_pool_capacity(pool) << 16);
}

Test(pool, a_pool_loaded_at_any_moment_goes_on_as_the_saved_one)
{
	static const struct {
		size_t size, limit;
		uint32_t span;
	} cases[] = { { 8, 0, 1500 }, { 1, 700, 900 }, { 13, 9, 12 }, { 20, 256, 300 } };
	uint64_t seed = test_seed();

	for (size_t c = 0; c < sizeof(cases) / sizeof(cases[0]); c++) {
		const size_t size = cases[c].size;
		const struct il_pool_options *start = OPTIONS(.limit = cases[c].limit, .seed = 7);
		struct il_pool *kept = il_pool_create(size, 0, start);
		struct il_pool *copy = il_pool_create(size, 0, start);

		for (int step = 0; step < (test_under_valgrind() ? 60 : 1000); step++) {
			const uint64_t action = test_random(&seed);
			const size_t bytes = save(copy, image);

			require(bytes == save(kept, second_image) &&
				!memcmp(image, second_image, bytes));
			if (test_below(&seed, 3)) {
				discard(copy);
				/* With a destructor, add never counts through fresh slots. */
				copy = load(bytes, size,
					    OPTIONS(.seed = 8,
						    .dtor = step % 2 ? count_destructed : NULL));
			}
			for (uint32_t i = 0; i < cases[c].span; i++) {
				const il_handle handle = il_pool_handle_at(kept, i);

				require(il_pool_handle_at(copy, i).bits == handle.bits);
				require(!handle.bits || !memcmp(il_pool_get(copy, handle),
								il_pool_get(kept, handle), size));
			}
			require(act(kept, size, action, cases[c].span) ==
				act(copy, size, action, cases[c].span));
		}
		discard(kept);
		finish(copy);
	}
}

Test(pool, version_1_keeps_its_bytes_and_shares_a_stream)
{
	static const uint32_t next[][2] = { { 2, 1 }, { 0, 1 }, { 4, 0 }, { 5, 0 } };
	struct stream stream = { .data = image, .end = sizeof(image), .most = 1 };
	struct il_pool *pool = golden_replay(&counted);
	struct longs *typed = longs_create(NULL);
	longs_handle handle;

	*longs_add(typed, &handle) = -5;
	require(!il_pool_save(pool, stream_write, &stream));
	require(stream.at == sizeof(golden) && !memcmp(image, golden, sizeof(golden)));
	require(!il_pool_save_typed(longs, typed, stream_write, &stream));
	finish(pool);
	longs_clear(typed);
	longs_destroy(typed);

	stream = (struct stream){ .data = image, .end = stream.at, .most = 5 };
	require(!il_pool_load(&pool, GOLDEN_SIZE, 64, OPTIONS(), stream_read, &stream));
	require(!il_pool_load_typed(longs, &typed, NULL, stream_read, &stream));
	require(stream.at == stream.end && *longs_get(typed, handle) == -5);
	longs_clear(typed);
	longs_destroy(typed);

	const char *object = il_pool_get(pool, (il_handle){ 3ULL << 31 | (GOLDEN_GENERATION + 1) });

	require(object && !memcmp(object, "eee", 3) && !((uintptr_t)object % 64));
	require(!il_pool_contains(pool, (il_handle){ 3ULL << 31 | GOLDEN_GENERATION }));
	for (size_t i = 0; i < 4; i++)
		require(add(pool).bits ==
			((uint64_t)next[i][0] << 31 | (GOLDEN_GENERATION + next[i][1])));
	require(!il_pool_add(pool, NULL) && errno == ENOSPC);
	finish(pool);
}

Test(pool, truncated_damaged_or_forged_input_gives_no_pool)
{
	enum {
		CHAIN = sizeof(golden) - 8 - 4 * 4
	};
	static const struct {
		size_t at;
		uint32_t word;
		int err;
	} forgeries[] = {
		{ 0, 0, -EBADMSG },
		{ AT_VERSION, 2, -EOPNOTSUPP },
		{ AT_SIZE + 4, 1, -EINVAL },
		{ AT_FULL_LENGTH, 128, -EINVAL },
		{ AT_LIMIT, 5, -EBADMSG },
		{ AT_LIMIT, UINT32_MAX, -EBADMSG },
		{ AT_GENERATION, 0, -EBADMSG },
		{ AT_GENERATION, 1U << 31, -EBADMSG },
		{ AT_SEGMENTS, 1U << 24, -EBADMSG },
		{ AT_USABLE, 5, -EBADMSG },
		{ AT_CHAINED, UINT32_MAX, -EBADMSG },
		{ AT_LENGTH, 5, -EBADMSG },
		{ AT_LENGTH, 257, -EBADMSG },
		{ AT_RESIDENT, 0, -EBADMSG },
		{ AT_RESIDENT, 2, -EBADMSG },
		{ AT_TAGS + 4, 1U << 31, -EBADMSG }, /* a live generation of 0 */
		{ AT_TAGS + 4 * 6, 1, -EBADMSG },    /* a slot past the length */
		{ CHAIN + 12, 2, -EBADMSG },	     /* a cycle */
		{ CHAIN + 4, 2, -EBADMSG },	     /* a slot that follows itself */
		{ CHAIN, 1, -EBADMSG },		     /* a live slot */
		{ CHAIN, 6, -EBADMSG },		     /* a retired one */
		{ CHAIN, 256, -EBADMSG },
		{ CHAIN, IL_NO_INDEX, -EBADMSG },
	};
	struct stream stream;

	for (size_t i = 0; i < sizeof(golden); i++) {
		stream = golden_stream();
		image[i] ^= 1 << i % 8;
		require(refusal(stream, GOLDEN_SIZE, 0) ==
			(i / 4 == AT_VERSION / 4 ? -EOPNOTSUPP : -EBADMSG));
		stream = golden_stream();
		stream.end = i;
		require(refusal(stream, GOLDEN_SIZE, 0) == -EBADMSG);
	}
	for (size_t i = 0; i < sizeof(forgeries) / sizeof(forgeries[0]); i++) {
		stream = golden_stream();
		put_le(image + forgeries[i].at, forgeries[i].word, 4);
		seal(image, stream.end);
		require(refusal(stream, GOLDEN_SIZE, 0) == forgeries[i].err, "forgery %zu", i);
	}
	require(refusal(golden_stream(), GOLDEN_SIZE + 1, 0) == -EINVAL && !heap.peak);
	require(refusal(golden_stream(), 0, 0) == -EINVAL);
	require(refusal(golden_stream(), GOLDEN_SIZE, 5) == -ENOSPC && !heap.peak);
}

Test(pool, a_load_takes_memory_only_for_what_it_has_read)
{
	struct stream stream = golden_stream();

	put_le(image + AT_SEGMENTS, 0xffffff, 4);
	put_le(image + AT_LIMIT, 0xffffff00, 4);
	put_le(image + AT_USABLE, 0xffffff00, 4);
	put_le(image + AT_CHAINED, 0xffffff00, 4);
	seal(image, stream.end);
	require(refusal(stream, GOLDEN_SIZE, 0) == -EBADMSG && heap.peak < 2 * stream.end);
	stream.end = 300;
	require(refusal(stream, GOLDEN_SIZE, 0) == -EBADMSG && !heap.peak);

	/* Reserved room waits for the last checksum. These objects make short segments too. */
	const size_t huge = 70000;
	struct il_pool *pool = il_pool_create(huge, 0, OPTIONS());

	require(!il_pool_reserve(pool, 200));
	stream.end = save(pool, image) - 1;
	finish(pool);
	require(refusal(stream, huge, 0) == -EBADMSG && heap.peak < 2 * stream.end);
	pool = load(stream.end + 1, huge, OPTIONS());
	require(il_pool_capacity(pool) == 256);
	finish(pool);
}

Test(pool, a_higher_limit_lets_a_loaded_pool_grow_past_its_short_segment)
{
	/* On malloc(), segments 16 to 19 of this size share a block. */
	const size_t size = 256, limit = 16 * 256 + 3, more = 21 * 256;
	struct il_pool *pool = il_pool_create(size, 0, &(struct il_pool_options){ .limit = limit });
	const unsigned char *object;
	il_handle handle;

	require(!il_pool_reserve(pool, limit));

	const size_t bytes = save(pool, image);

	discard(pool);
	pool = load(bytes, size, &(struct il_pool_options){ .limit = more });
	while (add_marked(pool, size).bits)
		;
	require(il_pool_count(pool) == more);
	il_pool_for_each_handle(object, handle, pool)
		require(object[0] == handle.bits % 251 && object[size - 1] == object[0]);
	il_pool_clear(pool);
	require(il_pool_shrink(pool) >= more * size);
	discard(pool);
}

static void save_while_dying(void *object, void *pool)
{
	struct stream stream = golden_stream();

	(void)object;
	require(il_pool_save(*(struct il_pool **)pool, stream_write, &stream) == -EBUSY);
	destructed++;
}

Test(pool, each_failure_in_a_save_or_load_is_returned_and_leaks_nothing)
{
	static const ptrdiff_t answers[][3] = {
		/* of the function, of save, of load */
		{ -EPIPE, -EPIPE, -EPIPE },
		{ 0, -EIO, -EBADMSG },
		{ 1 << 20, -EIO, -EIO },
		{ PTRDIFF_MIN, -EIO, -EIO },
	};
	struct il_pool *pool = golden_replay(&counted), *loaded;
	struct stream stream;

	for (size_t end = 0; end < sizeof(golden); end += 3) {
		stream = golden_stream();
		stream.end = end;
		stream.at_end = answers[end % 4][0];
		require(refusal(stream, GOLDEN_SIZE, 0) == answers[end % 4][2]);
		require(il_pool_save(pool, stream_write, &stream) == answers[end % 4][1]);
	}
	require(il_pool_save(pool, NULL, NULL) == -EINVAL);
	require(il_pool_load(&loaded, 1, 0, NULL, NULL, NULL) == -EINVAL);
	finish(pool);

	/* Segments with objects, with only chained slots, and in reserve. */
	pool = il_pool_create(4, 0, OPTIONS());
	require(!il_pool_reserve(pool, 3000));
	for (uint32_t i = 0; i < 600; i++)
		add_marked(pool, 4);
	for (uint32_t i = 256; i < 512; i++)
		require(!il_pool_remove_at(pool, i));
	stream = (struct stream){ .data = image, .end = save(pool, image) };
	finish(pool);
	for (unsigned int nth = 1, failed = true; failed; nth++) {
		stream.at = 0;
		heap.fail_in = nth;

		const int err = il_pool_load(&pool, 4, 0, OPTIONS(), stream_read, &stream);

		failed = !heap.fail_in;
		require(failed ? err == -ENOMEM && !pool && !heap.bytes : !err && nth > 24);
	}
	heap.fail_in = 0;
	finish(pool);

	pool = il_pool_create(4, 0, OPTIONS(.dtor = save_while_dying, .arg = &pool));
	add(pool);
	finish(pool);
	require(destructed == 1);

	/* A stray write links a dead slot to itself, a live one, a fresh one, or nowhere. */
	static const uint32_t links[] = { 0, 1, 2, 512 };

	test_catch_bugs();
	for (size_t i = 0; !test_under_checker() && i < 4; i++) {
		pool = filled(2);
		require(!il_pool_reserve(pool, 257));

		void *dead = il_pool_at(pool, 0);

		/* Slot 2 is fresh and ends the chain or, where add has no fresh slots, is live. */
		if (links[i] == 2)
			memset(pool->fresh_ ? il_pool_slot_(pool, 2) : il_pool_add(pool, NULL),
			       0xff, 4);
		require(!il_pool_remove_at(pool, 0));
		memcpy(dead, &links[i], sizeof(links[i]));
		stream = golden_stream();
		require(il_pool_save(pool, stream_write, &stream) == -EINVAL && !stream.at);
		require(test_bug_count() == i + 1);
		finish(pool);
	}
}
