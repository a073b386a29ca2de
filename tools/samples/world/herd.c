// SPDX-License-Identifier: MIT
#include "herd.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define ANIMALS_PER_TILE 100

static const size_t animal_refs[] = { offsetof(struct animal, mate) };

static const struct il_world_field animal_fields[] = {
	IL_WORLD_FIELD(struct animal, whim),
	IL_WORLD_FIELD(struct animal, tick),
};

static const struct il_world_field field_fields[] = {
	IL_WORLD_FIELD(struct field, tick),
	IL_WORLD_FIELD(struct field, animals),
	IL_WORLD_FIELD(struct field, tiles),
};

const struct il_world_type herd_types[TYPES] = {
	[TYPE_FIELD] = { .size = sizeof(struct field), .fields = field_fields, .nr_fields = 3 },
	[TYPE_ANIMAL] = { .size = sizeof(struct animal),
			  .refs = animal_refs,
			  .nr_refs = 1,
			  .fields = animal_fields,
			  .nr_fields = 2 },
};

void herd_fail(void)
{
	fprintf(stderr, "world: %s\n", il_world_error());
	_Exit(1); /* the last save stands, whatever other threads are doing */
}

struct il_region *herd_begin(struct il_world *world, const struct il_world_box *box, unsigned flags)
{
	struct il_region *const region = il_region_begin(world, box, flags);

	if (!region)
		herd_fail();
	return region;
}

static void end(struct il_region *region)
{
	if (il_region_end(region))
		herd_fail();
}

static struct il_world_record *create(struct il_region *region, unsigned type)
{
	struct il_world_record *const record = il_region_create_begin(region, type, 0);

	if (!record)
		herd_fail();
	return record;
}

/* Two chunks high, one on each side of z = 0. */
struct il_world_box herd_tile(const struct field *field, int number)
{
	const int32_t x = number % field->tiles * TILE - field->tiles * TILE / 2;
	const int32_t y = number / field->tiles * TILE - field->tiles * TILE / 2;

	return (struct il_world_box){ { x, y, -1 }, { x + TILE - 1, y + TILE - 1, 0 } };
}

/* From 0 up to 1. */
static float draw(uint32_t *state)
{
	*state = *state * 1664525 + 1013904223;
	return (float)(*state >> 8) / (1 << 24);
}

static void populate(struct il_region *region, uint32_t count, uint32_t *random)
{
	struct il_world_record *previous = NULL;

	for (uint32_t i = 0; i < count; i++) {
		struct il_world_record *const record = create(region, TYPE_ANIMAL);
		struct animal *const animal = record->data;

		if (i % 2) {
			struct animal *const mate = previous->data;

			il_world_ref_set(&animal->mate, previous);
			il_world_ref_set(&mate->mate, record);
			animal->whim = mate->whim;
		} else {
			animal->whim = *random * 2654435761U;
		}
		for (int axis = 0; axis < 3; axis++)
			record->at[axis] =
				i % 2 ? previous->at[axis] :
					draw(random) * CHUNK_SIZE * (axis < 2 ? TILE : 2);
		if (il_region_create_end(region, record))
			herd_fail();
		previous = record;
	}
}

static void save(struct il_world *world, const struct field *field)
{
	struct il_region *const region = herd_begin(world, NULL, IL_REGION_UNPLACED);
	struct il_world_record *record = il_region_first(region);

	if (!record) {
		record = create(region, TYPE_FIELD);
		record->placed = false;
		if (il_region_create_end(region, record))
			herd_fail();
	}
	*(struct field *)record->data = *field;
	end(region);
	if (il_world_commit(world))
		herd_fail();
}

static int refuse(const struct il_world_chunk *chunk, void *arg)
{
	(void)chunk, (void)arg;
	return il_world_fail(-EMEDIUMTYPE, "the file holds a world, but not this sample's");
}

struct field herd_open(struct il_world *world, uint32_t animals)
{
	struct il_region *region = herd_begin(world, NULL, IL_REGION_UNPLACED | IL_REGION_READ);
	const struct il_world_record *const first = il_region_first(region);
	const bool occupied = first;
	struct field field = { .animals = animals, .tiles = 2 };
	const bool resumed = first && first->type == TYPE_FIELD;
	uint32_t random = 1;

	if (resumed)
		field = *(const struct field *)first->data;
	end(region);
	if (resumed)
		return field;
	if (occupied ? refuse(NULL, NULL) : il_world_for_each_chunk(world, refuse, NULL))
		herd_fail();

	while ((uint32_t)(field.tiles * field.tiles * ANIMALS_PER_TILE) < animals)
		field.tiles++;
	for (int tile = 0, left = field.tiles * field.tiles; left; tile++, left--) {
		const struct il_world_box box = herd_tile(&field, tile);
		const uint32_t count = left > 1 ? animals / (uint32_t)left & ~1U : animals;

		region = herd_begin(world, &box, 0);
		populate(region, count, &random);
		end(region);
		animals -= count;
	}
	save(world, &field);
	return field;
}

struct tick {
	struct il_world *world;
	const struct field *field;
	int next_tile;
	size_t together;
};

static void step(struct il_world_record *record, const struct field *field,
		 const struct il_world_box *box)
{
	const int32_t origin[3] = { box->min.x, box->min.y, box->min.z };
	struct animal *const animal = record->data;
	uint32_t own = (uint32_t)record->id.value * 2654435761U ^ animal->whim;

	for (int axis = 0; axis < 3; axis++) {
		const int32_t fence = axis < 2 ? field->tiles * TILE / 2 : 1;
		const float to = record->at[axis] + 6 * (draw(&animal->whim) - 0.5f) +
				 2 * (draw(&own) - 0.5f);

		if (to > (float)(-fence - origin[axis]) * CHUNK_SIZE &&
		    to < (float)(fence - origin[axis]) * CHUNK_SIZE)
			record->at[axis] = to;
	}
	animal->tick = field->tick;
}

static void *simulate_tiles(void *arg)
{
	struct tick *const tick = arg;
	const struct field *const field = tick->field;
	int tile;

	while ((tile = __atomic_fetch_add(&tick->next_tile, 1, __ATOMIC_RELAXED)) <
	       field->tiles * field->tiles) {
		const struct il_world_box box = herd_tile(field, tile);
		struct il_region *const region = herd_begin(tick->world, &box, 0);
		struct il_world_record *record;
		size_t together = 0;

		il_region_for_each(record, region) {
			const struct animal *const animal = record->data;

			if (record->type != TYPE_ANIMAL || animal->tick == field->tick)
				continue;
			together += il_world_ref_get(&animal->mate) != NULL;
			step(record, field, &box);
		}
		end(region); /* those that left the box are delivered, even into a busy tile */
		__atomic_add_fetch(&tick->together, together, __ATOMIC_RELAXED);
	}
	return NULL;
}

size_t herd_tick(struct il_world *world, struct field *field, unsigned threads)
{
	struct tick tick = { .world = world, .field = field };
	pthread_t helpers[MAX_THREADS];
	unsigned started = 0;

	field->tick++;
	while (started + 1 < threads && started < MAX_THREADS &&
	       !pthread_create(&helpers[started], NULL, simulate_tiles, &tick))
		started++;
	simulate_tiles(&tick);
	while (started)
		pthread_join(helpers[--started], NULL);
	save(world, field);
	return tick.together;
}
