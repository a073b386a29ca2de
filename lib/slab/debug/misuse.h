/* SPDX-License-Identifier: MIT */
/*
 * Reporting a program's misuse of a cache to the bug handler. @what is the kind of bug, and @where
 * the public call that found it. Call these with no lock held. They return if the handler does.
 */
#ifndef IL_LIB_SLAB_MISUSE_H_
#define IL_LIB_SLAB_MISUSE_H_

#include "../internal.h"

/* Bytes of a red zone or of poison that have been overwritten. */
struct il_damage {
	const char *where;
	size_t bytes;
	ptrdiff_t offset; /* of the first damaged byte, from the start of the object */
	unsigned char found;
	unsigned char expected;
};

/* Reports @what, with no detail but the cache's name and size. */
IL_COLD_ void il_misuse(const struct il_cache *cache, const char *what, const char *where,
			const void *object);

/* Reports the free of a pointer that is not a live object of @cache, and says what it is. */
IL_COLD_ void il_misuse_free(const struct il_cache *cache, const void *object);

/* The same, given the cell and not the object. Modes that have slabs use it as reject(). */
IL_COLD_ void il_misuse_cell(const struct il_cache *cache, const void *cell);

/* Reports that @where was given a pointer that is not a live object of any cache. */
IL_COLD_ void il_misuse_object(const void *object, const char *where);

/* Reports that il_zone_free() was given the @wrong size for an object that has the @right one. */
IL_COLD_ void il_misuse_size(const struct il_cache *cache, const void *object, size_t wrong,
			     size_t right);

IL_COLD_ void il_misuse_damage(const struct il_cache *cache, const char *what, const void *object,
			       const struct il_damage *damage);

/* Reports a live @object if one of its links is in use, and returns whether it did. */
bool il_misuse_if_linked(const struct il_cache *cache, const char *what, const char *where,
			 const void *object);

#endif
