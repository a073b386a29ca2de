// SPDX-License-Identifier: MIT
/* What is in a record: references, tails, fields and hooks. */
#include "regions.h"
#include "support/mock_store.h"

#include <inlay/world_sqlite.h>

#define REF sizeof(struct il_world_ref)

static struct il_world_ref *refs(const struct il_world_record *record)
{
	return record->data;
}

Test(world, references_keep_their_id_and_reach_only_finished_records_of_the_region)
{
	static const size_t offsets[] = { 0 };
	static const struct il_world_type type = {
		.size = REF, .refs = offsets, .nr_refs = 1, .flags = IL_WORLD_TAIL_REFS
	};
	struct il_world *const world = make_world(&type, 1, (struct il_world_options){ 0 });
	struct il_region *region = begin(world, ROW(0, 1), 0);
	struct il_world_record *owner = start(region, 0, 3 * REF);
	struct il_world_record *const late = start(region, 0, 0);
	struct il_world_record *const never = start(region, 0, 0);
	struct il_world_record *const far = add(region, 0, 0, 20);
	struct il_world_record *const doomed = add(region, 0, 0, 1);
	const il_world_id id = owner->id, ids[] = { late->id, never->id, far->id, doomed->id };
	struct il_world_ref copy[4];

	REFUSED(il_region_create_begin(region, 0, REF + 1), EINVAL);
	il_world_ref_set(&refs(owner)[0], late);
	il_world_ref_set(&refs(owner)[1], never);
	refs(owner)[2].id = far->id;
	il_world_ref_set(&refs(owner)[3], doomed);
	require(!il_region_find(region, id) && population(region) == 2);
	require(il_region_delete(region, owner) == -ENOENT);
	require(!il_region_create_end(region, owner));
	require(il_region_create_end(region, owner) == -EINVAL);
	require(!il_world_ref_get(&refs(owner)[0]) && il_world_ref_get(&refs(owner)[2]) == far);
	require(!il_region_create_end(region, late) && il_world_ref_get(&refs(owner)[0]) == late);
	require(il_region_first(region) == far && il_region_next(region, owner) == late);

	region = again(world, region, ROW(0, 0));
	owner = get(region, id);
	require(population(region) == 3 && il_region_create_end(region, owner) == -EINVAL);
	require(il_world_ref_get(&refs(owner)[0]) == get(region, ids[0]));
	require(!il_world_ref_get(&refs(owner)[1]) && !il_world_ref_get(&refs(owner)[2]));

	struct il_world_record *const victim = il_world_ref_get(&refs(owner)[3]);

	require(victim && !il_region_delete(region, victim) && !il_world_ref_get(&refs(owner)[3]));
	require(il_region_delete(region, victim) == -ENOENT && !il_region_find(region, ids[3]));
	memcpy(copy, owner->data, sizeof(copy));

	/* The copy's pointers are into a region that has closed. */
	region = again(world, region, ROW(0, 1));

	struct il_world_record *const clone = start(region, 0, 3 * REF);

	memcpy(clone->data, copy, sizeof(copy));
	require(!il_region_create_end(region, clone));
	for (size_t i = 0; i < COUNT(ids); i++) {
		const struct il_world_record *const target = i % 2 ? NULL : get(region, ids[i]);
		const struct il_world_ref *const ref = &refs(get(region, id))[i];

		require(ref->id.value == ids[i].value && il_world_ref_get(ref) == target);
		require(il_world_ref_get(&refs(clone)[i]) == target);
	}
	finish(world, region);
}

Test(world, tails_resize_in_amortised_space_and_stay_aligned)
{
	static const struct il_world_type types[] = { { .size = 0, .align = 1 },
						      { .size = 3, .align = 64 },
						      { .size = 5, .align = 4096 } };
	struct il_world *const world = make_world(types, 3, (struct il_world_options){ 0 });
	struct il_region *region = begin(world, ROW(0, 0), 0);
	struct il_world_record *record;

	for (unsigned type = 0; type < COUNT(types); type++) {
		unsigned moves = 0;

		record = add(region, type, 0, 0);
		for (size_t tail = 1; tail <= 1000; tail++) {
			const void *const before = record->data;

			require(!il_region_resize(region, record, tail));

			unsigned char *const last =
				(unsigned char *)record->data + record->size - 1;

			require(!*last && !((uintptr_t)record->data % types[type].align));
			*last = (unsigned char)tail;
			moves += record->data != before;
		}
		require(moves < 16);
		require(!il_region_resize(region, record, 300));
		require(!il_region_resize(region, record, 400));
	}
	region = again(world, region, ROW(0, 0));
	require(population(region) == COUNT(types));
	il_region_for_each(record, region) {
		const struct il_world_type *const type = &types[record->type];
		const unsigned char *const tail = (unsigned char *)record->data + type->size;

		require(record->size == type->size + 400 &&
			!((uintptr_t)record->data % type->align));
		for (size_t i = 0; i < 400; i++)
			require(tail[i] == (i < 300 ? (unsigned char)(i + 1) : 0));
	}
	finish(world, region);
}

