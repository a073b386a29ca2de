// SPDX-License-Identifier: MIT
#include <inlay/allocator.h>
#include <inlay/arena.h>

#include <string.h>
#include <valgrind/memcheck.h>

#include "support/support.h"

SUITE(arena);

int asan_poisoned(const void *byte) __asm__("__asan_address_is_poisoned") __attribute__((__weak__));

/* An allocator that counts what is out, and refuses blocks above a size. */
struct source {
	size_t bytes, calls, largest;
};

static void *source_alloc(void *arg, size_t size, size_t align)
{
	struct source *source = arg;

	source->calls++;
	if (size > source->largest)
		return NULL;
	source->bytes += size;
	return il_allocator_alloc(NULL, size, align);
}

static void source_free(void *arg, void *block, size_t size)
{
	((struct source *)arg)->bytes -= size;
	memset(block, 0xdd, size);
	il_allocator_free(NULL, block, size);
}

static void plain_free(void *arg, void *block, size_t size)
{
	(void)arg;
	il_allocator_free(NULL, block, size);
}

static bool aligned(const void *pointer, size_t align)
{
	return pointer && (uintptr_t)pointer % align == 0;
}

static bool filled(const unsigned char *bytes, size_t size, unsigned char value)
{
	return bytes[0] == value && !memcmp(bytes, bytes + 1, size - 1);
}

/* Without a checker there is nobody to ask. */
static bool access_is(bool allowed, const char *byte)
{
	char bits;

	if (asan_poisoned)
		return !asan_poisoned(byte) == allowed;
	return !test_under_valgrind() || (VALGRIND_GET_VBITS(byte, &bits, 1) == 1) == allowed;
}

Test(arena, bad_requests_and_lack_of_memory_change_nothing)
{
	struct source source = { .largest = 1000 };
	struct il_allocator allocator = { source_alloc, source_free, &source };
	const size_t bad[][2] = {
		{ 8, 3 },
		{ 8, 24 },
		{ 8, SIZE_MAX },
		{ SIZE_MAX, 1 },
		{ SIZE_MAX - 8, 64 },
		{ SIZE_MAX / 2 + 1, SIZE_MAX / 2 + 1 },
	};
	struct il_arena arena;

	for (size_t align = 1; align <= 8192; align *= 2) {
		void *block = il_allocator_alloc(NULL, 3, align);

		require(aligned(block, align));
		il_allocator_free(NULL, block, 3);
	}
	require(!il_allocator_alloc(&allocator, 0, 1) && !il_allocator_alloc(&allocator, 1, 0));
	il_allocator_free(&allocator, NULL, 8);
	il_allocator_free(&(struct il_allocator){ .alloc = source_alloc }, &source, 8);
	require(!source.calls && !source.bytes);

	/* The first block is too much for this source, so the arena settles for less. */
	require(!il_arena_init(&arena, &(struct il_arena_options){ .allocator = &allocator }));
	require(aligned(il_arena_alloc(&arena, 0, 0), 16));

	const size_t used = il_arena_used(&arena), calls = source.calls;

	for (size_t i = 0; i < sizeof(bad) / sizeof(bad[0]); i++) {
		require(!il_allocator_alloc(&allocator, bad[i][0], bad[i][1]));
		require(!il_arena_alloc(&arena, bad[i][0], bad[i][1]));
		require(!il_arena_zalloc(&arena, bad[i][0], bad[i][1]));
	}
	require(!il_arena_alloc_array(&arena, uint64_t, SIZE_MAX / 8 + 2));
	require(!il_arena_zalloc_array(&arena, uint64_t, SIZE_MAX / 8 + 2));
	require(source.calls == calls);
	require(!il_arena_alloc(&arena, 1000, 1));
	require(il_arena_init(&arena, &(struct il_arena_options){ .reserved_[3] = 1 }) == -EINVAL);
	require(il_arena_init(&arena,
			      &(struct il_arena_options){
				      .allocator = &(struct il_allocator){ 0 } }) == -EINVAL);
	require(il_arena_init(&arena, &(struct il_arena_options){ .buffer_size = 1 }) == -EINVAL);
	require(il_arena_init(&arena, &(struct il_arena_options){ .block_size = ~0UL }) == -EINVAL);
	require(il_arena_used(&arena) == used && il_arena_capacity(&arena) == source.bytes);
	il_arena_destroy(&arena);
	cr_assert_eq(source.bytes, 0);
}

