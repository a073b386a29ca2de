/* SPDX-License-Identifier: MIT */
/* Checking a store's ledger, and rebuilding it. Every call here needs world->store_lock. */
#ifndef IL_LIB_WORLD_AUDIT_H_
#define IL_LIB_WORLD_AUDIT_H_

#include "header.h"

/*
 * audit.c. Checks the store's keys and ledger against @header, without reading any chunk. An empty
 * store passes. One of version 1 has no ledger to check. Returns 0 or a negative errno.
 */
int il_audit(struct il_world *world, const struct il_header *header);

/* Returns 0 if two counts of keys are equal, or else -EBADMSG. */
int il_audit_compare_keys(const struct il_census *listed, const struct il_census *saved);

/* Returns -EBADMSG, for a ledger that does not add up to the header. */
int il_audit_refuse_mixture(void);

/*
 * rebuild.c. Makes a whole ledger in memory, and world->census from it, for a store of version 1 or
 * one that is to be repaired. Unless it is to be repaired, a store of version 1 must have the keys
 * that its header counts. It writes nothing: the next commit does.
 */
int il_rebuild_ledger(struct il_world *world, const struct il_header *header);

#endif
