/* SPDX-License-Identifier: MIT */
/* A world's dealings with its store. What fails has been explained. */
#ifndef IL_LIB_WORLD_STORE_H_
#define IL_LIB_WORLD_STORE_H_

#include "internal.h"

/* These need the store's lock. */
int il_store_get(struct il_world *world, const struct il_place *place,
		 int (*take)(const void *value, size_t bytes, void *arg), void *arg);
int il_store_list(struct il_world *world, int (*take)(const struct il_world_key *key, void *arg),
		  void *arg);

/* Calls @write between a begin and a commit, and rolls back if anything fails. */
int il_store_transact(struct il_world *world, int (*write)(struct il_world *world, void *arg),
		      void *arg);

/* For such a @write. Putting seals @value, for which @bytes leaves room. */
int il_store_put(struct il_world *world, const struct il_place *place, unsigned char *value,
		 size_t bytes);
int il_store_put_meta(struct il_world *world, const struct il_census *census);

/* Checks the store and takes up the world in it, or starts one in an empty store. */
int il_store_attach(struct il_world *world);

/* Takes the locks. */
int il_world_new_id(struct il_world *world, uint64_t *id);

#endif
