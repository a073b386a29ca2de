// SPDX-License-Identifier: MIT
/*
 * Making, changing and destroying a budget. core/charge.c counts the pages that it holds, and
 * reclaim.c takes pages back from its members.
 */
#include "core/charge.h"

#include "core/registry.h"
#include "life.h"
#include "reclaim.h"

#include <inlay/budget.h>

#include <stdlib.h>
#include <string.h>

struct il_budget *il_budget_make(const char *name, size_t bytes)
{
	const size_t name_bytes = strlen(name) + 1;
	struct il_budget *const budget = calloc(1, sizeof(*budget) + name_bytes);

	if (!budget)
		return NULL;
	memcpy(budget->name, name, name_bytes);
	budget->bound = bytes ? bytes : SIZE_MAX;
	il_lock(&il_registry.lock);
	budget->id = il_registry.next_budget_id++;
	il_chain_add(&budget->link, &il_registry.budgets);
	il_unlock(&il_registry.lock);
	return budget;
}

static bool budget_is_within_bound(void *budget)
{
	return il_budget_held(budget) <= il_read(((struct il_budget *)budget)->bound);
}

void il_budget_set(struct il_budget *budget, size_t bytes)
{
	const void *const outer = il_caller_enter(IL_CALLER);

	il_publish(budget->bound, bytes ? bytes : SIZE_MAX);
	if (!budget_is_within_bound(budget))
		il_reclaim_budget(budget, budget_is_within_bound, budget);
	il_caller_leave(outer);
}

size_t il_budget_held(struct il_budget *budget)
{
	return il_read(budget->held);
}

int il_budget_destroy(struct il_budget *budget)
{
	if (!budget)
		return 0;
	il_lock(&il_registry.lock);

	const bool busy = budget->members;

	if (!busy)
		il_chain_del(&budget->link);
	il_unlock(&il_registry.lock);
	if (busy)
		return -EBUSY;
	free(budget);
	return 0;
}
