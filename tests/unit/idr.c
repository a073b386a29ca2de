// SPDX-License-Identifier: MIT
#include <inlay/arena.h>
#include <inlay/idr.h>

#include <string.h>

#include "../../lib/idr_tree.h"
#include "support/support.h"

SUITE(idr);

#define WORST_BYTES 128 /* for an id, as the manual promises */
#define MODEL_MOST 1500

/* An idr whose allocator can refuse, hands out dirty memory and knows how much is out. */
struct rig {
	struct il_idr idr;
	struct il_allocator allocator;
	size_t grants; /* how many more requests succeed */
	size_t bytes;
};

static void *rig_alloc(void *arg, size_t size, size_t align)
{
	struct rig *rig = arg;

	if (!rig->grants)
		return NULL;
	rig->grants--;
	rig->bytes += size;
	return memset(il_allocator_alloc(NULL, size, align), 0xa5, size);
}

static void rig_free(void *arg, void *block, size_t size)
{
	((struct rig *)arg)->bytes -= size;
	free(block);
}

static struct il_idr *rig_up(struct rig *rig)
{
	*rig = (struct rig){ .allocator = { rig_alloc, rig_free, rig }, .grants = SIZE_MAX };
	require(!il_idr_init(&rig->idr, &(struct il_idr_options){ .allocator = &rig->allocator }));
	return &rig->idr;
}

/* Never NULL, and with every pattern of low bits. */
static void *ptr_of(uint64_t number)
{
	static char places[4099];

	return &places[number % sizeof(places)];
}

/* The model: a sorted array. */
struct model {
	struct {
		uint32_t id;
		void *ptr;
	} at[MODEL_MOST];
	size_t count;
	uint32_t cursor;
};

