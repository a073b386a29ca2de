// SPDX-License-Identifier: MIT
/* Stores that mix two saves, or are damaged, and what their owner can still do. */
#include "stored.h"

/* Takes each key from @old or from @new, as bits of @choice say. Returns whether both gave one. */
static bool blend(struct mock_store *to, struct mock_store *old, struct mock_store *new,
		  uint64_t choice)
{
	bool has_old = false, has_new = false;

	mock_init(to, NULL);
	for (size_t i = 0; i < new->saved.count; i++) {
		const struct mock_row *const is = &new->saved.rows[i];
		const struct mock_row *const was = mock_find(&old->saved, &is->key);
		const struct mock_row *const row = choice >> i & 1 ? is : was;

		if (row)
			mock_add(&to->saved, &row->key, row->value, row->bytes);
		if (!was || was->bytes != is->bytes ||
		    memcmp(was->value, is->value, is->bytes) != 0)
			*(row == is ? &has_new : &has_old) = true;
	}
	return has_old && has_new;
}

/*
 * With or without repair, a mixture never verifies, and never gives a record twice or not at all.
 */
static void check_blend(struct mock_store *old, struct mock_store *new, uint64_t choice)
{
	struct mock_store mock;
	const bool mixed = blend(&mock, old, new, choice);
	struct il_world *world = open_mock(&mock, flock_plain, 0);

	require(world || (mixed && errno == EBADMSG && says("mixes two saves")));
	if (world) {
		require(il_world_verify(world, NULL, NULL) == (mixed ? -EBADMSG : 0));
		require(flock_ids(world) == (mixed ? 0 : FLOCK_ALL));
		require(!mixed || says("mixes two saves"));
		require(!il_world_destroy(world));
	}
	if ((world = open_mock(&mock, flock_plain, IL_WORLD_REPAIR))) {
		const unsigned ids = flock_ids(world);

		require((!ids || ids == FLOCK_ALL) && !il_world_destroy(world));
	}
	mock_destroy(&mock);
}

Test(world, a_store_that_mixes_two_saves_is_never_read_as_whole)
{
	uint64_t state = test_seed();
	struct mock_store old, new;
	struct il_world *world;

	/* The second time, the later save is the one that migrates. */
	for (int version = 2; version; version--) {
		flock_save(&old, flock_plain);
		if (version == 1)
			make_version_1(&old);
		mock_init(&new, &old);
		require((world = open_mock(&new, flock_plain, 0)));
		flock_rotate(world);
		require(!il_world_destroy(world));
		for (size_t i = 0; i <= new.saved.count; i++) {
			check_blend(&old, &new, (uint64_t)1 << i);
			check_blend(&old, &new, ~((uint64_t)1 << i));
		}
		for (int i = test_under_valgrind() ? 10 : 500; i; i--)
			check_blend(&old, &new, test_random(&state));
		mock_destroy(&old);
		mock_destroy(&new);
	}

	/* An old id ceiling would have ids given out again. */
	flock_save(&old, flock_plain);
	put_le64(row_at(&old, KEY_IDS, 0)->value, FLOCK + 2);
	reseal(row_at(&old, KEY_IDS, 0));
	require(!open_mock(&old, flock_plain, 0) && errno == EBADMSG && says("id ceiling"));
	mock_destroy(&old);
}

struct findings {
	struct il_world *world;
	bool give_up;
	unsigned chunks; /* a bit for each x, and bit FLOCK for the unplaced */
};

static int note(const struct il_world_chunk *chunk, void *arg)
{
	struct findings *const findings = arg;

	require(says(chunk ? "chunk (" : "unplaced") && says("damaged"));
	findings->chunks |= 1U << (chunk ? chunk->x : FLOCK);
	return findings->give_up ? il_world_give_up(findings->world, chunk) : 0;
}

static int stop(const struct il_world_chunk *chunk, void *arg)
{
	(void)chunk, (void)arg;
	return 7;
}

static unsigned damaged(struct il_world *world, bool give_up)
{
	struct findings findings = { world, give_up, 0 };
	const int err = il_world_verify(world, note, &findings);

	require(err == (findings.chunks ? -EBADMSG : 0));
	return findings.chunks;
}

/*
 * An ordinary open finds the store whole, and with just these records, each where the index says.
 */
static void check_healed(struct mock_store *mock, unsigned ids)
{
	struct il_world *const world = open_mock(mock, flock_indexed, 0);
	struct il_world_position at;

	require(world && !damaged(world, false) && flock_ids(world) == ids);
	for (int x = 0; x < FLOCK; x++) {
		const int err = il_world_locate(world, (il_world_id){ (uint64_t)x + 1 }, &at);

		require(ids >> x & 1 ? !err && at.chunk.x == x : err == -ENOENT);
	}
	require(!il_world_destroy(world));
	mock_destroy(mock);
}

