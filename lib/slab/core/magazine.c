// SPDX-License-Identifier: MIT
/*
 * The thread-local table that the inline path reads, the bulk forms of its pop and push, and the
 * closing and sealing of magazines. See "Taking a magazine back" in docs/slab/design.md.
 */
#include "magazine.h"

#include "../../checker.h"
#include "../os/barrier.h"

/* Bounds on base_rounds. Objects too large for two in that many bytes get no magazines. */
#define MAGAZINE_BASE_ROUNDS (2 * IL_BATCH)
#define MAGAZINE_BASE_BYTES ((size_t)256 << 10)

/* Keeps the array of the smallest objects to 512 KiB. */
#define MAGAZINE_MAX_ROUNDS 65536U

__thread struct il_thread *il_self;

/*
 * The address of magazine_this_copy tells this copy of the library from any other in the process.
 * The table is weak, so that the compiler cannot assume that this file's references to it bind to
 * this definition.
 */
static char magazine_this_copy;

__attribute__((__weak__)) __thread struct il_cache_thread_v2_ il_cache_table_v2_ = {
	.copy = &magazine_this_copy,
};

bool il_magazines_can_inline(void)
{
	return il_cache_table_v2_.copy == &magazine_this_copy && !il_checker_wants_order();
}

void il_magazines_publish(const struct il_thread *thread)
{
	if (!il_magazines_can_inline())
		return;
	il_cache_table_v2_.slots = thread ? (char *)thread->slots : NULL;
	il_cache_table_v2_.size = thread ? thread->nr_slots * sizeof(struct il_slot) : 0;
}

void il_magazines_plan(struct il_cache *cache)
{
	if (cache->stride > MAGAZINE_BASE_BYTES / 2)
		return;
	cache->min_rounds = il_size_max_(cache->min_rounds, IL_MIN_ROUNDS);
	cache->base_rounds =
		il_size_min_(MAGAZINE_BASE_BYTES / cache->stride, MAGAZINE_BASE_ROUNDS);
	cache->max_rounds = il_size_min_(IL_THREAD_MAX_BYTES / cache->stride, MAGAZINE_MAX_ROUNDS);
}

/* A release store of stack->top, made in a way that TSan and Helgrind can see if one is running. */
static void magazine_set_top(struct il_cache_slot_v2_ *stack, uintptr_t top)
{
	if (il_checker_wants_order()) {
		il_checker_release(&stack->top);
		il_publish(stack->top, top);
	} else {
		__atomic_store_n(&stack->top, top, __ATOMIC_RELEASE);
	}
}

/* Stores top before it loads base again, as il_cache_slot_pop_() does: see il_magazines_seal(). */
bool il_magazine_try_pop(struct il_magazine *magazine, size_t n, void **cells)
{
	struct il_cache_slot_v2_ *const stack = magazine->stack;
	const uintptr_t top = stack->top;
	const uintptr_t base = il_read(stack->base);

	if (top < base || (top - base) / sizeof(*cells) < n)
		return false;

	const uintptr_t lower = top - n * sizeof(*cells);

	il_park("pop-begun");
	magazine_set_top(stack, lower);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	il_park("pop-stored");
	if (lower < il_read(stack->base)) {
		il_park("pop-failed");
		magazine_set_top(stack, top);
		return false;
	}
	il_park("pop-checked");
	il_copy_popped(cells, (void *const *)lower, n);
	return true;
}

bool il_magazine_try_push(struct il_magazine *magazine, size_t n, void *const *cells)
{
	struct il_cache_slot_v2_ *const stack = magazine->stack;
	const uintptr_t top = stack->top;
	const uintptr_t end = il_read(stack->end);

	if (top > end || (end - top) / sizeof(*cells) < n || ((void **)top)[-1] == cells[0])
		return false;
	il_park("push-checked");
	memcpy((void **)top, cells, n * sizeof(*cells));
	magazine_set_top(stack, top + n * sizeof(*cells));
	return true;
}

/*
 * stack->top as an index into magazine->cells, for a thread that need not be the owner. A pop that
 * is about to fail leaves top too low for a moment, perhaps outside the array; the result is then
 * magazine->floor. The load pairs with the owner's release stores of top.
 */
static size_t magazine_top(const struct il_magazine *magazine)
{
	const uintptr_t top = __atomic_load_n(&magazine->stack->top, __ATOMIC_SEQ_CST);
	const size_t index = (top - (uintptr_t)magazine->cells) / sizeof(void *);

	return index > magazine->floor && index <= magazine->capacity ? index : magazine->floor;
}

