// SPDX-License-Identifier: MIT
#include <valgrind/memcheck.h>

#include "fixture.h"

SUITE(pool);

IL_POOL_DEFINE(ints, int);

int asan_poisoned(const void *byte) __asm__("__asan_address_is_poisoned") __attribute__((weak));

enum {
	MOST = 700,
	STEPS = 6000
};

struct model {
	struct {
		il_handle handle;
		unsigned char *object;
	} slots[MOST];
	il_handle dead[STEPS + MOST];
	size_t count, deaths;
};

static void model_compare(const struct model *model, struct il_pool *pool, size_t size)
{
	unsigned char *object;
	il_handle handle;
	size_t seen = 0;

	il_pool_for_each_handle(object, handle, pool) {
		const uint32_t i = il_handle_index(handle);

		require(i < MOST);
		require(object == model->slots[i].object && object == il_pool_get(pool, handle));
		require(handle.bits == model->slots[i].handle.bits);
		require(object[0] == (i & 255) && object[size - 1] == (i & 255));
		seen++;
	}
	require(seen == model->count && !handle.bits);
	for (size_t i = 0; i < model->deaths; i++)
		require(il_pool_remove(pool, model->dead[i]) == -ENOENT);
}

static void model_forget(struct model *model, uint32_t i)
{
	if (!model->slots[i].object)
		return;
	model->dead[model->deaths++] = model->slots[i].handle;
	memset(&model->slots[i], 0, sizeof(model->slots[i]));
	model->count--;
}

static void model_run(uint64_t *seed, size_t size, size_t align)
{
	struct il_pool *pool = il_pool_create(size, align, OPTIONS(.limit = MOST));
	struct model *model = calloc(1, sizeof(*model));
	uint32_t freed = IL_NO_INDEX;

	for (int step = 1; step <= STEPS; step++) {
		uint32_t i = test_below(seed, MOST);
		const uint64_t dice = test_below(seed, 1000);
		il_handle handle = model->slots[i].handle;

		require(il_pool_at(pool, i) == model->slots[i].object);
		require(il_pool_handle_at(pool, i).bits == handle.bits);
		if (dice < 600 && model->count == MOST) {
			require(!il_pool_add(pool, &handle) && errno == ENOSPC && !handle.bits);
		} else if (dice < 600) {
			unsigned char *object = il_pool_add(pool, &handle);

			i = il_handle_index(handle);
			require(i < MOST && !model->slots[i].object &&
				!((uintptr_t)object % align));
			require(freed == IL_NO_INDEX || i == freed);
			model->slots[i].handle = handle;
			model->slots[i].object = memset(object, i & 255, size);
			model->count++;
			freed = IL_NO_INDEX;
		} else if (dice < 990) {
			require(il_pool_remove_at(pool, i) == (handle.bits ? 0 : -ENOENT));
			freed = handle.bits ? i : freed;
			model_forget(model, i);
		} else if (dice < 998) {
			require(!il_pool_reserve(pool, i) && il_pool_capacity(pool) >= i);
		} else {
			for (uint32_t j = i / 2; j < i / 2 + MOST / 2; j++) {
				il_pool_remove_at(pool, j);
				model_forget(model, j);
			}

			const size_t before = heap.bytes, released = il_pool_shrink(pool);

			require(released == before - heap.bytes);
			freed = IL_NO_INDEX;
		}
		if (step == STEPS / 2) {
			il_pool_clear(pool);
			for (i = 0; i < MOST; i++)
				model_forget(model, i);
			freed = 0;
		}
		require(il_pool_count(pool) == model->count && il_pool_capacity(pool) <= MOST);
		if (step % 500 == 0)
			model_compare(model, pool, size);
	}
	free(model);
	finish(pool);
}

Test(pool, agrees_with_a_model_at_any_size_and_alignment)
{
	static const size_t shapes[][2] = { { 1, 1 }, { 4, 4 }, { 7, 1 }, { 24, 8 }, { 3, 256 } };
	uint64_t seed = test_seed();

	for (size_t i = 0; i < sizeof(shapes) / sizeof(shapes[0]); i++)
		model_run(&seed, shapes[i][0], shapes[i][1]);

	struct il_pool *pool = il_pool_create(9 << 20, 0, OPTIONS());

	require(il_pool_get(pool, add(pool)) != il_pool_get(pool, add(pool)) &&
		heap.bytes < 19 << 20);
	finish(pool);

	require(!il_pool_create(0, 0, NULL) && errno == EINVAL);
	require(!il_pool_create(SIZE_MAX, 0, NULL) && !il_pool_create(8, 3, NULL));
	require(!il_pool_create(8, 0, OPTIONS(.reserved_[3] = 1)));
	il_pool_destroy(NULL);
}