struct padded {
	struct il_world_ref self;
	uint8_t small;
	uint16_t pair[2];
	void *cache;
};

struct hooks {
	ptrdiff_t pack_result;
	int unpack_result;
	unsigned version_seen;
	unsigned char stored[sizeof(struct padded)];
};

static ptrdiff_t pack_small(const void *data, size_t size, void *out, size_t room, void *arg)
{
	const struct padded *const padded = data;

	require(size == sizeof(*padded) && room == IL_WORLD_MAX_RECORD && !padded->self.target_);
	*(uint8_t *)out = padded->small;
	return ((struct hooks *)arg)->pack_result;
}

static int unpack_small(void *data, size_t size, const void *in, size_t bytes, unsigned version,
			void *arg)
{
	struct hooks *const hooks = arg;
	struct padded *const padded = data;

	require(size == sizeof(*padded) && !padded->small && bytes == (version ? 1 : size));
	memcpy(hooks->stored, in, bytes);
	hooks->version_seen = version;
	padded->small = hooks->stored[version ? 0 : offsetof(struct padded, small)];
	return hooks->unpack_result ? il_world_fail(hooks->unpack_result, "out of cheese") : 0;
}

Test(world, no_padding_or_pointer_is_stored_and_hooks_upgrade_old_records)
{
	static const size_t offsets[] = { offsetof(struct padded, self) };
	static const struct il_world_field fields[] = { IL_WORLD_FIELD(struct padded, small),
							IL_WORLD_ARRAY(struct padded, pair) };
	static const unsigned char expected[sizeof(struct padded)] = {
		[0] = 1, [16] = 7, [18] = 0x34, 0x12, 0x78, 0x56
	};
	/* Changed between regions, as a later program would have it. */
	struct il_world_type type = { .size = sizeof(struct padded),
				      .refs = offsets,
				      .nr_refs = 1,
				      .fields = fields,
				      .nr_fields = 2 };
	struct hooks hooks = { 0 };
	struct il_world *const world =
		make_world(&type, 1, (struct il_world_options){ .arg = &hooks });
	struct il_region *region = begin(world, ROW(0, 0), 0);
	struct il_world_record *record = add(region, 0, 0, 0);
	struct padded *padded = memset(record->data, 0xee, sizeof(*padded));

	il_world_ref_set(&padded->self, record);
	padded->small = 7;
	padded->pair[0] = 0x1234;
	padded->pair[1] = 0x5678;
	region = again(world, region, ROW(0, 0));
	padded = il_region_first(region)->data;
	require(padded->pair[1] == 0x5678 && !padded->cache && !il_region_end(region));

	type.version = 1;
	REFUSED(il_region_begin(world, ROW(0, 0), 0), ENOTSUP);
	type.pack = pack_small;
	type.unpack = unpack_small;
	hooks.unpack_result = -EDOM;
	REFUSED(il_region_begin(world, ROW(0, 0), 0), EDOM);
	require(strstr(il_world_error(), "record 1: out of cheese"));
	hooks.unpack_result = 0;
	region = begin(world, ROW(0, 0), 0);
	require(!hooks.version_seen && !memcmp(hooks.stored, expected, sizeof(expected)));

	record = il_region_first(region);
	il_world_ref_set(refs(record), record);
	hooks.pack_result = -EDOM;
	require(il_region_end(region) == -EDOM);
	hooks.pack_result = IL_WORLD_MAX_RECORD + 1;
	require(il_region_end(region) == -E2BIG && il_world_ref_get(refs(record)) == record);
	hooks.pack_result = 1;
	region = again(world, region, ROW(0, 0));
	padded = il_region_first(region)->data;
	require(hooks.version_seen == 1 && padded->small == 7 && !il_region_end(region));

	type.version = 0;
	REFUSED(il_region_begin(world, ROW(0, 0), 0), ENOTSUP);
	require(strstr(il_world_error(), "newer"));
	finish(world, NULL);
}

