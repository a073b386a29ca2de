/* SPDX-License-Identifier: MIT */
/* Types of record: checking them, and converting between a user's struct and its stored bytes. */
#ifndef IL_LIB_WORLD_TYPE_H_
#define IL_LIB_WORLD_TYPE_H_

#include "format.h"

/* Checks a type's declaration. @number is for the error's text. Returns 0 or -EINVAL. */
int il_type_check(const struct il_world_type *type, size_t number);

/* Checks that a record of @type may have @tail more bytes. Returns 0, -E2BIG or -EINVAL. */
int il_type_check_tail(const struct il_world_type *type, size_t tail);

/* A hash of all in @type that decides what stored bytes mean. It is stored, so never change it. */
uint64_t il_type_fingerprint(const struct il_world_type *type);

/* 0, or -ENOTSUP if type @number has changed since it was saved, and its version has not. */
static inline int il_type_check_unchanged(const struct il_world *world, unsigned number)
{
	if (!world->type_states[number].changed)
		return 0;
	return il_world_fail(
		-ENOTSUP,
		"type %u has another size, fields or references than when it was saved "
		"at version %u: raise its version",
		number, world->types[number].version);
}

static inline size_t il_type_align(const struct il_world_type *type)
{
	return type->align ? type->align : _Alignof(max_align_t);
}

static inline size_t il_type_nr_refs(const struct il_world_type *type, size_t size)
{
	if (!(type->flags & IL_WORLD_TAIL_REFS))
		return type->nr_refs;
	return type->nr_refs + (size - type->size) / sizeof(struct il_world_ref);
}

static inline size_t il_type_ref_offset(const struct il_world_type *type, size_t i)
{
	if (i < type->nr_refs)
		return type->refs[i];
	return type->size + (i - type->nr_refs) * sizeof(struct il_world_ref);
}

static inline struct il_world_ref *il_type_ref(const struct il_world_type *type, void *data,
					       size_t i)
{
	return (void *)((char *)data + il_type_ref_offset(type, i));
}

/* The slow path of il_type_copy(), for a type with fields or references. */
void il_type_convert(const struct il_world_type *type, void *to, const void *from, size_t size);

/* Packs without a hook, and also unpacks: swapping bytes and zeroing pointers work both ways. */
static inline void il_type_copy(const struct il_world_type *type, void *to, const void *from,
				size_t size)
{
	if (type->fields || type->nr_refs || type->flags & IL_WORLD_TAIL_REFS)
		il_type_convert(type, to, from, size);
	else
		memcpy(to, from, size);
}

#endif
