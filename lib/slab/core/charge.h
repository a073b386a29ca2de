/* SPDX-License-Identifier: MIT */
/* Charging pages to a budget, and keeping track of which members may have some to spare. */
#ifndef IL_LIB_SLAB_CHARGE_H_
#define IL_LIB_SLAB_CHARGE_H_

#include "../internal.h"

/* Inside the library, the failure of an allocation that its budget cannot pay for. */
#define IL_OVER_BUDGET (-EDQUOT)

struct il_budget {
	/* Atomic. */
	size_t bound; /* SIZE_MAX for none */
	size_t held;  /* the sum of slabs.bytes and share.bytes over its members */
	size_t failures;

	/* Under il_registry.lock. */
	struct il_hlist_node link; /* in the chain il_registry.budgets */
	size_t id;
	size_t members;
	struct il_list unsettled; /* caches used since the budget last drew on them, oldest first */
	size_t nr_unsettled;
	struct il_cache
		*settling; /* a member that some thread has pinned and is drawing on, or NULL */
	char name[];
};

/* These take a NULL budget as one without a bound, and need no lock. */

static inline size_t il_budget_room(const struct il_budget *budget)
{
	return budget ? il_less(il_read(budget->bound), il_read(budget->held)) : SIZE_MAX;
}

/* Adds @bytes to held, or returns false if that would take it past the bound. */
bool il_budget_charge(struct il_budget *budget, size_t bytes);

static inline void il_budget_refund(struct il_budget *budget, size_t bytes)
{
	if (budget)
		il_add(budget->held, -bytes);
}

void il_budget_list_unsettled(struct il_cache *cache);

/* After a call that may have left @cache something to spare. No lock may be held. */
static inline void il_budget_note_use(struct il_cache *cache)
{
	if (il_unlikely_(cache->budget) && !il_read(cache->unsettled))
		il_budget_list_unsettled(cache);
}

/* These need the registry's lock. */

/* Takes @cache off its budget's list of unsettled members, if it is on it. */
static inline void il_budget_settle(struct il_cache *cache)
{
	if (!cache->unsettled)
		return;
	il_publish(cache->unsettled, false);
	il_list_del(&cache->budget_link);
	cache->budget->nr_unsettled--;
}

/* In a child, once the caches are repaired: counts each budget anew from its members. */
void il_budgets_mend(void);

#endif
