// SPDX-License-Identifier: MIT
/*
 * Writers, readers, a prefetcher, a committer and a keeper share a world far larger than its budget.
 *
 * Each record holds a ticket. A writer may delete a record, but then gives its ticket to a new
 * one, so the world and every save hold each ticket once, under an id that the callbacks told of.
 */
#include <pthread.h>
#include <sched.h>

#include "support/mock_store.h"
#include "support/random.h"
#include "turns.h"

#define WRITERS 3
#define SIDE 6
#define TICKETS 96
#define ROUNDS 300
#define BUDGET 3000
#define MAX_IDS (TICKETS * (WRITERS * ROUNDS + 1) + 1)

struct holder {
	uint64_t id;
	struct il_world_chunk chunk;
};

static const struct il_world_type types[] = { { .size = sizeof(uint32_t),
						.flags = IL_WORLD_INDEXED } };
static const struct il_world_box everywhere = { { -SIDE / 2, -SIDE / 2, 0 },
						{ SIDE / 2 - 1, SIDE / 2 - 1, 0 } };
static struct il_world *world;
static struct mock_store mock;
static unsigned finished;

/* Plain memory: the world promises to order the callbacks, and the store's calls. */
static struct holder holders[TICKETS];
static bool id_used[MAX_IDS];
static size_t saves;

/* For the reader of saves, which runs beside the callbacks. */
static uint32_t ticket_of_id[MAX_IDS];

static uint32_t ticket_of(const struct il_world_record *record)
{
	const uint32_t ticket = *(const uint32_t *)record->data;

	require(ticket < TICKETS && record->id.value < MAX_IDS);
	return ticket;
}

static void on_moved(const struct il_world_record *record, const struct il_world_chunk *to,
		     void *unused)
{
	struct holder *const holder = &holders[ticket_of(record)];

	(void)unused;
	if (holder->id != record->id.value) {
		require(!holder->id && !id_used[record->id.value]);
		id_used[record->id.value] = true;
		ticket_of_id[record->id.value] = ticket_of(record) + 1;
	}
	*holder = (struct holder){ record->id.value, *to };
}

static void on_deleted(const struct il_world_record *record, void *unused)
{
	(void)unused;
	require(holders[ticket_of(record)].id == record->id.value);
	holders[ticket_of(record)].id = 0;
}

/* With @latest, nothing else runs, and the index must agree too. */
static void audit(struct il_world *audited, bool latest)
{
	struct il_region *const region = il_region_begin(audited, &everywhere, IL_REGION_READ);
	struct il_world_record *record;
	struct il_world_position at;
	bool seen[TICKETS] = { false };
	size_t count = 0;

	require(region);
	il_region_for_each(record, region) {
		const uint32_t ticket = ticket_of(record);
		const struct holder *const holder = &holders[ticket];

		require(!seen[ticket] && ticket_of_id[record->id.value] == ticket + 1);
		require(!latest || (holder->id == record->id.value &&
				    holder->chunk.x == everywhere.min.x + (int32_t)record->at[0] &&
				    holder->chunk.y == everywhere.min.y + (int32_t)record->at[1]));
		require(!il_world_locate(audited, record->id, &at));
		require(at.chunk.x == everywhere.min.x + (int32_t)record->at[0]);
		seen[ticket] = true;
		count++;
	}
	require(count == TICKETS);
	il_region_abort(region);
}

static void audit_save(const struct mock_store *saved, bool latest)
{
	struct mock_store copy;

	mock_init(&copy, saved);

	struct il_world *const reopened =
		il_world_create(types, 1, &(struct il_world_options){ .store = &copy.store });

	require(reopened);
	audit(reopened, latest);
	require(!il_world_destroy(reopened));
	mock_destroy(&copy);
}

static uint64_t fault_state;

/* Audits each save, and plans the store's next failure. */
static void on_commit(struct mock_store *store)
{
	audit_save(store, false);
	saves++;
	store->fault.at = store->fault.calls + 1 + test_below(&fault_state, 150);
	store->commits_anyway = test_below(&fault_state, 2);
}

static struct il_world_box random_box(uint64_t *state)
{
	const int32_t x = everywhere.min.x + (int32_t)test_below(state, SIDE - 1);
	const int32_t y = everywhere.min.y + (int32_t)test_below(state, SIDE - 1);

	return (struct il_world_box){ { x, y, 0 }, { x + 1, y + 1, 0 } };
}

static void scatter(struct il_world_record *record, const struct il_world_box *box, uint64_t *state)
{
	record->at[0] = (float)(everywhere.min.x - box->min.x) + (float)test_below(state, SIDE);
	record->at[1] = (float)(everywhere.min.y - box->min.y) + (float)test_below(state, SIDE);
}

static void issue(struct il_region *region, const struct il_world_box *box, uint32_t ticket,
		  uint64_t *state)
{
	struct il_world_record *const record =
		il_region_create_begin(region, 0, test_below(state, 200));

	require(record);
	memcpy(record->data, &ticket, sizeof(ticket));
	scatter(record, box, state);
	require(!il_region_create_end(region, record));
}

static struct il_region *lease(struct il_world_box *box, unsigned flags, uint64_t *state)
{
	for (;; sched_yield()) {
		*box = random_box(state);

		struct il_region *const region = il_region_begin(
			world, box, flags | (test_below(state, 2) ? IL_REGION_WAIT : 0));

		if (region)
			return region;
		require(errno == EBUSY || errno == ENOSPC);
	}
}

