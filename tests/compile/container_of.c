// SPDX-License-Identifier: MIT
#include <inlay/container_of.h>

struct link {
	struct link *next;
};

struct lookalike {
	struct link *next;
};

struct item {
	int value;
	struct link link;
};

int use(struct link *link, const struct link *fixed, struct lookalike *other, void *untyped)
{
	struct item *item = il_container_of(link, struct item, link);
	const struct item *seen = il_container_of(fixed, struct item, link);

	(void)other;
	il_container_of(untyped, struct item, link)->value = 1;
#if FAIL == 1 /* error: wrong-member; a pointer to another type */
	item = il_container_of(other, struct item, link);
#elif FAIL == 2 /* error: wrong-member */
	item = il_container_of_or_null(other, struct item, link);
#elif FAIL == 3 /* error: wrong-member; the wrong member */
	item = il_container_of(link, struct item, value);
#elif FAIL == 4 /* error: wrong-member; one level of indirection too many */
	item = il_container_of(&link, struct item, link);
#elif FAIL == 5 /* error: writes-const; a write through const */
	il_container_of(fixed, struct item, link)->value = 1;
#elif FAIL == 6 /* error: writes-const */
	il_container_of_or_null(fixed, struct item, link)->value = 1;
#elif FAIL == 7 /* warning: drops-const; const dropped */
	item = il_container_of(fixed, struct item, link);
#elif FAIL == 8 /* warning: drops-const */
	item = il_container_of((const void *)untyped, struct item, link);
#endif
	return item->value + seen->value +
	       (il_container_of_or_null(fixed, struct item, link) == seen);
}