static void creation_fails(const struct il_world_type *types, size_t nr_types,
			   struct il_world_options options, const char *phrase)
{
	REFUSED(il_world_create(types, nr_types, &options), EINVAL);
	cr_assert_not_null(strstr(il_world_error(), phrase), "%s: %s", phrase, il_world_error());
}

static void bad_types_are_refused(void)
{
	static const size_t offsets[] = { 0, 8, 0, 4, 40 };
	static const struct il_world_field fields[] = {
		{ 0, 0, 1 }, { 0, 16, 1 }, { 0, 3, 1 }, { 0, 8, SIZE_MAX / 8 + 1 }, { 28, 8, 1 }
	};
	static const struct {
		struct il_world_type type;
		const char *phrase;
	} cases[] = {
		{ { .size = 32, .refs = offsets, .nr_refs = 2 }, "overlap" },
		{ { .size = 32, .refs = offsets + 1, .nr_refs = 2 }, "overlap" },
		{ { .size = 8, .refs = offsets, .nr_refs = 1 }, "outside" },
		{ { .size = 32, .refs = offsets + 3, .nr_refs = 1 }, "misaligned" },
		{ { .size = 32, .refs = offsets + 4, .nr_refs = 1 }, "outside" },
		{ { .size = 16, .refs = offsets, .nr_refs = 1, .align = 4 }, "misaligned" },
		{ { .size = 4, .flags = IL_WORLD_TAIL_REFS }, "misaligned" },
		{ { .size = IL_WORLD_MAX_RECORD + 1 }, "its size" },
		{ { .align = 24 }, "its alignment" },
		{ { .align = 8192 }, "its alignment" },
		{ { .version = 65536 }, "its version" },
		{ { .flags = 1U << 30 }, "unknown flag" },
		{ { .reserved_ = { 1 } }, "reserved" },
		{ { .pack = pack_small }, "none to unpack" },
		{ { .size = 32, .nr_refs = 1 }, "without its array" },
		{ { .size = 32, .nr_fields = 1 }, "without its array" },
		{ { .size = 32, .fields = fields, .nr_fields = 1 }, "width" },
		{ { .size = 32, .fields = fields + 1, .nr_fields = 1 }, "width" },
		{ { .size = 32, .fields = fields + 2, .nr_fields = 1 }, "width" },
		{ { .size = 32, .fields = fields + 3, .nr_fields = 1 }, "outside" },
		{ { .size = 32, .fields = fields + 4, .nr_fields = 1 }, "outside" },
	};

	for (size_t i = 0; i < COUNT(cases); i++)
		creation_fails(&cases[i].type, 1, (struct il_world_options){ 0 }, cases[i].phrase);
}

Test(world, bad_types_options_and_stores_are_refused_with_the_reason)
{
	static const struct il_world_type type = { .size = 8 };
	static const float sizes[] = { -1, 1e-7f, 2e9f, NAN, INFINITY };
	static const struct il_world_options none;
	static struct mock_store mock;
	struct il_world_store stores[8];

	bad_types_are_refused();
	creation_fails(NULL, 1, none, "types");
	creation_fails(&type, 0, none, "types");
	creation_fails(&type, IL_WORLD_MAX_TYPES + 1, none, "types");
	creation_fails(&type, 1, (struct il_world_options){ .reserved_ = { 1 } }, "reserved");
	creation_fails(&type, 1, (struct il_world_options){ .flags = IL_WORLD_MUST_EXIST },
		       "unknown flag");
	creation_fails(&type, 1, (struct il_world_options){ .budget = 1 }, "needs a store");
	for (size_t i = 0; i < COUNT(sizes); i++)
		creation_fails(&type, 1, (struct il_world_options){ .chunk_size = sizes[i] },
			       "chunk size");

	mock_init(&mock, NULL);
	for (size_t i = 0; i < COUNT(stores); i++)
		stores[i] = mock.store;
	stores[0].get = NULL;
	stores[1].list = NULL;
	stores[2].begin = NULL;
	stores[3].put = NULL;
	stores[4].del = NULL;
	stores[5].commit = NULL;
	stores[6].rollback = NULL;
	memset(stores[7].reserved_, 1, 1);
	for (size_t i = 0; i < COUNT(stores); i++)
		creation_fails(&type, 1, (struct il_world_options){ .store = &stores[i] },
			       "lacks a call");
	mock_destroy(&mock);
	require(!il_world_destroy(NULL));
}