/* Gives up the damaged chunks, which must be @lost. Both a backup and a commit are then whole. */
static void check_rescue(struct mock_store *mock, unsigned flags, unsigned lost, unsigned ids)
{
	struct il_world *const world = open_mock(mock, flock_indexed, flags);
	struct mock_store copy;

	mock_init(&copy, NULL);
	copy.is_backup = true;
	require(world && damaged(world, false) == lost);
	if (lost) {
		require(!flock_ids(world) && il_world_verify(world, stop, NULL) == 7);
		require(il_world_backup(world, &copy.store) == -EBADMSG && !copy.saved.count);
	}
	require(il_world_give_up(world, &(struct il_world_chunk){ 0 }) == -EINVAL);
	require(damaged(world, true) == lost && !damaged(world, false) && flock_ids(world) == ids);
	require(!il_world_backup(world, &copy.store));
	require(!il_world_commit(world) && !il_world_destroy(world));
	check_healed(&copy, ids);
	check_healed(mock, ids);
}

static void check_refused_until_repaired(struct mock_store *mock, unsigned lost, unsigned ids)
{
	require(!open_mock(mock, flock_indexed, 0) && errno == EBADMSG);
	check_rescue(mock, IL_WORLD_REPAIR, lost, ids);
}

static void check_damage_while_open(void)
{
	struct mock_store mock;
	struct il_world *world;

	/* A chunk that is still in memory is not lost by giving it up. */
	flock_save(&mock, flock_indexed);
	require((world = open_mock(&mock, flock_indexed, 0)) && flock_ids(world) == FLOCK_ALL);
	row_at(&mock, KEY_CHUNK, 3)->value[30] ^= 1;
	require(damaged(world, true) == 1U << 3 && !il_world_commit(world));
	require(!il_world_destroy(world));

	/* A damaged ledger is no reason to name a sound chunk, or to lose what is unsaved. */
	require((world = open_mock(&mock, flock_indexed, 0)));

	struct il_region *const region = begin(world, ROW(5, 5), 0);

	require(!il_region_delete(region, il_region_first(region)) && !il_region_end(region));
	mock.fault.at = mock.fault.calls + 1;
	require(il_world_commit(world) == -ENOSPC); /* which empties the ledger's cache */
	row_at(&mock, KEY_LEDGER, 4)->value[9] ^= 1;
	require(il_world_give_up(world, &(struct il_world_chunk){ .x = 6 }) == -EBADMSG);
	require(il_world_commit(world) == -EBADMSG);
	row_at(&mock, KEY_CHUNK, 5)->value[30] ^= 1;
	require(il_world_verify(world, stop, NULL) == -EBADMSG && says("ledger"));
	require(!il_world_commit(world) && !il_world_destroy(world));

	/* A backup does not pass over a chunk that is no longer listed. */
	struct mock_store copy;

	mock_init(&copy, NULL);
	copy.is_backup = true;
	require((world = open_mock(&mock, flock_indexed, 0)));
	lose_row(&mock, KEY_CHUNK, 2);
	require(il_world_backup(world, &copy.store) == -EBADMSG && !copy.saved.count);
	require(damaged(world, true) == 1U << 2 && !il_world_commit(world));
	require(!il_world_destroy(world));
	check_healed(&mock, FLOCK_ALL & ~(1U << 5 | 1U << 2));
}

/* The search stops at each call of the store in turn, also halfway through making a new ledger. */
static void check_interrupted_verify(void)
{
	int err = -ENOSPC;

	for (size_t at = 1; err == -ENOSPC; at += test_under_valgrind() ? 5 : 1) {
		struct mock_store mock, copy;

		flock_save(&mock, flock_indexed);

		struct il_world *const world = open_mock(&mock, flock_indexed, 0);

		row_at(&mock, KEY_LEDGER, 4)->value[9] ^= 1;
		mock.fault.at = mock.fault.calls + at;
		err = il_world_verify(world, NULL, NULL);
		mock.fault.at = 0;
		row_at(&mock, KEY_LEDGER, 4)->value[9] ^= 1;
		require(err == -ENOSPC || (err == -EBADMSG && at > FLOCK));
		mock_init(&copy, NULL);
		copy.is_backup = true;
		require(!il_world_backup(world, &copy.store), "call %zu: %s", at, il_world_error());
		require(!il_world_destroy(world));
		check_healed(&copy, FLOCK_ALL);
		mock_destroy(&mock);
	}
}

