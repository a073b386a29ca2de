// SPDX-License-Identifier: MIT
#include <inlay/container_of.h>

#include "support/support.h"

SUITE(container_of);

struct link {
	struct link *next;
};

struct item {
	struct link first;
	char tag;
	struct link middle;
	struct {
		short pad;
		struct link link;
	} nested;
	struct link array[3];
};

#define HAS_TYPE(expression, type) __builtin_types_compatible_p(__typeof__(expression), type)

Test(container_of, finds_the_struct_from_any_member)
{
	struct item item;
	void *untyped = &item.middle;

	cr_assert_eq(il_container_of(&item.first, struct item, first), &item);
	cr_assert_eq(il_container_of(&item.tag, struct item, tag), &item);
	cr_assert_eq(il_container_of(&item.middle, struct item, middle), &item);
	cr_assert_eq(il_container_of(&item.nested.link, struct item, nested.link), &item);
	cr_assert_eq(il_container_of(&item.array[2], struct item, array[2]), &item);
	cr_assert_eq(il_container_of(&item.array, struct item, array), &item);
	cr_assert_eq(il_container_of(untyped, struct item, middle), &item);
}

Test(container_of, or_null_passes_null_on_at_any_offset)
{
	struct item item;
	struct link *volatile none = NULL;

	cr_assert_null(il_container_of_or_null(none, struct item, first));
	cr_assert_null(il_container_of_or_null(none, struct item, middle));
	cr_assert_eq(il_container_of_or_null(&item.middle, struct item, middle), &item);
}

Test(container_of, const_in_gives_const_out)
{
	struct item item;
	struct link *plain = &item.middle;
	const struct link *fixed = plain;
	const void *untyped = plain;

	cr_assert(HAS_TYPE(il_container_of(plain, struct item, middle), struct item *));
	cr_assert(HAS_TYPE(il_container_of(fixed, struct item, middle), const struct item *));
	cr_assert(HAS_TYPE(il_container_of(untyped, struct item, middle), const struct item *));
	cr_assert(HAS_TYPE(il_container_of_or_null(plain, struct item, middle), struct item *));
	cr_assert(
		HAS_TYPE(il_container_of_or_null(fixed, struct item, middle), const struct item *));
	cr_assert_eq(il_container_of(fixed, struct item, middle), &item);
}

Test(container_of, pointer_is_evaluated_once)
{
	struct item items[2];
	struct link *links[] = { &items[0].middle, &items[1].middle };
	struct link **cursor = links;
	struct item *one = il_container_of(*cursor++, struct item, middle);
	struct item *two = il_container_of_or_null(*cursor++, struct item, middle);

	cr_assert_eq(one, &items[0]);
	cr_assert_eq(two, &items[1]);
	cr_assert_eq(cursor, links + 2);
}
