// SPDX-License-Identifier: MIT
/* Every heap macro compiles cleanly, and each misuse of a type is diagnosed. */
#include <inlay/heap.h>

struct job {
	int due;
	struct il_heap_node node;
};

int use(struct job *job, const struct il_heap *fixed);

static bool sooner(const struct il_heap_node *a, const struct il_heap_node *b)
{
	return il_container_of(a, struct job, node)->due <
	       il_container_of(b, struct job, node)->due;
}

int use(struct job *job, const struct il_heap *fixed)
{
	static struct job idle = { 0, IL_HEAP_NODE_INIT };
	struct il_heap heap = IL_HEAP_INIT;
	const struct job *a, *b;
	int sum = 0;

	il_heap_add(&job->node, &heap, sooner);
	il_heap_update(&idle.node, &heap, sooner);
	il_heap_for_each_entry(a, fixed, node)
		il_heap_for_each_entry(b, fixed, node)
			sum += a->due < b->due;
	sum += il_heap_first_entry(fixed, struct job, node) == job;
	sum += il_heap_entry(il_heap_first(fixed), struct job, node) == job;
#if FAIL == 1 /* warning: wrong-pointer */
	il_heap_add(&heap, &job->node, sooner);
#elif FAIL == 2 /* warning: drops-const */
	il_heap_pop(fixed, sooner);
#elif FAIL == 3 /* error: wrong-member */
	job = il_heap_first_entry(&heap, struct job, due);
#elif FAIL == 4 /* warning: wrong-pointer */
	il_heap_for_each_entry(a, &job->node, node)
		sum++;
#elif FAIL == 5 /* error: writes-const */
	il_heap_entry((const struct il_heap_node *)&job->node, struct job, node)->due = 0;
#elif FAIL == 6 /* warning: wrong-callback */
	il_heap_del(&job->node, &heap, use);
#endif
	return sum + (il_heap_pop_entry(&heap, sooner, struct job, node) == job);
}
