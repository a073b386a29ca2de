// SPDX-License-Identifier: MIT
/* Cases that are wrong on purpose, for check-planted: check-diagnostics must reject each. */
#include <inlay/list.h>

void use(struct il_list *list, struct il_list_node *node);

void use(struct il_list *list, struct il_list_node *node)
{
#if FAIL == 1
	/* rejected: no expectation */
	il_list_del(list);
#elif FAIL == 2 /* warning: no-such-kind */
	/* rejected: unknown kind */
	il_list_del(list);
#elif FAIL == 3 /* error: wrong-pointer; C only warns */
	/* rejected: wrong severity */
	il_list_del(list);
#elif FAIL == 4 /* warning: wrong-pointer; proper use */
	/* rejected: missing diagnostic */
	il_list_del(node);
#elif FAIL == 5 /* warning: wrong-pointer, warning: drops-const; only one of the two */
	/* rejected: missing diagnostic */
	il_list_del(list);
#elif FAIL == 6 /* warning: drops-const; another misuse */
	/* rejected: unexpected diagnostic */
	il_list_del(list);
#elif FAIL == 7 /* error: wrong-member; a typo in place of the misuse */
	/* rejected: unexpected diagnostic */
	il_list_del(ndoe);
#elif FAIL == 8 /* warning: wrong-pointer; a typo beside the misuse */
	/* rejected: unexpected diagnostic */
	il_list_del(list);
	il_list_del(ndoe);
#elif FAIL == 9 /* warning: wrong-pointer; the misuse is after the case */
	/* rejected: from another line */
#define node list
#endif
	il_list_add(node, list);
}
