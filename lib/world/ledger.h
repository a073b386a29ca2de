/* SPDX-License-Identifier: MIT */
/*
 * The ledger: the mark of every chunk of the last save, in pages of 4 x 4 x 4 chunks.
 *
 * A chunk's seal shows that some save wrote it, and the ledger shows that it was the last save.
 * Opening a world checks all pages against the header, which is far cheaper than reading all
 * chunks. Each chunk is then checked against its page as it is loaded. Everything here needs
 * world->store_lock.
 */
#ifndef IL_LIB_WORLD_LEDGER_H_
#define IL_LIB_WORLD_LEDGER_H_

#include "store.h"

typedef int il_take_mark(const struct il_place *place, uint64_t mark, void *arg);

static inline bool il_place_is_ledger(const struct il_place *place)
{
	return place->kind & IL_PLACE_LEDGER;
}

void il_ledger_init(struct il_ledger *ledger, const struct il_allocator *allocator);

/* Frees all pages, and leaves an empty cache. */
void il_ledger_clear(struct il_ledger *ledger);

/* Calls @take on each mark in the page that @store has under @page, if it has one. */
int il_ledger_read_page(struct il_world_store *store, const struct il_place *page,
			il_take_mark *take, void *arg);

/* Brings the page of @place into world->ledger, where it stays until the next il_ledger_get(). */
int il_ledger_load(struct il_world *world, const struct il_place *place);

/* Gets the mark of @place, from world->ledger or else from the store. */
int il_ledger_get(struct il_world *world, const struct il_place *place, uint64_t *mark);

/* Sets the mark of @place. Its page must be loaded, or @ledger be whole. Returns 0 or -ENOMEM. */
int il_ledger_set(struct il_ledger *ledger, const struct il_place *place, uint64_t mark);

/* Adds an empty page, which is written in place of the stored one. 0 or -ENOMEM. */
int il_ledger_replace_page(struct il_ledger *ledger, const struct il_place *page);

/* Calls @take on each mark in memory, until it returns other than 0. */
int il_ledger_for_each(const struct il_ledger *ledger, il_take_mark *take, void *arg);

/* Writes each page that was set or replaced. Call it inside a transaction on @store. */
int il_ledger_write(const struct il_ledger *ledger, struct il_world_store *store);

/*
 * Reads the chunk at @place, and checks it and its mark. If there is one, @take gets it with its
 * seal; @take may be NULL. Sets @mark to what the ledger has, even if the chunk proves damaged.
 */
int il_ledger_read_chunk(struct il_world *world, const struct il_place *place, uint64_t *mark,
			 il_take_value *take, void *arg);

#endif
