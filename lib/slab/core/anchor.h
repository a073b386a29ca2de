/* SPDX-License-Identifier: MIT */
/*
 * The anchor is the first member of il_registry. inlay-slabtop searches another process's memory
 * for it, to find the registry without symbols, and learns from it whether the structures there
 * have the layout that the tool was built for. The library itself never reads it.
 */
#ifndef IL_LIB_SLAB_ANCHOR_H_
#define IL_LIB_SLAB_ANCHOR_H_

#include <inlay/compiler.h>

#define IL_ANCHOR_MAGIC "\177inlay registry"

/* The members up to and including self have the same offsets in every release and on every ABI. */
struct il_anchor {
	char magic[sizeof(IL_ANCHOR_MAGIC)];
	uint16_t version[3];
	uint16_t pointer_bytes;
	const void *self; /* its own address, which tells it from a stray copy of its bytes */
	uint16_t layout[48];
};

/* The size of each struct that tools/slabtop/ reads, and the offset of each member it uses. */
/* clang-format off */
#define IL_ANCHOR_LAYOUT {					\
	sizeof(struct il_registry),				\
	offsetof(struct il_registry, caches),			\
	offsetof(struct il_registry, capacity),			\
	offsetof(struct il_registry, budgets),			\
	sizeof(struct il_cache),				\
	offsetof(struct il_cache, ops),				\
	offsetof(struct il_cache, id),				\
	offsetof(struct il_cache, stride),			\
	offsetof(struct il_cache, budget),			\
	offsetof(struct il_cache, zone),			\
	offsetof(struct il_cache, name),			\
	offsetof(struct il_cache, size),			\
	offsetof(struct il_cache, failures),			\
	IL_FAILURE_CAUSES,					\
	offsetof(struct il_cache, share.bytes),			\
	offsetof(struct il_cache, held),			\
	offsetof(struct il_cache, making),			\
	offsetof(struct il_cache, limit),			\
	offsetof(struct il_cache, depot.count),			\
	offsetof(struct il_cache, slabs.bytes),			\
	offsetof(struct il_cache, magazines),			\
	offsetof(struct il_cache_ops, name),			\
	sizeof(struct il_magazine),				\
	offsetof(struct il_magazine, stack),			\
	offsetof(struct il_magazine, cells),			\
	offsetof(struct il_magazine, first),			\
	offsetof(struct il_magazine, floor),			\
	offsetof(struct il_magazine, capacity),			\
	offsetof(struct il_magazine, cache),			\
	offsetof(struct il_magazine, cache_link.next),		\
	offsetof(struct il_cache_slot_v2_, top),		\
	sizeof(struct il_budget),				\
	offsetof(struct il_budget, bound),			\
	offsetof(struct il_budget, held),			\
	offsetof(struct il_budget, failures),			\
	offsetof(struct il_budget, link.next),			\
	offsetof(struct il_budget, id),				\
	offsetof(struct il_budget, name),			\
}

/* Needs <inlay/inlay.h>, charge.h, magazine.h and registry.h. */
#define IL_ANCHOR_INIT(address) {						\
	.magic = IL_ANCHOR_MAGIC,						\
	.version = { IL_VERSION_MAJOR, IL_VERSION_MINOR, IL_VERSION_PATCH },	\
	.pointer_bytes = sizeof(void *),					\
	.self = (address),							\
	.layout = IL_ANCHOR_LAYOUT,						\
}
/* clang-format on */

#endif