size_t il_magazine_count(const struct il_magazine *magazine)
{
	il_assert_locked(&magazine->cache->lock);
	return magazine_top(magazine) - magazine->first;
}

void *const *il_magazine_steal(struct il_magazine *magazine, size_t n)
{
	il_assert_locked(&magazine->cache->lock);
	magazine->first += n;
	il_park("stolen");
	magazine->idle = il_less(magazine->idle, n);
	return magazine->cells + magazine->first - n;
}

/*
 * Fills the gap that il_magazine_steal() has left at the bottom with cells from the top. That
 * copies no more cells than were stolen, which sliding them all down would.
 */
void il_magazine_compact(struct il_magazine *magazine)
{
	const size_t count = il_magazine_sealed(magazine);
	const size_t moved = il_size_min_(count, magazine->first);

	il_transfer_begin(magazine->cache, magazine, true);
	memcpy(magazine->cells, magazine->cells + magazine->floor - moved, moved * sizeof(void *));
	magazine->first = 0;
	il_magazine_set_count(magazine, count);
	il_transfer_end(magazine->cache);
}

void **il_magazine_replace_array(struct il_magazine *magazine, void **array, size_t capacity)
{
	void **const old = magazine->array;

	/* While capacity is 0, the child of a fork() sees an empty magazine whatever top is. */
	magazine->capacity = 0;
	il_fork_order();
	if (array)
		array[0] = NULL;
	magazine->array = array;
	magazine->cells = array ? array + 1 : NULL;
	il_park("new-array");
	il_magazine_set_count(magazine, 0);
	il_fork_order();
	magazine->capacity = capacity;
	magazine->rounds = il_size_min_(magazine->rounds, capacity);
	return old;
}

/*
 * Makes the owner's inline pop and push miss. The stores are seq_cst, as il_barrier_ticket() needs.
 */
static void magazine_close(struct il_magazine *magazine)
{
	__atomic_store_n(&magazine->stack->end, 0, __ATOMIC_SEQ_CST);
	__atomic_store_n(&magazine->stack->base, UINTPTR_MAX, __ATOMIC_SEQ_CST);
	magazine->open = false;
	magazine->cache->ticket = il_barrier_ticket();
}

void il_magazines_close(struct il_cache *cache)
{
	struct il_magazine *magazine;

	il_assert_locked(&cache->lock);
	il_hlist_for_each_entry(magazine, &cache->magazines, cache_link) {
		if (magazine->open)
			magazine_close(magazine);
	}
	il_park("closed");
}

/* Could the magazine's owner be in the middle of an inline pop? */
static bool magazine_may_be_in_use(const struct il_magazine *magazine)
{
	return magazine->thread && magazine->thread != il_self && !il_read(magazine->thread->gone);
}

/*
 * An inline pop stores top and then loads base, with no fence between. After a barrier, either this
 * function sees that store and leaves the popped cell alone, or the pop sees that the magazine is
 * closed and takes nothing.
 */
struct il_sealing il_magazines_seal(struct il_cache *cache)
{
	struct il_sealing result = { .sealed = 0 };
	struct il_magazine *magazine;

	il_assert_locked(&cache->lock);
	il_hlist_for_each_entry(magazine, &cache->magazines, cache_link) {
		if (!magazine->open && magazine_top(magazine) > magazine->floor) {
			bool safe = !magazine_may_be_in_use(magazine) ||
				    il_barrier_has_passed(cache->ticket);

			if (!safe && il_barrier_run())
				safe = result.costly = true;
			if (safe)
				magazine->floor = magazine_top(magazine);
			else
				result.stranded += magazine_top(magazine) - magazine->floor;
			il_checker_acquire(&magazine->stack->top);
		}
		result.sealed += il_magazine_sealed(magazine);
	}
	il_park("sealed");
	return result;
}

void il_magazines_mend(struct il_cache *cache)
{
	struct il_transfer *const before = &cache->transfer;
	struct il_magazine *magazine;

	il_assert_locked(&cache->lock);
	if (before->active) {
		cache->held = before->held;
		cache->depot.count = before->depot_count;
		if (before->magazine)
			before->magazine->first = before->first;
		if (before->magazine && before->top)
			before->magazine->stack->top = before->top;
		before->active = false;
	}
	il_chain_mend(&cache->magazines);
	cache->cursor = NULL;
	il_hlist_for_each_entry(magazine, &cache->magazines, cache_link) {
		magazine_close(magazine);
		magazine->floor = magazine->first;
		magazine->idle = 0;
	}
}
