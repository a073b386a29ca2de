// SPDX-License-Identifier: MIT
/* Random regions, two open at a time, beside a flat table of all records. */
#include "regions.h"

#define SIDE 4 /* the chunks along each axis, from LOW */
#define LOW (-2)
#define SIZE 16
#define UNPLACED (SIDE * SIDE * SIDE) /* chunks are numbered in the order of iteration */
#define GONE (-1)
#define MAX_IDS 4096

struct row {
	int chunk;
	int at[3]; /* from the lowest corner of all */
	uint64_t mate;
	size_t tail;
};

struct model {
	struct il_world *world;
	uint64_t random, last_id;
	struct row rows[MAX_IDS];
	int told[MAX_IDS]; /* each record's chunk, by the callbacks alone */
};

struct lease {
	struct il_region *region;
	int min[3], max[3];
	bool unplaced;
	size_t count;
	struct {
		uint64_t id;
		struct row row;
	} changes[MAX_IDS];
};

static int number(int x, int y, int z)
{
	return (z * SIDE + y) * SIDE + x;
}

static int draw(struct model *model, int n)
{
	return (int)test_below(&model->random, (uint64_t)n);
}

static void moved(const struct il_world_record *record, const struct il_world_chunk *to, void *arg)
{
	int *const told = &((struct model *)arg)->told[record->id.value];
	const int chunk = to ? number(to->x - LOW, to->y - LOW, to->z - LOW) : UNPLACED;

	require(*told != chunk);
	*told = chunk;
}

static void deleted(const struct il_world_record *record, void *arg)
{
	int *const told = &((struct model *)arg)->told[record->id.value];

	require(*told != GONE);
	*told = GONE;
}

static bool covers(const struct lease *lease, const struct row *row)
{
	bool inside = row->chunk != GONE;

	for (int axis = 0; axis < 3; axis++)
		inside &= row->at[axis] / SIZE >= lease->min[axis] &&
			  row->at[axis] / SIZE <= lease->max[axis];
	return row->chunk == UNPLACED ? lease->unplaced : inside;
}

static unsigned char *tail_of(const struct il_world_record *record)
{
	return (unsigned char *)record->data + sizeof(struct il_world_ref);
}

static void check_region(const struct model *model, const struct lease *lease)
{
	const struct il_world_record *record;
	size_t expected = 0;
	uint64_t previous = 0;

	for (uint64_t id = 1; id <= model->last_id; id++) {
		const bool inside = covers(lease, &model->rows[id]);

		require(inside == !!il_region_find(lease->region, (il_world_id){ id }));
		expected += inside;
	}
	require(population(lease->region) == expected);
	il_region_for_each(record, lease->region) {
		const struct row *const row = &model->rows[record->id.value];
		const struct il_world_ref *const mate = record->data;
		const uint64_t rank = (uint64_t)row->chunk * MAX_IDS + record->id.value;

		require(rank > previous && record->placed == (row->chunk != UNPLACED));
		previous = rank;
		for (int axis = 0; record->placed && axis < 3; axis++)
			require(record->at[axis] ==
				(float)(row->at[axis] - lease->min[axis] * SIZE));
		require(mate->id.value == row->mate && record->size == sizeof(*mate) + row->tail);
		require(il_world_ref_get(mate) == il_region_find(lease->region, mate->id));
		for (size_t i = 0; i < row->tail; i++)
			require(tail_of(record)[i] == (unsigned char)record->id.value);
	}
}

static void open_lease(struct model *model, struct lease *lease, const struct lease *other)
{
	bool overlap = true;

	for (int axis = 0; axis < 3; axis++) {
		lease->min[axis] = draw(model, SIDE);
		lease->max[axis] = lease->min[axis] + draw(model, SIDE - lease->min[axis]);
		overlap &= lease->min[axis] <= other->max[axis] &&
			   other->min[axis] <= lease->max[axis];
	}
	lease->unplaced = !draw(model, 4);
	lease->count = 0;
	overlap |= lease->unplaced && other->unplaced;

	const struct il_world_box box = {
		{ lease->min[0] + LOW, lease->min[1] + LOW, lease->min[2] + LOW },
		{ lease->max[0] + LOW, lease->max[1] + LOW, lease->max[2] + LOW },
	};

	lease->region =
		il_region_begin(model->world, &box, lease->unplaced ? IL_REGION_UNPLACED : 0);
	require(!lease->region == (overlap && other->region));
}

