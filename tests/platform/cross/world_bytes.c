// SPDX-License-Identifier: MIT
/*
 * Saves a world, resumes it, changes it and saves it again, and prints the store after each save.
 * Every machine must print the same. As each also reads back what it wrote, it reads the others'.
 */
#include "support/mock_store.h"
#include "support/random.h"

#define UNITS 60
#define SIDE 3
#define CHUNK_SIZE 10

/* A field of each width, padding, and a pointer's room that must not reach the store. */
struct unit {
	uint8_t flags;
	int16_t health[3];
	uint32_t serial;
	float speed;
	_Alignas(8) int64_t born;
	double mass;
	struct il_world_ref leader;
	uint32_t scratch;
};

static const size_t unit_refs[] = { offsetof(struct unit, leader) };
static const struct il_world_field unit_fields[] = {
	IL_WORLD_FIELD(struct unit, flags),  IL_WORLD_ARRAY(struct unit, health),
	IL_WORLD_FIELD(struct unit, serial), IL_WORLD_FIELD(struct unit, speed),
	IL_WORLD_FIELD(struct unit, born),   IL_WORLD_FIELD(struct unit, mass),
};

#define UNIT_TYPE                                                                            \
	.size = sizeof(struct unit), .refs = unit_refs, .nr_refs = 1, .fields = unit_fields, \
	.nr_fields = sizeof(unit_fields) / sizeof(unit_fields[0])

enum {
	NAMED,
	ESCORTED
};

static const struct il_world_type types[] = {
	[NAMED] = { UNIT_TYPE, .version = 0x102 },
	[ESCORTED] = { UNIT_TYPE, .flags = IL_WORLD_TAIL_REFS | IL_WORLD_INDEXED },
};

static const struct il_world_box box = { { -1, INT32_MIN, INT32_MAX - (SIDE - 1) },
					 { SIDE - 2, INT32_MIN + (SIDE - 1), INT32_MAX } };

/* What each unit should be, by its serial number. */
static struct model {
	struct unit unit;
	il_world_id id;
	float at[3];
} models[UNITS];

static struct mock_store mock;
static uint64_t state;

/* Eighths are exact, so the position that comes back can be compared. */
static void place(struct il_world_record *record, struct model *model)
{
	for (size_t axis = 0; axis < 3; axis++)
		model->at[axis] = (float)test_below(&state, SIDE * CHUNK_SIZE * 8) / 8;
	memcpy(record->at, model->at, sizeof(record->at));
}

static void create(struct il_region *region, uint32_t serial)
{
	const unsigned type = serial % 2;
	const size_t tail = type == NAMED ? serial % 7 : sizeof(struct il_world_ref);
	struct il_world_record *const record = il_region_create_begin(region, type, tail);

	require(record);

	struct unit *const unit = record->data;

	unit->flags = (uint8_t)test_random(&state);
	for (size_t i = 0; i < 3; i++)
		unit->health[i] = (int16_t)test_random(&state);
	unit->serial = serial;
	unit->speed = (float)test_below(&state, 1 << 24) / 64;
	unit->born = (int64_t)test_random(&state);
	unit->mass = (double)(test_random(&state) >> 11) / 1024;
	unit->leader.id = models[serial / 2].id;
	unit->scratch = (uint32_t)(uintptr_t)unit | 1;
	if (type == NAMED)
		memcpy(unit + 1, "abcdefg", tail);
	else
		((struct il_world_ref *)(unit + 1))->id = models[serial - 1].id;

	models[serial] = (struct model){ .unit = *unit, .id = record->id };
	place(record, &models[serial]);
	record->placed = serial % 10;
	require(!il_region_create_end(region, record));
}

static void verify(struct il_region *region, uint32_t serial)
{
	const struct model *const model = &models[serial];
	const struct il_world_record *const record = il_region_find(region, model->id);

	require(record && record->type == serial % 2 && record->placed == !!(serial % 10));
	for (size_t axis = 0; record->placed && axis < 3; axis++)
		require(record->at[axis] == model->at[axis]);

	const struct unit *const unit = record->data;
	const struct il_world_ref *const escort = (const void *)(unit + 1);

	require(!memcmp(unit, &model->unit, offsetof(struct unit, leader)) && !unit->scratch);
	require(unit->leader.id.value == model->unit.leader.id.value);
	require(il_world_ref_get(&unit->leader) == il_region_find(region, unit->leader.id));
	if (record->type == ESCORTED)
		require(il_world_ref_get(escort) == il_region_find(region, models[serial - 1].id));
	else
		require(record->size == sizeof(*unit) + serial % 7 &&
			!memcmp(unit + 1, "abcdefg", serial % 7));
}

/* Resumes a world of @had units, moves a third of them, and saves it with @wanted. */
static void play(uint32_t had, uint32_t wanted)
{
	const struct il_world_options options = { .chunk_size = CHUNK_SIZE, .store = &mock.store };
	struct il_world *const world = il_world_create(types, 2, &options);

	require(world);

	struct il_region *const region = il_region_begin(world, &box, IL_REGION_UNPLACED);

	require(region);
	for (uint32_t serial = 0; serial < had; serial++)
		verify(region, serial);
	for (uint32_t serial = 0; serial < had; serial += 3)
		place(il_region_find(region, models[serial].id), &models[serial]);
	for (uint32_t serial = had; serial < wanted; serial++)
		create(region, serial);
	require(!il_region_end(region) && !il_world_commit(world) && !il_world_destroy(world));
}

static int compare_rows(const void *a, const void *b)
{
	const struct mock_row *const left = a, *const right = b;

	return memcmp(&left->key, &right->key, sizeof(left->key));
}

static void print_hex(const unsigned char *bytes, size_t count, char end)
{
	for (size_t i = 0; i < count; i++)
		printf("%02x", bytes[i]);
	putchar(end);
}

static void print_store(struct mock_table *table)
{
	qsort(table->rows, table->count, sizeof(table->rows[0]), compare_rows);
	for (const struct mock_row *row = table->rows; row < table->rows + table->count; row++) {
		print_hex(row->key.bytes, sizeof(row->key.bytes), ' ');
		print_hex(row->value, row->bytes, '\n');
	}
}

int main(void)
{
	state = test_seed();
	mock_init(&mock, NULL);
	play(0, UNITS / 2);
	print_store(&mock.saved);
	play(UNITS / 2, UNITS);
	print_store(&mock.saved);
	play(UNITS, UNITS);
	mock_destroy(&mock);
	return 0;
}