static bool disk_fails, is_reading;

static int flaky_get(struct il_world_store *store, const struct il_world_key *key,
		     int (*take)(const void *value, size_t bytes, void *arg), void *arg)
{
	if (disk_fails && key->bytes[0] == KEY_CHUNK)
		return -EIO;
	is_reading = true;

	const int err = mock_get(store, key, take, arg);

	is_reading = false;
	return err;
}

static int exclusive_put(struct il_world_store *store, const struct il_world_key *key,
			 const void *value, size_t bytes)
{
	require(!is_reading);
	return mock_put(store, key, value, bytes);
}

static int refuse_to_write(struct il_world_store *store)
{
	(void)store;
	return -EROFS;
}

/* A repair on a read-only store, over its budget, and with a disk that fails for a while. */
static void check_awkward_repair(void)
{
	struct mock_store mock, copy;

	flock_save(&mock, flock_indexed);
	mock.store.get = flaky_get;
	mock.store.begin = refuse_to_write;
	disk_fails = true;

	struct il_world *const world =
		make_world(flock_indexed, 1,
			   (struct il_world_options){
				   .store = &mock.store, .budget = 1, .flags = IL_WORLD_REPAIR });

	disk_fails = false;
	require(flock_ids(world) == FLOCK_ALL && flock_ids(world) == FLOCK_ALL);
	REFUSED(il_region_begin(world, ROW(0, 0), 0), EROFS);
	mock_init(&copy, NULL);
	copy.store.put = exclusive_put;
	require(!il_world_backup(world, &copy.store) && !il_world_destroy(world));
	check_healed(&copy, FLOCK_ALL);
	mock_destroy(&mock);
}

/* Outside a repair, a chunk that cannot be read for now must not be left out of a new index. */
static void check_indexing_on_a_failing_disk(void)
{
	struct mock_store mock;

	flock_save(&mock, flock_plain);
	mock.store.get = flaky_get;
	disk_fails = true;
	REFUSED(open_mock(&mock, flock_indexed, 0), EIO);
	disk_fails = false;
	check_healed(&mock, FLOCK_ALL);
}

Test(world, each_damaged_chunk_is_named_and_the_rest_lives_on)
{
	const unsigned three = 1U << 5 | 1U << 8 | 1U << FLOCK;
	struct mock_store mock, other;
	struct il_world *world;

	for (int version = 1; version <= 2; version++) {
		flock_save(&mock, version == 1 ? flock_plain : flock_indexed);
		if (version == 1)
			make_version_1(&mock);
		row_at(&mock, KEY_CHUNK, 5)->value[30] ^= 1;
		row_at(&mock, KEY_CHUNK, 8)->bytes = 3;
		row_at(&mock, KEY_UNPLACED, 0)->value[0] ^= 1;
		check_rescue(&mock, 0, three, FLOCK_ALL & ~three);
	}

	flock_save(&mock, flock_indexed);
	lose_row(&mock, KEY_CHUNK, 5);
	check_refused_until_repaired(&mock, 1U << 5, FLOCK_ALL & ~(1U << 5));

	/* Version 1 cannot name the chunk that it has lost. */
	flock_save(&mock, flock_plain);
	make_version_1(&mock);
	lose_row(&mock, KEY_CHUNK, 5);
	check_refused_until_repaired(&mock, 0, FLOCK_ALL & ~(1U << 5));

	flock_save(&mock, flock_indexed);
	row_at(&mock, KEY_LEDGER, 4)->value[9] ^= 1;
	check_refused_until_repaired(&mock, 0, FLOCK_ALL);

	/* A page with a good seal, and one mark more than it has chunks. */
	flock_save(&mock, flock_indexed);

	struct mock_row *const page = row_at(&mock, KEY_LEDGER, 4);

	page->bytes += 8;
	require((page->value = realloc(page->value, page->bytes)));
	reseal(page);
	check_refused_until_repaired(&mock, 0, FLOCK_ALL);

	flock_save(&mock, flock_indexed);
	lose_row(&mock, KEY_LEDGER, 4);
	check_refused_until_repaired(&mock, 0, FLOCK_ALL);

	flock_save(&mock, flock_indexed);
	row_at(&mock, KEY_LEDGER, 4)->value[9] ^= 1;
	row_at(&mock, KEY_CHUNK, 5)->value[30] ^= 1;
	check_refused_until_repaired(&mock, 1U << 5, FLOCK_ALL & ~(1U << 5));

	/* A sound chunk that the save does not have: it would double a record. */
	flock_save(&mock, flock_indexed);
	mock_init(&other, &mock);
	require((world = open_mock(&other, flock_indexed, 0)));

	struct il_region *const region = begin(world, ROW(0, 0), 0);

	il_region_first(region)->at[0] = 16 * FLOCK;
	require(!il_region_end(region) && !il_world_commit(world) && !il_world_destroy(world));

	const struct mock_row *const stray = row_at(&other, KEY_CHUNK, FLOCK);

	mock_add(&mock.saved, &stray->key, stray->value, stray->bytes);
	mock_destroy(&other);
	check_refused_until_repaired(&mock, 1U << FLOCK, FLOCK_ALL);

	/* The index is made from the chunks, so nothing is lost with it. */
	flock_save(&mock, flock_indexed);
	row_at(&mock, KEY_INDEX, 0)->value[2] ^= 1;
	require((world = open_mock(&mock, flock_indexed, 0)));
	require(il_world_verify(world, stop, NULL) == -EBADMSG &&
		says("index, which IL_WORLD_REPAIR"));
	require(!il_world_destroy(world));
	check_rescue(&mock, IL_WORLD_REPAIR, 0, FLOCK_ALL);

	flock_save(&mock, flock_indexed);
	row_at(&mock, KEY_LEDGER, 4)->key.bytes[12] ^= 1;
	check_refused_until_repaired(&mock, 0, FLOCK_ALL);

	flock_save(&mock, flock_indexed);
	row_at(&mock, KEY_LEDGER, 4)->value[9] ^= 1;
	lose_row(&mock, KEY_CHUNK, 5);
	require(!open_mock(&mock, flock_indexed, IL_WORLD_REPAIR) && says("are lost or"));
	mock_destroy(&mock);

	check_damage_while_open();
	check_interrupted_verify();
	check_awkward_repair();
	check_indexing_on_a_failing_disk();
}

