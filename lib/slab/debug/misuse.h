/* SPDX-License-Identifier: MIT */
/* Composing the report of a bug in the use of a cache. No lock may be held. */
#ifndef IL_LIB_SLAB_MISUSE_H_
#define IL_LIB_SLAB_MISUSE_H_

#include "../internal.h"

struct il_damage {
	const char *where;
	size_t bytes;
	ptrdiff_t offset; /* of the first, from the object */
	unsigned char found;
	unsigned char expected;
};

/* Names the cache, and no more. */
IL_COLD_ void il_misuse(const struct il_cache *cache, const char *what, const char *where,
			const void *object);

/* For the free of what is not a live object of @cache: says what it is instead. */
IL_COLD_ void il_misuse_free(const struct il_cache *cache, const void *object);

/* The same for the cell of such an object. */
IL_COLD_ void il_misuse_cell(const struct il_cache *cache, const void *cell);

/* For a pointer that is no live object of any cache, given to the public call @where. */
IL_COLD_ void il_misuse_object(const void *object, const char *where);

IL_COLD_ void il_misuse_size(const struct il_cache *cache, const void *object, size_t wrong,
			     size_t right);

IL_COLD_ void il_misuse_damage(const struct il_cache *cache, const char *what, const void *object,
			       const struct il_damage *damage);

/* Reports a live @object if one of its links is in use, and returns whether it did. */
bool il_misuse_if_linked(const struct il_cache *cache, const char *what, const char *where,
			 const void *object);

#endif