/* Deletes the record, or else sends it anywhere with new contents. */
static void change(struct model *model, struct lease *lease, struct il_world_record *record)
{
	struct row *const row = &lease->changes[lease->count].row;

	lease->changes[lease->count++].id = record->id.value;
	for (int axis = 0; axis < 3; axis++) {
		row->at[axis] = draw(model, SIDE * SIZE);
		record->at[axis] = (float)(row->at[axis] - lease->min[axis] * SIZE);
	}
	record->placed = draw(model, 10);
	row->chunk = record->placed ?
			     number(row->at[0] / SIZE, row->at[1] / SIZE, row->at[2] / SIZE) :
			     UNPLACED;
	row->mate = (uint64_t)draw(model, (int)model->last_id + 1);
	((struct il_world_ref *)record->data)->id.value = row->mate;
	row->tail = (size_t)draw(model, draw(model, 20) ? 30 : 3000);
	require(!il_region_resize(lease->region, record, row->tail));
	memset(tail_of(record), (unsigned char)record->id.value, row->tail);
	if (!draw(model, 5)) {
		require(!il_region_delete(lease->region, record));
		row->chunk = GONE;
	}
}

static void play(struct model *model, struct lease *lease)
{
	struct il_world_record *record;

	il_region_for_each(record, lease->region) {
		if (!draw(model, 3))
			change(model, lease, record);
	}
	for (int left = draw(model, 5); left; left--) {
		record = add(lease->region, 0, 0, 0);
		require(record->id.value == ++model->last_id && model->last_id < MAX_IDS);
		model->rows[model->last_id].chunk = model->told[model->last_id] = GONE;
		change(model, lease, record);
	}
}

static int cross_off(const struct il_world_chunk *chunk, void *arg)
{
	bool *const occupied = (bool *)arg + number(chunk->x - LOW, chunk->y - LOW, chunk->z - LOW);

	require(*occupied);
	*occupied = false;
	return 0;
}

static void close_lease(struct model *model, struct lease *lease)
{
	bool occupied[UNPLACED + 1] = { false };

	if (draw(model, 6)) {
		require(!il_region_end(lease->region));
		for (size_t i = 0; i < lease->count; i++)
			model->rows[lease->changes[i].id] = lease->changes[i].row;
	} else {
		il_region_abort(lease->region);
	}
	lease->region = NULL;
	for (uint64_t id = 1; id <= model->last_id; id++) {
		require(model->told[id] == model->rows[id].chunk);
		if (model->told[id] != GONE)
			occupied[model->told[id]] = true;
	}
	require(!il_world_for_each_chunk(model->world, cross_off, occupied));
	require(!memchr(occupied, true, UNPLACED));
}

Test(world, random_regions_agree_with_a_flat_table)
{
	static const size_t offset = 0;
	static const struct il_world_type type = { .size = sizeof(struct il_world_ref),
						   .refs = &offset,
						   .nr_refs = 1 };
	static struct model model;
	static struct lease leases[2];

	model.random = test_seed();
	model.world = make_world(
		&type, 1,
		(struct il_world_options){ .moved = moved, .deleted = deleted, .arg = &model });
	for (int round = 0; round < 1000; round++) {
		const int which = draw(&model, 2);
		struct lease *const lease = &leases[which];

		if (lease->region)
			close_lease(&model, lease);
		open_lease(&model, lease, &leases[!which]);
		if (lease->region) {
			check_region(&model, lease);
			play(&model, lease);
		}
	}
	il_region_abort(leases[0].region);
	finish(model.world, leases[1].region);
}
