// SPDX-License-Identifier: MIT
/* Charging bytes to a budget, listing its unsettled members, and recounting it after a fork(). */
#include "charge.h"

#include "registry.h"

bool il_budget_charge(struct il_budget *budget, size_t bytes)
{
	if (!budget || !bytes)
		return true;

	size_t held = il_read(budget->held);

	do {
		if (bytes > il_less(il_read(budget->bound), held))
			return false;
	} while (!__atomic_compare_exchange_n(&budget->held, &held, held + bytes, true,
					      __ATOMIC_RELAXED, __ATOMIC_RELAXED));
	return true;
}

static void budget_add_unsettled(struct il_cache *cache)
{
	il_assert_locked(&il_registry.lock);
	il_publish(cache->unsettled, true);
	il_park("unsettled");
	il_list_add_tail(&cache->budget_link, &cache->budget->unsettled);
	cache->budget->nr_unsettled++;
}

void il_budget_list_unsettled(struct il_cache *cache)
{
	il_lock(&il_registry.lock);
	if (!cache->unsettled && !cache->dying)
		budget_add_unsettled(cache);
	il_unlock(&il_registry.lock);
}

void il_budgets_mend(void)
{
	struct il_budget *budget;

	il_assert_locked(&il_registry.lock);
	il_chain_mend(&il_registry.budgets);
	il_hlist_for_each_entry(budget, &il_registry.budgets, link) {
		budget->held = 0;
		budget->nr_unsettled = 0;
		budget->settling = NULL;
		il_list_init(&budget->unsettled);
	}
	for (size_t id = 0; id < il_registry.capacity; id++) {
		struct il_cache *const cache = il_registry.caches[id];

		if (!cache || !cache->budget)
			continue;
		cache->budget->held += cache->slabs.bytes + cache->share.bytes;
		if (cache->ops->charged)
			cache->budget->held += cache->ops->charged(cache);
		il_list_node_init(&cache->budget_link);
		budget_add_unsettled(cache);
	}
}
