// SPDX-License-Identifier: MIT
/* Checking that a store's keys, ledger and header all come from the same save. */
#include "audit.h"

#include "atlas.h"
#include "ledger.h"

struct audit {
	struct il_atlas pages;
	struct il_census listed; /* the keys of the chunks that the store has */
	struct il_census marked; /* the keys of the chunks that the ledger has */
	struct il_census marks;
};

static int audit_take_key(const struct il_place *place, void *arg)
{
	struct audit *const audit = arg;

	if (il_place_is_ledger(place))
		return il_atlas_add(place, &audit->pages);
	il_census_add_key(&audit->listed, place);
	return 0;
}

static int audit_take_mark(const struct il_place *place, uint64_t mark, void *arg)
{
	struct audit *const audit = arg;

	il_census_add_key(&audit->marked, place);
	il_census_replace(&audit->marks, IL_MARK_NONE, mark);
	return 0;
}

int il_audit_refuse_mixture(void)
{
	return il_world_fail(-EBADMSG,
			     "damaged: the ledger is not the header's, so the store mixes "
			     "two saves, as when it is copied during one");
}

int il_audit_compare_keys(const struct il_census *listed, const struct il_census *saved)
{
	if (il_census_equal(listed, saved))
		return 0;
	return il_world_fail(-EBADMSG,
			     "damaged: the %llu chunks in the store are not the %llu saved: it has "
			     "lost some, or mixes two saves",
			     (unsigned long long)listed->chunks, (unsigned long long)saved->chunks);
}

static int audit_judge(struct il_world *world, const struct il_header *header, struct audit *audit)
{
	const bool has_ledger = !il_list_empty(&audit->pages.entries);
	const struct il_atlas_entry *page;

	if (!header->version && (has_ledger || audit->listed.chunks))
		return il_world_fail(-EMEDIUMTYPE, "the store has contents, but no world's header");
	il_list_for_each_entry(page, &audit->pages.entries, link) {
		const int err = il_ledger_read_page(world->options.store, &page->place,
						    audit_take_mark, audit);

		if (err)
			return err;
	}
	if (!il_census_equal(&audit->marks, &header->census))
		return il_audit_refuse_mixture();
	return il_audit_compare_keys(&audit->listed, &audit->marked);
}

int il_audit(struct il_world *world, const struct il_header *header)
{
	struct audit audit = { .listed = { 0, 0 } };

	il_atlas_init(world, &audit.pages);

	int err = il_store_list(world->options.store, audit_take_key, &audit);

	if (!err)
		err = audit_judge(world, header, &audit);
	il_atlas_destroy(&audit.pages);
	return err;
}
