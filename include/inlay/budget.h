/* SPDX-License-Identifier: MIT */
/*
 * One bound in bytes on the resident memory of any number of caches and zones.
 *
 * A cache or a zone joins by naming the budget in its struct il_cache_options. Its calls stay
 * inline, since the budget counts pages and not objects. An allocation that needs a page beyond the
 * bound first takes what the members can spare, and then fails with ENOSPC: evict and try again.
 * No eviction makes room for an object that is larger than the bound, so check for that first.
 * A budget runs no destructor, so cached objects that have one make room only at a shrink or reap.
 *
 * Operation              Cost
 * create, held, destroy  O(1)
 * set                    O(1), and what the members then give back
 * a refused allocation   O(1) for each object that was freed since the last one
 *
 * Any call may run concurrently with any other, except that il_budget_destroy() must not overlap
 * another use of the same budget.
 */
#ifndef IL_BUDGET_H_
#define IL_BUDGET_H_

#include <inlay/slab.h>

IL_BEGIN_DECLS_

/**
 * struct il_budget - A budget. It is opaque, and il_budget_create() makes one.
 */
struct il_budget;

/**
 * il_budget_create() - Make a budget.
 * @name: Any text, for reports. It is copied.
 * @bytes: The most that its members' pages may add up to. 0 for no bound.
 *
 * Return: The budget, or NULL and errno: EINVAL if @name is NULL, or ENOMEM.
 */
IL_API_ IL_MUST_CHECK_ struct il_budget *il_budget_create(const char *name, size_t bytes);

/**
 * il_budget_set() - Change a budget's bound.
 * @budget: The budget, whose members other threads may be using.
 * @bytes: 0 for no bound. If the members hold more, they give back now what they can spare, and get
 *         no new page until enough has been freed.
 */
IL_API_ void il_budget_set(struct il_budget *budget, size_t bytes);

/**
 * il_budget_held() - Read how much of a budget is in use.
 * @budget: The budget.
 *
 * Return: The bytes of its members' resident pages, with or without live objects in them.
 */
IL_API_ size_t il_budget_held(struct il_budget *budget);

/**
 * il_budget_destroy() - Destroy a budget that has no members.
 * @budget: The budget, or NULL.
 *
 * Return: 0, or -EBUSY while a cache or a zone belongs to it; it is then unchanged.
 */
IL_API_ int il_budget_destroy(struct il_budget *budget);

IL_END_DECLS_

#endif