Test(pool, only_a_live_objects_own_handle_is_accepted)
{
	struct il_pool *pool = il_pool_create(4, 0, OPTIONS(.limit = 1, .seed = 1));
	struct il_pool *twin = il_pool_create(4, 0, &(struct il_pool_options){ .seed = 1 });
	struct il_pool *other = il_pool_create(4, 0, &(struct il_pool_options){ .seed = 2 });
	il_handle first = add(pool), last;

	require(add(twin).bits == first.bits && !il_pool_get(pool, add(other)));
	require(!il_pool_get(pool, (il_handle){ 0 }));
	for (int bit = 0; bit < 64; bit++)
		require(!il_pool_get(pool, (il_handle){ first.bits ^ 1ULL << bit }));
	require(!il_pool_remove(pool, first) && il_pool_remove(pool, first) == -ENOENT);
	require(!il_pool_get(pool, (il_handle){ first.bits + 1 }));

	/* The slot's last two lives, with a shrink between them. Another slot then stands in. */
	*il_pool_tag_(pool, 0) = IL_POOL_DEAD_ + IL_POOL_LAST_GENERATION_ - 1;
	for (int life = 0; life < 5; life++) {
		last = add(pool);
		require((il_handle_index(last) == 0) == (life < 2) && !il_pool_add(pool, NULL));
		require(!il_pool_get(pool, first) && !il_pool_remove(pool, last));
		require(il_pool_capacity(pool) == (life != 1));
		require(life % 2 || il_pool_shrink(pool));
		require(!il_pool_get(pool, last) && !il_pool_get(pool, (il_handle){ 0 }));
	}
	finish(pool);

	require(!il_pool_remove(twin, first) && il_pool_remove(twin, first) == -ENOENT);
	require(il_handle_index(add(twin)) != il_handle_index(add(twin)));
	finish(twin);
	finish(other);

	struct ints *numbers = ints_create(NULL), *strangers = ints_create(NULL);
	ints_handle handle, visited;
	int *number = memset(ints_add(numbers, &handle), IL_POOL_POISON, sizeof(int)), *pos;

	require(ints_add(strangers, NULL) && !ints_contains(strangers, handle));
	require(ints_get(numbers, handle) == number && !ints_remove_at(strangers, 0));
	require(ints_at(numbers, ints_handle_index(handle)) == number && ints_count(numbers) == 1);
	il_pool_for_each_typed(ints, pos, visited, numbers)
		require(pos == number && !ints_remove(numbers, visited));
	require(ints_empty(numbers) && !pos && !ints_handle_at(numbers, 0).bits);
	ints_destroy(numbers);
	ints_destroy(strangers);
}

Test(pool, a_walk_sees_each_survivor_once_whatever_it_removes)
{
	static const uint32_t five[] = { 0, 1, 63, 64, 256 };
	struct il_pool *pool = filled(0);
	uint32_t index;
	void *pos;

	il_pool_for_each_entry(pos, pool)
		require(false);
	for (unsigned int n = 0; n < 32 * 6; n++) {
		unsigned int pattern = n % 32, victim = n / 32; /* 5 is the cursor itself */

		while (il_pool_count(pool) < 257)
			add(pool);
		for (uint32_t i = 0, k = 0; i < 257; i++)
			if (i != five[k] || !(pattern >> k++ & 1))
				require(!il_pool_remove_at(pool, i));
		il_pool_for_each(index, pool) {
			require(pattern && index == five[__builtin_ctz(pattern)]);
			pattern &= (pattern - 1) & ~(1U << victim);
			il_pool_remove_at(pool, victim < 5 ? five[victim] : index);
			il_pool_shrink(pool);
		}
		require(!pattern && index == IL_NO_INDEX);
		il_pool_clear(pool);
		il_pool_shrink(pool);
	}
	finish(pool);

	/* Growth under the cursor moves the directory, and no object. */
	pool = filled(1);
	void *held = il_pool_at(pool, 0);

	il_pool_for_each(index, pool)
		while (il_pool_count(pool) < 10000)
			add(pool);
	require(il_pool_at(pool, 0) == held);
	for (uint32_t i = 0; i < 10000; i++)
		require(i == 7777 || !il_pool_remove_at(pool, i));
	il_pool_for_each_entry(pos, pool)
		require(pos == il_pool_at(pool, 7777) && !il_pool_remove_at(pool, 7777));
	require(il_pool_empty(pool));
	finish(pool);
}

