/* SPDX-License-Identifier: MIT */
/* Charging pages to a budget, and keeping track of which members may have some to spare. */
#ifndef IL_LIB_SLAB_CHARGE_H_
#define IL_LIB_SLAB_CHARGE_H_

#include "../internal.h"

/* The internal error for an allocation that its budget refuses. The program sees ENOSPC. */
#define IL_OVER_BUDGET (-EDQUOT)

struct il_budget {
	/* Atomic. */
	size_t bound; /* SIZE_MAX for none */
	size_t held;  /* the sum of slabs.bytes, share.bytes and ops->charged() over its members */
	size_t failures;

	/* Under il_registry.lock. */
	struct il_hlist_node link; /* in the chain il_registry.budgets */
	size_t id;
	size_t members;
	struct il_list unsettled; /* members used since it last reclaimed from them, oldest first */
	size_t nr_unsettled;
	struct il_cache *settling; /* a pinned member that is being reclaimed from, or NULL */
	char name[];
};

/* The next three need no lock, and treat a NULL budget as one without a bound. */

static inline size_t il_budget_room(const struct il_budget *budget)
{
	return budget ? il_less(il_read(budget->bound), il_read(budget->held)) : SIZE_MAX;
}

/* Adds @bytes to budget->held, or returns false if that would take it past the bound. */
bool il_budget_charge(struct il_budget *budget, size_t bytes);

static inline void il_budget_refund(struct il_budget *budget, size_t bytes)
{
	if (budget)
		il_add(budget->held, -bytes);
}

/* The slow half of il_budget_note_use(). Takes il_registry.lock. */
void il_budget_list_unsettled(struct il_cache *cache);

/*
 * Lists @cache as unsettled, after a call that may have left it memory to spare. Call it with no
 * lock held.
 */
static inline void il_budget_note_use(struct il_cache *cache)
{
	if (il_unlikely_(cache->budget) && !il_read(cache->unsettled))
		il_budget_list_unsettled(cache);
}

/* The rest need il_registry.lock. */

/* Takes @cache off its budget's list of unsettled members, if it is on it. */
static inline void il_budget_settle(struct il_cache *cache)
{
	if (!cache->unsettled)
		return;
	il_publish(cache->unsettled, false);
	il_list_del(&cache->budget_link);
	cache->budget->nr_unsettled--;
}

/* In the child of a fork(), once the caches are repaired: recounts each budget from its members. */
void il_budgets_mend(void);

#endif
