/* SPDX-License-Identifier: MIT */
/* Checking that a store's keys, ledger and header are of one save. Under the store's lock. */
#ifndef IL_LIB_WORLD_AUDIT_H_
#define IL_LIB_WORLD_AUDIT_H_

#include "header.h"

/* audit.c. Reads the keys and the ledger, and no chunk. It passes a store that has nothing. */
int il_audit(struct il_world *world, const struct il_header *header);

/* Returns -EBADMSG, for a ledger that does not add up to the header. */
int il_audit_refuse_mixture(void);

/*
 * rebuild.c. Makes a whole ledger in memory, and world->census from it, for a store of version 1 or
 * one that is to be repaired. It writes nothing: the next commit does.
 */
int il_rebuild_ledger(struct il_world *world, const struct il_header *header);

#endif
