// SPDX-License-Identifier: MIT
/* Every free-list macro compiles cleanly, and each misuse of a type is diagnosed. */
#include <inlay/freelist.h>

struct slot {
	uint32_t value;
	struct il_freelist_node link;
};

uint32_t read_all(const struct il_freelist *fl, const struct slot *slots);
uint32_t change(struct slot *slots);

uint32_t read_all(const struct il_freelist *fl, const struct slot *slots)
{
	struct il_index_report report;
	const struct slot *pos;
	uint32_t i, sum = 0;

	if (il_freelist_check(fl, slots, link, 8, &report))
		return report.index;
	il_freelist_for_each(i, fl, slots, link)
		il_freelist_for_each_entry(pos, fl, slots, link)
			sum += il_freelist_in_use(fl, slots, link, i + pos->value);
#if FAIL == 1 /* warning: drops-const */
	struct slot *writer;

	il_freelist_for_each_entry(writer, fl, slots, link)
		writer->value++;
#endif
#if FAIL == 2 /* warning: drops-const */
	struct il_freelist copy = *fl;

	sum += il_freelist_alloc(&copy, slots, link);
#endif
	return il_freelist_next_used(fl, slots, link, sum);
}

uint32_t change(struct slot *slots)
{
	struct il_freelist fl = IL_FREELIST_INIT_CAPACITY(4), none = IL_FREELIST_INIT;
	struct slot local[4];
	uint32_t i = il_freelist_alloc(&fl, local, link);

#if FAIL == 3 /* error: wrong-member */
	i += il_freelist_alloc(&fl, slots, value);
#endif
#if FAIL == 4 /* warning: wrong-pointer */
	i += il_freelist_alloc(&slots->link, slots, link);
#endif
#if FAIL == 5 /* error: requirement */
	struct __attribute__((packed)) {
		struct il_freelist_node link;
		char odd;
	} packed[4];

	i += il_freelist_alloc(&fl, packed, link);
#endif
	if (il_freelist_free(&fl, local, link, i))
		return 0;
	return il_freelist_rebuild(&none, slots, link, 8, NULL, NULL);
}
