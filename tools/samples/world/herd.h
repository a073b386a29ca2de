/* SPDX-License-Identifier: MIT */
/* A herd that wanders over a square field, in pairs. */
#ifndef HERD_H
#define HERD_H

#include <inlay/world.h>

#define MAX_THREADS 256
#define CHUNK_SIZE 16.0f
#define TILE 4 /* chunks along a side of the box that one thread simulates at a time */

enum {
	TYPE_FIELD,
	TYPE_ANIMAL,
	TYPES
};

/* The one record with no position. It is saved with the herd, so the two always agree. */
struct field {
	uint32_t tick;
	uint32_t animals;
	int32_t tiles; /* along a side; the field is centred on the origin */
};

struct animal {
	struct il_world_ref mate;
	uint32_t whim; /* the same in both of a pair, so they drift apart only slowly */
	uint32_t tick; /* of its last step: it must not take another in the next tile */
};

extern const struct il_world_type herd_types[TYPES];

/* Prints il_world_error() and exits. */
_Noreturn void herd_fail(void);

struct il_world_box herd_tile(const struct field *field, int number);
struct il_region *herd_begin(struct il_world *world, const struct il_world_box *box,
			     unsigned flags);

/* Finds the field, or makes and saves a new one with that many animals. */
struct field herd_open(struct il_world *world, uint32_t animals);

/* Moves every animal once, and saves. Returns how many had their mate in the same region. */
size_t herd_tick(struct il_world *world, struct field *field, unsigned threads);

/* picture.c */
void herd_dump(struct il_world *world);
bool herd_draw(struct il_world *world, const struct field *field, const char *path);

#endif