Test(arena, objects_survive_growth_and_rewinds_to_later_marks)
{
	struct {
		struct il_arena_mark before;
		unsigned char *bytes;
		size_t size, used;
	} live[64];
	uint64_t state = test_seed();
	const size_t margin = test_under_checker() ? 24 : 0;
	char buffer[301];

	for (size_t with_buffer = 0; with_buffer < 2; with_buffer++) {
		struct il_arena arena = IL_ARENA_INIT;
		size_t n = 0;

		if (with_buffer)
			il_arena_init(&arena, &(struct il_arena_options){ .block_size = 1,
									  .buffer = buffer + 1,
									  .buffer_size = 300 });
		for (int step = 0; step < 3000; step++) {
			if (n == 64 || (n && !test_below(&state, 12))) {
				for (size_t i = 0; i < n; i++)
					require(filled(live[i].bytes, live[i].size, i + 1));
				n = test_below(&state, n);
				il_arena_rewind(&arena, live[n].before);
				require(il_arena_used(&arena) == live[n].used);
				if (!test_below(&state, 3))
					il_arena_shrink(&arena);
			}

			const size_t align = (size_t)1 << test_below(&state, 10);

			live[n].before = il_arena_get_mark(&arena);
			live[n].used = il_arena_used(&arena);
			live[n].size = 1 + test_below(&state, 1U << test_below(&state, 14));
			live[n].bytes = il_arena_zalloc(&arena, live[n].size, align);
			require(aligned(live[n].bytes, align) &&
				filled(live[n].bytes, live[n].size, 0));
			require(il_arena_used(&arena) - live[n].used - live[n].size <
				align + margin);
			memset(live[n].bytes, n + 1, live[n].size);
			n++;
		}
		il_arena_destroy(&arena);
		cr_assert_eq(il_arena_capacity(&arena), 0);
	}
}

Test(arena, endless_refills_reuse_a_bounded_number_of_blocks)
{
	struct source source = { .largest = SIZE_MAX };
	struct il_allocator allocator = { source_alloc, source_free, &source };
	struct il_arena arena;

	il_arena_init(&arena, &(struct il_arena_options){ .allocator = &allocator });

	/* Each fill has an object larger than any before, at another place in the order. */
	for (size_t round = 0; round < 1000; round++) {
		for (size_t i = 0; i < 8; i++)
			require(il_arena_alloc(&arena, i == round % 8 ? 4000 + 50 * round : 100,
					       8));
		require(il_arena_capacity(&arena) <= 4 * il_arena_used(&arena));
		il_arena_clear(&arena);
		require(!il_arena_used(&arena) && il_arena_capacity(&arena) == source.bytes);
	}
	cr_assert_leq(source.calls, 6);

	const size_t held = source.bytes;

	cr_assert_eq(il_arena_shrink(&arena), held);
	cr_assert_eq(source.bytes, 0);
}

Test(arena, a_huge_object_does_not_set_the_size_of_later_blocks)
{
	const size_t huge = (size_t)(test_under_checker() ? 16 : 256) << 20;
	struct source source = { .largest = SIZE_MAX };
	/* Without source_free(), which would touch all of it. */
	struct il_allocator allocator = { source_alloc, plain_free, &source };
	struct il_arena arena;

	for (size_t small = 1; small < 10000; small *= 90) {
		il_arena_init(&arena, &(struct il_arena_options){ .allocator = &allocator });
		source.calls = 0;
		for (int fill = 0; fill < 3; fill++) {
			require(il_arena_alloc(&arena, huge, 0));
			for (int i = 0; i < 200; i++) {
				require(il_arena_alloc(&arena, small, 1));
				require(fill || il_arena_capacity(&arena) - huge <=
							2 * (il_arena_used(&arena) - huge) + 16384);
			}
			il_arena_clear(&arena);
		}
		cr_assert_leq(source.calls, 10);
		il_arena_destroy(&arena);
	}
}

