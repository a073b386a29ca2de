/* SPDX-License-Identifier: MIT */
/*
 * Calls on a store. They need world->store_lock. A failure sets the text of il_world_error(), which
 * for il_store_put() and il_store_del() is done by the il_store_transact() around them.
 */
#ifndef IL_LIB_WORLD_STORE_H_
#define IL_LIB_WORLD_STORE_H_

#include "internal.h"

typedef int il_take_value(const void *value, size_t bytes, void *arg);
typedef int il_take_place(const struct il_place *place, void *arg);

/* 0, or -EINVAL if @store lacks a call. */
int il_store_check(const struct il_world_store *store);

/* Calls @take if the store has a value for @place. */
int il_store_get(struct il_world_store *store, const struct il_place *place, il_take_value *take,
		 void *arg);

/* Calls @take on every key but those of the header and the id ceiling. */
int il_store_list(struct il_world_store *store, il_take_place *take, void *arg);

/* Calls @write between a begin and a commit, and rolls back if anything fails. */
int il_store_transact(struct il_world_store *store, int (*write)(void *arg), void *arg);

/* Call these only from the @write of il_store_transact(). */
int il_store_put(struct il_world_store *store, const struct il_place *place,
		 const unsigned char *value, size_t bytes);
int il_store_del(struct il_world_store *store, const struct il_place *place);

/* Says which value was being read when @err came, and returns @err. */
int il_store_blame(int err, const struct il_place *place);

/* Whether @err means that the value or the disk is damaged, unlike a passing error like -ENOMEM. */
static inline bool il_is_damage(int err)
{
	return err == -EBADMSG || err == -EIO;
}

#endif
