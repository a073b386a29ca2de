// SPDX-License-Identifier: MIT
/* Correct uses of a list that draw false warnings from an optimising gcc in other libraries. */
#include <sys/queue.h>

#include <inlay/list.h>

struct job {
	long payload[8];
	struct il_list_node link;
};

void run(struct job *job);
void wait_on_stack_head(struct job *job);
void drain_stack_head(struct job *a, struct job *b);
void batch_on_stack_head(struct il_list *list);
void submit(struct job *job);
long resume_from_global_head(struct job *job);

/* -Wdangling-pointer: the caller's node points at a local head, but only for a while. */
void wait_on_stack_head(struct job *job)
{
	struct il_list local = IL_LIST_INIT;

	il_list_add(&job->link, &local);
	while (!il_list_empty(&local))
		run(job);
}

void drain_stack_head(struct job *a, struct job *b)
{
	struct il_list local = IL_LIST_INIT;
	struct job *job, *next;

	il_list_add(&a->link, &local);
	il_list_add_tail(&b->link, &local);
	il_list_for_each_entry_safe(job, next, &local, link) {
		il_list_del(&job->link);
		run(job);
	}
}

void batch_on_stack_head(struct il_list *list)
{
	struct il_list local = IL_LIST_INIT;
	struct job *job;

	il_list_splice(list, &local);
	while ((job = il_list_pop_entry(&local, struct job, link)))
		run(job);
}

/* -Warray-bounds: a job formed from this head would start before it. */
static struct il_list global = IL_LIST_INIT;

void submit(struct job *job)
{
	struct il_list_node unlinked = IL_LIST_NODE_INIT;

	job->link = unlinked;
	il_list_add_tail(&job->link, &global);
#if FAIL == 1 /* warning: wrong-pointer */
	il_list_splice(&job->link, &global);
#endif
}

long resume_from_global_head(struct job *job)
{
	long sum = 0;

	il_list_for_each_entry_continue(job, &global, link)
		sum += job->payload[0];
	il_list_for_each_entry(job, &global, link)
		if (job->payload[1])
			break;
	il_list_for_each_entry_from(job, &global, link)
		sum += job->payload[2];
	il_list_for_each_entry_continue_reverse(job, &global, link)
		sum += job->payload[3];
	return sum;
}