Test(arena, copies_are_exact_and_read_no_further_than_they_must)
{
	char *const unterminated = memcpy(malloc(3), (char[]){ 'a', 'b', 'c' }, 3);
	_Alignas(16) char buffer[24];
	struct il_arena arena;

	il_arena_init_fixed(&arena, memset(buffer, 'x', sizeof(buffer)), sizeof(buffer));
	require(!il_arena_strdup(&arena, NULL) && !il_arena_strndup(&arena, NULL, 1));
	require(il_arena_strdup(&arena, "one") == buffer);
	require(il_arena_strdup(&arena, "") == buffer + 4);
	require(il_arena_strndup(&arena, unterminated, 3) == buffer + 5);
	require(il_arena_strndup(&arena, "z\0z", SIZE_MAX) == buffer + 9);
	require(il_arena_strndup(&arena, "cut", 0) == buffer + 11);
	require(il_arena_memdup(&arena, "a\0b", 3, 1) == buffer + 12);
	require(!memcmp(buffer, "one\0\0abc\0z\0\0a\0b", 15));
	require(il_arena_memdup(&arena, NULL, 0, 0) == buffer + 16);

	require(!il_arena_strdup(&arena, "1234567") && !il_arena_strndup(&arena, "12345678", 7));
	require(!il_arena_memdup(&arena, "1234567", 8, 1) && !il_arena_memdup(&arena, "", 1, 3));
	cr_assert_str_eq(il_arena_strdup(&arena, "123456"), "123456");
	il_arena_destroy(&arena);
	free(unterminated);
}

Test(arena, a_fixed_buffer_is_used_to_the_last_byte_and_shared_with_sub_arenas)
{
	_Alignas(16) char buffer[1024];
	struct il_arena arena, sub;

	il_arena_init_fixed(&arena, NULL, 100);
	require(!il_arena_capacity(&arena) && !il_arena_alloc(&arena, 1, 1));
	il_arena_destroy(&arena);

	il_arena_init_fixed(&arena, buffer + 1, 100);
	for (size_t i = 0; i < 100; i++)
		require(il_arena_alloc(&arena, 1, 1) == buffer + 1 + i);
	require(!il_arena_alloc(&arena, 1, 1));
	il_arena_destroy(&arena);
	require(!il_arena_alloc(&arena, 1, 1));

	il_arena_init_fixed(&arena, buffer, sizeof(buffer));
	require(il_arena_init_sub(&sub, &arena, 1025) == -ENOMEM);
	require(!il_arena_init_sub(&sub, &arena, 64));
	require(il_arena_alloc(&sub, 64, 0) == buffer && !il_arena_alloc(&sub, 1, 1));

	il_arena_init(&sub, &(struct il_arena_options){ .allocator = il_arena_allocator(&arena) });

	char *const object = il_arena_zalloc(&sub, 800, 0);

	require(object >= buffer + 64 && object + 800 <= buffer + sizeof(buffer));
	require(!il_arena_alloc(&sub, 800, 0));
	il_arena_destroy(&sub);
	require(access_is(false, object));
	il_arena_destroy(&arena);
	for (size_t i = 0; i < sizeof(buffer); i++)
		require(access_is(true, buffer + i));
}

Test(arena, stale_marks_are_reported_and_checkers_see_only_live_objects)
{
	struct il_arena arena = IL_ARENA_INIT, other = IL_ARENA_INIT;
	const struct il_arena_mark start = il_arena_get_mark(&arena);
	char *const first = il_arena_alloc(&arena, 13, 1);
	const struct il_arena_mark middle = il_arena_get_mark(&arena);
	char *const second = il_arena_alloc(&arena, 8, 1);
	char *const far = il_arena_alloc(&arena, 10000, 1);
	const struct il_arena_mark end = il_arena_get_mark(&arena);

	require(access_is(false, first - 1) && access_is(false, first + 13));
	require(access_is(true, second) && access_is(true, far + 9999));
	test_catch_bugs();
	il_arena_rewind(&arena, middle);
	require(access_is(true, first + 12) && access_is(false, second));
	require(access_is(false, far) && access_is(false, far + 9999));
	require(il_arena_alloc(&arena, 8, 1) == second && !test_bug_count());

	il_arena_rewind(&arena, end);
	cr_assert_str_eq(test_last_bug().what, "stale mark");
	il_arena_rewind(&other, start);
	cr_assert_str_eq(test_last_bug().what, "mark of another arena");

	il_arena_clear(&arena);
	require(access_is(false, first));
	require(il_arena_alloc(&arena, 13, 1) == first);
	il_arena_rewind(&arena, start);
	require(test_bug_count() == 3 && il_arena_used(&arena) >= 13);
	il_arena_destroy(&arena);
}
