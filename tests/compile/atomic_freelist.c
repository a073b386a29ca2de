// SPDX-License-Identifier: MIT
/* Every macro compiles cleanly, and plain, const and misaligned things are diagnosed. */
#include <inlay/atomic_freelist.h>
#include <inlay/index_ring.h>

struct slot {
	struct il_freelist_node plain;
	struct il_atomic_freelist_node link;
};

uint32_t use(struct slot *slots, const struct slot *view, uint32_t *entries);

uint32_t use(struct slot *slots, const struct slot *view, uint32_t *entries)
{
	struct il_atomic_freelist fl = IL_ATOMIC_FREELIST_INIT_CAPACITY(4);
	const struct il_atomic_freelist none = IL_ATOMIC_FREELIST_INIT;
	struct il_index_ring ring = IL_INDEX_RING_INIT;
	uint32_t i = il_atomic_freelist_alloc(&fl, slots, link, 4);

#if FAIL == 1 /* error: wrong-member */
	i = il_atomic_freelist_alloc(&fl, slots, plain, 4);
#elif FAIL == 2 /* warning: drops-const */
	i = il_atomic_freelist_alloc(&fl, view, link, 4);
#elif FAIL == 3 /* warning: wrong-pointer */
	struct il_freelist plain = IL_FREELIST_INIT;

	i = il_atomic_freelist_alloc(&plain, slots, link, 4);
#elif FAIL == 4 /* error: requirement */
	struct __attribute__((packed)) {
		struct il_atomic_freelist_node link;
	} packed[4];

	i = il_atomic_freelist_alloc(&fl, packed, link, 4);
#elif FAIL == 5 /* error: wrong-member */
	struct il_freelist plain = IL_FREELIST_INIT;

	i = il_freelist_alloc(&plain, slots, link);
#endif
	if (il_index_ring_push(&ring, entries, 4, i) ||
	    il_atomic_freelist_free(&fl, slots, link, 4, i) ||
	    il_atomic_freelist_in_use(&none, view, link, 4, i) ||
	    il_atomic_freelist_check(&none, view, link, 4, NULL))
		return il_atomic_freelist_rebuild(&fl, slots, link, 4, NULL, NULL);
	return il_atomic_freelist_next_used(&none, view, link, 4, i) +
	       il_atomic_freelist_count(&none, view, link, 4);
}