static void check_backups(void)
{
	struct il_world *const world = make_world(flock_indexed, 1, (struct il_world_options){ 0 });
	struct il_region *region = begin(world, ROW(0, FLOCK - 1), 0);
	struct mock_store copy;

	for (int i = 0; i < FLOCK; i++)
		add(region, 0, 0, 16.0f * (float)i);

	/* What an open region has done is not in it. */
	region = again(world, region, ROW(0, 0));
	require(!il_region_delete(region, il_region_first(region)));
	for (size_t at = 1;; at++) {
		mock_init(&copy, NULL);
		copy.fault.at = at;

		const int err = il_world_backup(world, &copy.store);

		copy.fault.at = 0;
		if (!err)
			break;
		require(err == -ENOSPC && says("the mock is full") && !copy.saved.count);
	}
	require(il_world_backup(world, &copy.store) == -EEXIST);
	require(il_world_backup(world, NULL) == -EINVAL);
	require(il_world_backup(world, &(struct il_world_store){ 0 }) == -EINVAL);
	require(!il_world_verify(world, stop, NULL) && il_world_give_up(world, NULL) == -EINVAL);
	finish(world, region);

	struct il_world *const reopened = open_mock(&copy, flock_indexed, 0);

	require(il_world_backup(reopened, &copy.store) == -EINVAL);
	region = begin(reopened, ROW(0, 0), 0);
	require(add(region, 0, 0, 0)->id.value > FLOCK);
	finish(reopened, region);
	check_healed(&copy, FLOCK_ALL >> 1);
}

Test(world, a_migration_or_a_backup_happens_whole_or_not_at_all)
{
	bool struck = true;

	for (size_t at = 1; struck; at += test_under_valgrind() ? 7 : 1) {
		struct mock_store mock;

		flock_save(&mock, flock_plain);
		make_version_1(&mock);
		mock.fault = (struct mock_fault){ .at = at / 2 + 1 };
		mock.commits_anyway = at % 2;

		/* Asking for the index makes its pages dirty, so there is something to save. */
		struct il_world *const world = open_mock(&mock, flock_indexed, 0);

		require(row_at(&mock, KEY_HEADER, 0)->value[8] == 1);
		struck = !world || il_world_commit(world);
		mock.fault.at = 0;

		struct mock_store crashed;

		mock_init(&crashed, &mock);
		check_healed(&crashed, FLOCK_ALL);
		require(!world || (!il_world_commit(world) && !il_world_destroy(world)));
		require(row_at(&mock, KEY_HEADER, 0)->value[8] == (world ? 2 : 1));
		check_healed(&mock, FLOCK_ALL);
	}
	check_backups();
}
