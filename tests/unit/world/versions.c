// SPDX-License-Identifier: MIT
/* A later program, whose types are not what they were. */
#include "stored.h"

struct before {
	int32_t health;
	float speed;
	struct il_world_ref mate;
};

static const size_t at_8[] = { 8 }, at_0[] = { 0 };
static const struct il_world_field declared[] = { { 0, 4, 1 }, { 4, 4, 1 } };
static const struct il_world_field swapped[] = { { 4, 4, 1 }, { 0, 4, 1 } };
static const struct il_world_field narrower[] = { { 0, 4, 1 }, { 4, 2, 1 } };
static const struct il_world_field paired[] = { { 0, 4, 1 }, { 4, 2, 2 } };

#define BEFORE .size = sizeof(struct before), .refs = at_8, .nr_refs = 1
#define FIELDS(array) .fields = (array), .nr_fields = 2

static ptrdiff_t pack_all(const void *data, size_t size, void *out, size_t room, void *arg)
{
	(void)room, (void)arg;
	memcpy(out, data, size);
	return (ptrdiff_t)size;
}

static int unpack_all(void *data, size_t size, const void *in, size_t bytes, unsigned version,
		      void *arg)
{
	(void)version, (void)arg;
	memcpy(data, in, size < bytes ? size : bytes);
	return 0;
}

/* Type 0 in chunk 0, and type 1 in chunk 1. Type 2 has no record. */
static void save_two(struct mock_store *mock, const struct il_world_type types[3])
{
	mock_init(mock, NULL);

	struct il_world *const world =
		make_world(types, 3, (struct il_world_options){ .store = &mock->store });
	struct il_region *const region = begin(world, ROW(0, 1), 0);

	add(region, 0, 0, 0);
	add(region, 1, 0, 16);
	require(!il_region_end(region) && !il_world_commit(world) && !il_world_destroy(world));
}

/* Opens with @type in place of types 0 and 2, and saves a change to a record of type 1. */
static bool is_accepted(struct mock_store *mock, const struct il_world_type *type)
{
	const struct il_world_type types[] = { *type, { .size = 8 }, *type };
	struct il_world *const world =
		make_world(types, 3, (struct il_world_options){ .store = &mock->store });
	struct il_region *region = il_region_begin(world, ROW(0, 0), IL_REGION_READ);
	const bool accepted = region;

	require(accepted || (errno == ENOTSUP && says("type 0") && says("raise its version")));
	il_region_abort(region);
	region = begin(world, ROW(1, 1), 0);
	require(!il_region_create_begin(region, 0, 0) == !accepted && start(region, 2, 0));
	++*(uint64_t *)il_region_first(region)->data;
	require(!il_region_end(region) && !il_world_commit(world) && !il_world_destroy(world));
	return accepted;
}

static void check_changes_need_a_version(void)
{
	static const struct il_world_type first[] = { { BEFORE, FIELDS(declared) },
						      { .size = 8 },
						      { .size = 1 } };
	static const struct il_world_type changed[] = {
		{ BEFORE, FIELDS(swapped) },
		{ BEFORE, FIELDS(narrower) },
		{ BEFORE, FIELDS(paired) },
		{ BEFORE, .fields = declared, .nr_fields = 1 },
		{ BEFORE },
		{ BEFORE, FIELDS(declared), .flags = IL_WORLD_TAIL_REFS },
		{ BEFORE, FIELDS(declared), .pack = pack_all, .unpack = unpack_all },
		{ .size = 24, .refs = at_0, .nr_refs = 1, FIELDS(declared) },
		{ .size = 24, FIELDS(declared) },
		{ .size = 32, .refs = at_8, .nr_refs = 1, FIELDS(declared) },
	};
	struct mock_store mock;

	/* Version 1 does not know the declaration, and learns it from the program that migrates. */
	for (int version = 1; version <= 2; version++) {
		save_two(&mock, first);
		if (version == 1) {
			make_version_1(&mock);
			mock.listings = 0;
			require(is_accepted(&mock, &first[0]) && mock.listings == 1);
		}
		for (size_t i = 0; i < COUNT(changed); i++) {
			struct il_world_type raised = changed[i];

			raised.version = 1;
			raised.unpack = unpack_all;
			require(!is_accepted(&mock, &changed[i]) && is_accepted(&mock, &raised));
		}

		/* These do not change what is stored. */
		require(is_accepted(&mock,
				    &(struct il_world_type){ BEFORE, FIELDS(declared), .align = 64,
							     .flags = IL_WORLD_INDEXED }));
		mock_destroy(&mock);
	}
}

static ptrdiff_t tail_result;

/* Version 0 has a tail of 16-bit ids, and version 1 a reference for each. */
static ptrdiff_t ids_become_refs(size_t tail, const void *in, size_t bytes, unsigned version,
				 void *arg)
{
	require(version == 0 && bytes == 8 + tail && !memcmp(in, "shepherd", 8) &&
		arg == &tail_result);
	return tail_result ? tail_result : (ptrdiff_t)(tail / 2 * sizeof(struct il_world_ref));
}

static int unpack_ids(void *data, size_t size, const void *in, size_t bytes, unsigned version,
		      void *arg)
{
	struct il_world_ref *const refs = (void *)((char *)data + 8);

	(void)version, (void)arg;
	require(size == 8 + (bytes - 8) / 2 * sizeof(*refs));
	for (size_t i = 0; 8 + 2 * i < bytes; i++)
		refs[i].id.value = ((const unsigned char *)in)[8 + 2 * i];
	return 0;
}

static void check_a_version_may_change_the_tail(void)
{
	struct il_world_type type = {
		.size = 8, .flags = IL_WORLD_TAIL_REFS, .version = 1, .new_tail = ids_become_refs
	};
	struct mock_store mock;
	const struct il_world_options options = { .store = &mock.store, .arg = &tail_result };

	mock_init(&mock, NULL);
	REFUSED(il_world_create(&type, 1, &options), EINVAL);
	type.unpack = unpack_ids;

	struct il_world *world = make_world(flock_plain, 1, options);
	struct il_region *region = begin(world, ROW(0, 0), 0);

	memcpy(add(region, 0, 6, 0)->data, "shepherd\2\0\1\0\11", 14);
	memcpy(add(region, 0, 0, 0)->data, "shepherd", 8);
	require(!il_region_end(region) && !il_world_commit(world) && !il_world_destroy(world));

	world = make_world(&type, 1, options);
	tail_result = -EPROTO;
	REFUSED(il_region_begin(world, ROW(0, 0), 0), EPROTO);
	tail_result = 17;
	REFUSED(il_region_begin(world, ROW(0, 0), 0), ENOTSUP);
	tail_result = 65536;
	REFUSED(il_region_begin(world, ROW(0, 0), 0), ENOTSUP);

	/* The second time the records are at version 1, and the hook would fail. */
	for (tail_result = 0; tail_result > -2; tail_result--) {
		region = begin(world, ROW(0, 0), 0);

		struct il_world_record *const first = il_region_first(region);
		struct il_world_record *const second = il_region_next(region, first);
		const struct il_world_ref *const refs = (void *)((char *)first->data + 8);

		require(first->size == 8 + 3 * sizeof(*refs) && second->size == 8);
		require(il_world_ref_get(&refs[0]) == second &&
			il_world_ref_get(&refs[1]) == first);
		require(refs[2].id.value == 9 && !il_region_end(region));
	}
	require(!il_world_destroy(world));
	mock_destroy(&mock);
}

Test(world, a_type_changes_with_its_version_and_only_so)
{
	check_changes_need_a_version();
	check_a_version_may_change_the_tail();
}