static void *writer(void *arg)
{
	for (size_t round = 0; round < ROUNDS; round++) {
		struct il_world_box box;
		struct il_region *const region = lease(&box, 0, arg);
		struct il_world_record *record;
		uint32_t freed[TICKETS];
		size_t nr_freed = 0;
		int err;

		il_region_for_each(record, region) {
			const uint64_t fate = test_below(arg, 4);

			if (fate == 0) {
				freed[nr_freed++] = ticket_of(record);
				require(!il_region_delete(region, record));
			} else if (fate == 1) {
				scatter(record, &box, arg);
			}
		}
		while (nr_freed)
			issue(region, &box, freed[--nr_freed], arg);
		sched_yield();
		if (!test_below(arg, 16)) {
			il_region_abort(region);
			continue;
		}
		while ((err = il_region_end(region)))
			require(err == -ENOSPC);
	}
	__atomic_fetch_add(&finished, 1, __ATOMIC_RELAXED);
	return NULL;
}

static bool running(void)
{
	sched_yield();
	return __atomic_load_n(&finished, __ATOMIC_RELAXED) < WRITERS;
}

static void *reader(void *arg)
{
	while (running()) {
		struct il_world_box box;
		struct il_region *const region = lease(&box, IL_REGION_READ, arg);
		struct il_world_record *record;
		struct il_world_position at;
		bool seen[TICKETS] = { false };

		il_region_for_each(record, region) {
			require(!seen[ticket_of(record)]);
			require(il_region_find(region, record->id) == record);
			seen[ticket_of(record)] = true;

			const int err = il_world_locate(world, record->id, &at);

			require(err ? err == -ENOSPC :
				      at.chunk.x == box.min.x + (int32_t)record->at[0]);
		}
		require(!il_region_end(region));
	}
	return NULL;
}

static void *prefetcher(void *arg)
{
	while (running()) {
		const struct il_world_box box = random_box(arg);
		const int err = il_world_prefetch(world, &box);

		require(!err || err == -ENOSPC);
	}
	return NULL;
}

static int check_order(const struct il_world_chunk *chunk, void *arg)
{
	int32_t *const last = arg;
	const int32_t rank = (chunk->y - everywhere.min.y) * SIDE + chunk->x - everywhere.min.x;

	require(rank > *last && rank < SIDE * SIDE);
	*last = rank;
	return 0;
}

static void *committer(void *unused)
{
	while (running()) {
		int32_t last = -1;
		int err = il_world_commit(world);

		if (!err)
			err = il_world_for_each_chunk(world, check_order, &last);
		require(err ? err == -ENOSPC : last >= 0);
	}
	return unused;
}

static void *keeper(void *unused)
{
	while (running()) {
		struct mock_store copy;

		mock_init(&copy, NULL);
		copy.is_backup = true;

		int err = il_world_backup(world, &copy.store);

		if (!err) {
			audit_save(&copy, false);
			err = il_world_verify(world, NULL, NULL);
		}
		require(!err || err == -ENOSPC);
		mock_destroy(&copy);
	}
	return unused;
}

static struct il_world_info before_giving_up;

static void give_up_a_chunk(void)
{
	require(!il_world_give_up(world, &holders[0].chunk));
}

static void count_chunks(void)
{
	struct il_world_info info;

	il_world_stats(world, &info);
	require(info.chunks == before_giving_up.chunks + 1);
}

/* A thread that needs nothing from the store does not wait for one that gives up a chunk. */
static void give_up_beside_another_thread(void)
{
	world = il_world_create(types, 1, &(struct il_world_options){ .store = &mock.store });
	require(world);
	for (size_t i = 0; i < mock.saved.count; i++) {
		if (!mock.saved.rows[i].key.bytes[0])
			mock.saved.rows[i].value[0] ^= 1;
	}
	il_world_stats(world, &before_giving_up);
	take_turns(give_up_a_chunk, count_chunks);
	require(!il_world_destroy(world));
}

int main(void)
{
	void *(*const roles[])(void *) = { writer, writer,     writer,	  reader,
					   reader, prefetcher, committer, keeper };
	enum {
		THREADS = sizeof(roles) / sizeof(roles[0])
	};
	uint64_t states[THREADS], state = test_seed();
	pthread_t threads[THREADS];
	struct il_world_info info;

	mock_init(&mock, NULL);
	world = il_world_create(types, 1,
				&(struct il_world_options){ .chunk_size = 1,
							    .store = &mock.store,
							    .budget = BUDGET,
							    .moved = on_moved,
							    .deleted = on_deleted });
	require(world);

	struct il_region *const region = il_region_begin(world, &everywhere, 0);

	require(region);
	for (uint32_t ticket = 0; ticket < TICKETS; ticket++)
		issue(region, &everywhere, ticket, &state);
	require(!il_region_end(region));
	fault_state = test_random(&state);
	mock.committed = on_commit;

	for (size_t i = 0; i < THREADS; i++) {
		states[i] = test_random(&state);
		require(!pthread_create(&threads[i], NULL, roles[i], &states[i]));
	}
	for (size_t i = 0; i < THREADS; i++)
		require(!pthread_join(threads[i], NULL));

	mock.committed = NULL;
	mock.fault.at = 0;
	audit(world, true);
	require(!il_world_commit(world) && saves);
	audit_save(&mock, true);
	il_world_stats(world, &info);
	require(info.bytes <= BUDGET && !info.regions);
	require(!il_world_destroy(world));
	give_up_beside_another_thread();
	mock_destroy(&mock);
	return 0;
}