Test(pool, growth_is_cheap_and_a_failed_one_changes_nothing)
{
	heap.fail_in = 1;
	require(!il_pool_create(8, 0, OPTIONS()) && errno == ENOMEM);

	/* A reserve takes a directory, a hole's slots and two segments; an add, all but the hole. */
	for (unsigned int n = 1; n <= 9; n++) {
		const bool reserve = n <= 6;
		struct il_pool *pool = il_pool_create(16, 0, OPTIONS());

		/* Reserved in one go, the directory has no room to spare. */
		require(!il_pool_reserve(pool, 512));
		while (il_pool_count(pool) < 512)
			add(pool);

		il_handle kept = il_pool_handle_at(pool, 300), handle = kept;
		void *object = il_pool_get(pool, kept);

		for (uint32_t i = 0; reserve && i <= 256; i++)
			il_pool_remove_at(pool, i);
		il_pool_shrink(pool);

		const size_t bytes = heap.bytes, capacity = il_pool_capacity(pool);

		heap.fail_in = reserve ? n : n - 6;
		if (reserve)
			require(il_pool_reserve(pool, 1024) == -ENOMEM);
		else
			require(!il_pool_add(pool, &handle) && errno == ENOMEM && !handle.bits);
		require(heap.bytes == bytes && il_pool_capacity(pool) == capacity);
		require(il_pool_get(pool, kept) == object);
		require(il_handle_index(add(pool)) == (reserve ? 256 : 512));
		require(!il_pool_reserve(pool, 1024) && il_pool_reserve(pool, SIZE_MAX) == -ENOSPC);
		heap.fail_in = 1;
		while (il_pool_count(pool) < 1024)
			add(pool);
		heap.fail_in = 0;
		finish(pool);
	}

	struct il_pool *pool = filled(0);

	for (size_t n = 2048; n < 100000; n += 256)
		require(!il_pool_reserve(pool, n) && heap.bytes <= 16 * n + n * 9 / 2);
	finish(pool);
}

static struct il_pool *meddled;
static unsigned int destructed;

/* Each object holds its handle. One in ten removes the next and adds another. */
static void meddle(void *object, void *arg)
{
	const il_handle self = *(il_handle *)object;

	require(arg == &meddled && il_pool_remove(meddled, self) == -ENOENT);
	if (destructed++ % 10)
		return;
	il_pool_remove_at(meddled, il_handle_index(self) + 1);
	require(!il_pool_shrink(meddled));

	const il_handle added = add(meddled);

	*(il_handle *)il_pool_get(meddled, added) = added;
	require(((il_handle *)object)->bits == self.bits);
}

Test(pool, each_object_is_destructed_once_even_if_the_destructor_uses_the_pool)
{
	meddled = il_pool_create(sizeof(il_handle), 0, OPTIONS(.dtor = meddle, .arg = &meddled));
	for (int i = 0; i < 256; i++) {
		const il_handle handle = add(meddled);

		*(il_handle *)il_pool_get(meddled, handle) = handle;
	}
	require(!il_pool_remove_at(meddled, 5) && destructed == 2 && il_pool_count(meddled) == 255);
	il_pool_destroy(meddled);
	require(destructed == 256 + 29 && heap.bytes == 0);
}

static bool forbidden(const char *byte)
{
	char bits;

	return asan_poisoned ? asan_poisoned(byte) : VALGRIND_GET_VBITS(byte, &bits, 1) == 3;
}

Test(pool, misuse_of_a_dead_slot_is_noticed)
{
	test_catch_bugs();
	for (size_t size = 1; test_under_checker() && size < 20; size++) {
		struct il_pool *pool = il_pool_create(size, 1, OPTIONS());
		char *a = il_pool_add(pool, NULL), *b = il_pool_add(pool, NULL);

		require(!il_pool_remove_at(pool, 0) && forbidden(a) && forbidden(a + size - 1));
		require(!forbidden(b) && !forbidden(b + size - 1) && forbidden(b + size));
		require(il_pool_add(pool, NULL) == a && !forbidden(a + size - 1));
		il_pool_clear(pool);
		require(forbidden(a) && forbidden(b));
		finish(pool);
	}

	struct il_pool *pool = filled(2);
	unsigned char *dead = il_pool_at(pool, 0);
	static const uint32_t links[] = { 0, 1, 256, IL_NO_INDEX };

	for (size_t i = 0; !test_under_checker() && i < 4; i++) {
		require(!il_pool_remove_at(pool, 0));
		memcpy(dead, &links[i], sizeof(links[i]));
		require(il_pool_add(pool, NULL) == dead);
		require(links[i] == IL_NO_INDEX || !il_pool_add(pool, NULL));
		require(il_handle_index(add(pool)) == 2 + i &&
			test_bug_count() == (i < 3 ? i + 1 : 3));
	}
	if (IL_DEBUG_ && !test_under_checker()) {
		require(!il_pool_remove_at(pool, 0) && dead[4] == IL_POOL_POISON);
		dead[15] = 0;
		require(!il_pool_add(pool, NULL) && test_last_bug().object == dead);
		require(il_pool_add(pool, NULL) == dead);
	}
	il_pool_destroy(pool);
	if (IL_DEBUG_) {
		cr_assert_str_eq(test_last_bug().what, "pool destroyed with live objects");
		finish(pool);
	}
	require(heap.bytes == 0);
}