static size_t model_rank(const struct model *model, uint32_t id)
{
	size_t low = 0, high = model->count;

	while (low < high) {
		const size_t middle = (low + high) / 2;

		if (model->at[middle].id < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static uint64_t model_free_from(const struct model *model, uint32_t first)
{
	uint64_t id = first;

	for (size_t i = model_rank(model, first); i < model->count && model->at[i].id == id; i++)
		id++;
	return id;
}

static void require_same(const struct il_idr *idr, const struct model *model)
{
	size_t i = 0;
	uint32_t id;

	require(!il_idr_check(idr) && il_idr_count(idr) == model->count);
	require(il_idr_empty(idr) == !model->count);
	il_idr_for_each(id, idr) {
		require(i < model->count && id == model->at[i].id);
		require(il_idr_find(idr, id) == model->at[i++].ptr);
	}
	require(i == model->count);
}

enum way {
	CHOSEN,
	LOWEST,
	CYCLIC,
	WAYS
};

/* Adds an id, after refusing in turn each block that this takes. Returns how many those were. */
static size_t add_both(struct rig *rig, struct model *model, enum way way, uint32_t first,
		       uint32_t last, void *ptr)
{
	const size_t bytes = rig->bytes;
	uint64_t expected = model_free_from(model, first);
	uint32_t id = ~(uint32_t)expected;
	size_t blocks = 0;
	int err;

	for (const struct il_idr before = rig->idr;; blocks++) {
		rig->grants = blocks;
		if (way == CHOSEN)
			err = il_idr_add(&rig->idr, first, ptr);
		else if (way == LOWEST)
			err = il_idr_alloc(&rig->idr, ptr, first, last, &id);
		else
			err = il_idr_alloc_cyclic(&rig->idr, ptr, first, last, &id);
		if (!err)
			break;
		require(rig->bytes == bytes && id == ~(uint32_t)expected);
		require(rig->idr.root_ == before.root_ && rig->idr.cursor_ == before.cursor_);
		if (err != -ENOMEM) {
			require(way == CHOSEN ? err == -EEXIST && expected != first :
						err == -ENOSPC && expected > last);
			return 0;
		}
		if (model->count < 100)
			require_same(&rig->idr, model);
	}
	if (way == CYCLIC && model->cursor > first && model_free_from(model, model->cursor) <= last)
		expected = model_free_from(model, model->cursor);
	if (way == CHOSEN)
		id = first;
	require(id == expected && id <= last, "got %u for %u to %u", id, first, last);
	if (way == CYCLIC)
		model->cursor = id + 1;

	const size_t i = model_rank(model, id);

	memmove(&model->at[i + 1], &model->at[i], (model->count++ - i) * sizeof(model->at[0]));
	model->at[i].id = id;
	model->at[i].ptr = ptr;
	return blocks;
}

/* Looks an id up in every way, gives it @ptr, and perhaps removes it. */
static void touch_both(struct il_idr *idr, struct model *model, uint32_t id, void *ptr, bool remove)
{
	const size_t i = model_rank(model, id);
	const bool used = i < model->count && model->at[i].id == id;
	void *old = idr, *found = idr;
	uint32_t next = id;

	if (il_idr_find_from(idr, id, &next, &found))
		require(i == model->count && next == id && found == idr);
	else
		require(i < model->count && next == model->at[i].id && found == model->at[i].ptr);
	require(il_idr_contains(idr, id) == used);
	require(il_idr_find(idr, id) == (used ? model->at[i].ptr : NULL));
	if (!used) {
		require(il_idr_replace(idr, id, ptr, &old) == -ENOENT);
		require(il_idr_remove(idr, id, &old) == -ENOENT && old == idr);
		return;
	}
	require(!il_idr_replace(idr, id, ptr, &old) && old == model->at[i].ptr);
	model->at[i].ptr = ptr;
	if (remove) {
		require(!il_idr_remove(idr, id, &old) && old == ptr);
		memmove(&model->at[i], &model->at[i + 1],
			(--model->count - i) * sizeof(model->at[0]));
	}
}

/* Grows to @most ids that differ from @centre in the bits of @mask, and shrinks to none. */
static size_t run_model(uint64_t *state, uint32_t centre, uint32_t mask, size_t most, bool refuse)
{
	static struct model model;
	struct rig rig;
	struct il_idr *const idr = rig_up(&rig);
	size_t blocks = 0;

	model.count = model.cursor = 0;
	for (size_t step = 0; step < 3 * most || model.count; step++) {
		const uint64_t dice = test_random(state);
		const uint32_t varying = dice % 64 ? mask : UINT32_MAX >> test_below(state, 32);
		uint32_t id = centre ^ ((uint32_t)test_random(state) & varying);
		void *const ptr = test_below(state, 8) ? ptr_of(dice) : NULL;

		if (model.count < most && test_below(state, 8) < (step < 3 * most ? 6 : 1)) {
			const uint32_t width = UINT32_MAX >> test_below(state, 32);
			const uint32_t last = id + width < id ? UINT32_MAX : id + width;
			const enum way way = (enum way)test_below(state, WAYS);

			blocks = il_size_max_(blocks, add_both(&rig, &model, way, id, last, ptr));
		} else {
			if (model.count && test_below(state, 4))
				id = model.at[test_below(state, model.count)].id;
			rig.grants = refuse && test_below(state, 16) ? 0 : SIZE_MAX;
			touch_both(idr, &model, id, ptr, test_below(state, 8));
		}
		require(refuse || rig.bytes <= WORST_BYTES * model.count);
		if (step % (most / 8) == 0)
			require_same(idr, &model);
	}
	require(!rig.bytes && !idr->root_);
	return blocks;
}

Test(idr, agrees_with_a_model_while_every_allocation_fails_once)
{
	static const uint32_t masks[] = { 0, 0x3f, 0x7ff, 0xffff, 0xc000041f, 0x42108421, ~0U };
	const size_t rounds = test_under_valgrind() ? 1 : 6;
	uint64_t state = test_seed();
	size_t blocks = 0;

	for (size_t i = 0; i < rounds * 3 * sizeof(masks) / sizeof(masks[0]); i++) {
		const uint32_t centres[] = { 0, UINT32_MAX - 40, (uint32_t)test_random(&state) };
		const size_t most = i % 4 ? 80 : MODEL_MOST;

		blocks = il_size_max_(blocks, run_model(&state, centres[i % 3], masks[i % 7], most,
							test_below(&state, 2)));
	}
	require(blocks > 10, "no list was spread over a branch");
}

Test(idr, finds_each_hole_in_a_long_run_and_knows_both_ends)
{
	const uint32_t count = 34000, firsts[] = { 0, (1U << 30) - 33000, 0U - count };
	uint32_t id;

	for (size_t i = 0; i < 3; i++) {
		const uint32_t first = firsts[i], last = first + (count - 1);
		struct il_idr idr = IL_IDR_INIT;

		for (uint32_t n = 0; n < count; n++)
			require(!il_idr_alloc(&idr, NULL, first, last, &id) && id == first + n);
		for (uint32_t n = 0; n < count; n += 1023) {
			require(il_idr_alloc_cyclic(&idr, NULL, first, last, &id) == -ENOSPC);
			require(!il_idr_remove(&idr, last - n, NULL));
			require(!il_idr_alloc_cyclic(&idr, NULL, first, last, &id));
			require(id == last - n);
		}
		require(il_idr_alloc(&idr, NULL, last, first, &id) == -EINVAL);
		require(il_idr_alloc_cyclic(&idr, NULL, last, first, &id) == -EINVAL);
		require(il_idr_alloc(&idr, NULL, 0, UINT32_MAX, NULL) == -EINVAL);
		require(!il_idr_find_from(&idr, last, NULL, NULL));
		require(!il_idr_check(&idr) && il_idr_count(&idr) == count);

		il_idr_clear(&idr);
		require(!il_idr_alloc_cyclic(&idr, NULL, 0, UINT32_MAX, &id));
		require(id == last - count / 1023 * 1023 + 1 && il_idr_count(&idr) == 1);
		il_idr_destroy(&idr);
		require(!memcmp(&idr, &(struct il_idr){ 0 }, offsetof(struct il_idr, cursor_)));
		require(!il_idr_alloc_cyclic(&idr, NULL, 0, UINT32_MAX, &id) && !id);
		il_idr_destroy(&idr);
	}
}

Test(idr, a_loop_sees_what_its_body_leaves_ahead)
{
	struct il_idr idr = IL_IDR_INIT;
	uint32_t id, seen = 0;
	const char *pos;

	for (uint32_t i = 0; i < 900; i++)
		require(!il_idr_add(&idr, i * i, i % 3 ? ptr_of(i) : NULL));
	il_idr_for_each_entry(pos, id, &idr) {
		const uint32_t i = 3 * seen++ + 1;

		if (id == UINT32_MAX)
			continue;
		require(id == i * i && pos == ptr_of(i));
		require(!il_idr_remove(&idr, id, NULL));
		require(!il_idr_remove(&idr, (i + 1) * (i + 1), NULL));
		if (i == 1)
			require(!il_idr_add(&idr, UINT32_MAX, &idr));
		id = 0;
	}
	require(!pos && seen == 301 && il_idr_count(&idr) == 301);
	il_idr_for_each(id, &idr) {
		il_idr_destroy(&idr);
		seen++;
	}
	require(seen == 302);
}

Test(idr, memory_follows_the_ids_that_are_left)
{
	const uint32_t count = 8192, strides[] = { 1, 5, 32, 1025, 0x9e3779b1 };
	struct rig rig;
	struct il_idr *const idr = rig_up(&rig);

	for (size_t s = 0; s < sizeof(strides) / sizeof(strides[0]); s++) {
		for (uint32_t i = 0; i < count; i++)
			require(!il_idr_add(idr, i * strides[s], NULL));
		require(rig.bytes <= (strides[s] == 1 ? 10 : 40) * count);
		for (uint32_t gap = 1; gap < count; gap *= 2) {
			for (uint32_t i = gap; i < count; i += 2 * gap)
				require(!il_idr_remove(idr, i * strides[s], NULL));
			require(rig.bytes <= 64 * il_idr_count(idr) && !il_idr_check(idr));
		}
		il_idr_clear(idr);
		require(!rig.bytes);
	}
}

Test(idr, an_arena_stops_growing_however_often_it_fills_and_empties)
{
	const uint32_t rounds = test_under_valgrind() ? 200 : 5000;
	struct il_arena arena = IL_ARENA_INIT;
	struct il_allocator no_free = *il_arena_allocator(&arena);
	const struct il_allocator *const allocators[] = { &no_free, il_arena_allocator(&arena) };
	uint64_t state = test_seed();
	struct il_idr idr;
	uint32_t id;

	no_free.free = NULL;
	for (size_t a = 0; a < 2; a++) {
		require(!il_idr_init(&idr, &(struct il_idr_options){ .allocator = allocators[a] }));
		for (uint32_t round = 0; round < rounds; round++) {
			const uint32_t mask = UINT32_MAX >> round % 32;

			for (uint32_t i = 0; i < 100; i++)
				require(!il_idr_alloc(&idr, NULL, test_random(&state) & mask,
						      UINT32_MAX, &id));
			if (round % 3 == 0)
				il_idr_clear(&idr);
			il_idr_for_each(id, &idr)
				require(!il_idr_remove(&idr, id, NULL));
			require(il_idr_empty(&idr) && il_arena_used(&arena) < 16384);
		}
		il_idr_destroy(&idr);
		il_arena_destroy(&arena);
	}
}

/* Flips bits of a field, and flips them back. */
#define require_noticed(idr, field, bits)              \
	do {                                           \
		(field) ^= (bits);                     \
		require(il_idr_check(idr) == -EINVAL); \
		(field) ^= (bits);                     \
		require(!il_idr_check(idr));           \
	} while (0)

Test(idr, bad_options_and_a_damaged_tree_are_refused)
{
	const struct il_allocator no_alloc = { 0 };
	struct il_idr idr;

	require(il_idr_init(&idr, &(struct il_idr_options){ .allocator = &no_alloc }) == -EINVAL);
	require(il_idr_init(&idr, &(struct il_idr_options){ .reserved_[3] = 1 }) == -EINVAL);
	require(!il_idr_init(&idr, NULL));
	for (uint32_t id = 0; id < 35; id++)
		require(!il_idr_add(&idr, id, &idr));

	struct idr_node *const branch = idr_node(idr.root_), *page = idr_node(branch->slots[0]);
	struct idr_list *const list = branch->slots[1];

	require_noticed(&idr, idr.count_, 1);
	require_noticed(&idr, branch->base, 1);
	require_noticed(&idr, branch->used, 1);
	require_noticed(&idr, branch->used, 4);
	require_noticed(&idr, branch->full, 1);
	require_noticed(&idr, branch->full, 2);
	require_noticed(&idr, page->base, 32);
	require_noticed(&idr, page->count, 1);
	require_noticed(&idr, page->full, 8);
	require_noticed(&idr, list->count, 64);
	require_noticed(&idr, list->room, 1);
	require_noticed(&idr, list->ids[0], 32);
	require_noticed(&idr, list->ids[1], 1);
	require_noticed(&idr, list->ids[2], 64);
	branch->slots[1] = idr.root_;
	require(il_idr_check(&idr) == -EINVAL);
	branch->slots[1] = list;
	il_idr_destroy(&idr);
}
