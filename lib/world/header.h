/* SPDX-License-Identifier: MIT */
/* The stored header, with its rows about types, and the id ceiling. All need world->store_lock. */
#ifndef IL_LIB_WORLD_HEADER_H_
#define IL_LIB_WORLD_HEADER_H_

#include "format.h"

/* What a store says of itself. All zero if it has neither a header nor a ceiling. */
struct il_header {
	uint32_t version;
	float chunk_size;
	struct il_census census; /* of the marks, or in version 1 of the keys */
	uint64_t ceiling;
	bool lacks_index; /* a type asks for the index, and its saved records are not in it */
};

/* Reads and checks what the store has, if there is a store, and sets up world->header from it. */
int il_header_load(struct il_world *world, struct il_header *header);

/* Reads and checks the same, but changes nothing in @world. */
int il_header_read(struct il_world *world, struct il_header *header);

void il_header_destroy(struct il_world *world);

/* Adds a row for the type of each of these checked records, if the header has none yet. */
void il_header_note_types(struct il_world *world, const unsigned char *records, size_t bytes);

/* Call these inside a transaction on @store, which need not be the world's own. */
int il_header_put(struct il_world *world, struct il_world_store *store,
		  const struct il_census *census, uint64_t ceiling);
int il_header_put_ceiling(struct il_world_store *store, uint64_t ceiling);

#endif
