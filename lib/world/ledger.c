// SPDX-License-Identifier: MIT
/* The ledger's pages, in memory and in a store, and the checking of a chunk against them. */
#include "ledger.h"

#include "format.h"

#define LEDGER_SIDE 4U
#define LEDGER_SLOTS (LEDGER_SIDE * LEDGER_SIDE * LEDGER_SIDE)

/* The most pages to cache: twice as many as a row of the widest box spans. At most 600 KiB. */
#define LEDGER_MAX_CACHED (2 * IL_WORLD_MAX_SIDE / LEDGER_SIDE)

struct ledger_page {
	struct il_htable_node node;
	struct il_list_node link;
	struct il_place place;
	uint64_t slots;	 /* a bit for each chunk that exists */
	uint64_t *marks; /* one for each bit, from the lowest */
	uint8_t room;
	bool changed;
};

/* The place of the page that has the mark of @place. */
static struct il_place ledger_place(const struct il_place *place)
{
	struct il_place page = { .kind = place->kind | IL_PLACE_LEDGER };

	for (size_t axis = 0; axis < 3; axis++)
		page.xyz[axis] = (int32_t)((uint32_t)place->xyz[axis] & ~(LEDGER_SIDE - 1));
	return page;
}

static uint64_t ledger_bit(const struct il_place *place)
{
	unsigned slot = 0;

	for (size_t axis = 3; axis--;)
		slot = slot * LEDGER_SIDE + (uint32_t)place->xyz[axis] % LEDGER_SIDE;
	return (uint64_t)1 << slot;
}

static size_t ledger_count(uint64_t slots)
{
	return (size_t)__builtin_popcountll(slots);
}

static int ledger_visit(const struct ledger_page *page, il_take_mark *take, void *arg)
{
	const uint64_t *mark = page->marks;
	int err = 0;

	for (uint64_t left = page->slots; left && !err; left &= left - 1) {
		struct il_place place = { .kind = page->place.kind - IL_PLACE_LEDGER };
		unsigned slot = (unsigned)__builtin_ctzll(left);

		for (size_t axis = 0; axis < 3; axis++, slot /= LEDGER_SIDE)
			place.xyz[axis] = page->place.xyz[axis] | (int32_t)(slot % LEDGER_SIDE);
		err = take(&place, *mark++, arg);
	}
	return err;
}

void il_ledger_init(struct il_ledger *ledger, const struct il_allocator *allocator)
{
	*ledger = (struct il_ledger){ .allocator = allocator };
	il_arena_init(&ledger->arena, &(struct il_arena_options){ .allocator = allocator });
	il_htable_init(
		&ledger->by_place,
		&(struct il_htable_options){ .allocator = il_arena_allocator(&ledger->arena) });
}

void il_ledger_clear(struct il_ledger *ledger)
{
	il_arena_destroy(&ledger->arena);
	il_ledger_init(ledger, ledger->allocator);
}

/* The page in memory that covers @place, or NULL. */
static struct ledger_page *ledger_find(struct il_ledger *ledger, const struct il_place *place)
{
	const struct il_place wanted = ledger_place(place);
	struct ledger_page *page;

	il_htable_for_each_possible(page, &ledger->by_place, node, il_place_hash(&wanted)) {
		if (il_place_equal(&page->place, &wanted))
			break;
	}
	return page;
}

static bool ledger_grow(struct il_ledger *ledger, struct ledger_page *page, size_t room)
{
	room = room < LEDGER_SLOTS ? room : LEDGER_SLOTS;

	uint64_t *const marks = il_arena_alloc_array(&ledger->arena, uint64_t, room);

	if (!marks)
		return false;
	page->marks = memcpy(marks, page->marks, ledger_count(page->slots) * sizeof(*marks));
	page->room = (uint8_t)room;
	return true;
}

/* Adds a copy of @model, with room for one more mark. NULL without memory. */
static struct ledger_page *ledger_add(struct il_ledger *ledger, const struct ledger_page *model)
{
	struct ledger_page *const page = il_arena_new(&ledger->arena, struct ledger_page);

	if (!page)
		return NULL;
	*page = *model;
	if (!ledger_grow(ledger, page, ledger_count(page->slots) + 1))
		return NULL;
	il_htable_add(&page->node, &ledger->by_place, il_place_hash(&page->place));
	il_list_add_tail(&page->link, &ledger->pages);
	return page;
}

/* Decodes a stored page into @arg, whose place is set and whose marks has room for all slots. */
static int ledger_decode(const void *stored, size_t bytes, void *arg)
{
	struct ledger_page *const page = arg;
	const unsigned char *const value = stored;
	const int err = il_seal_check(&page->place, value, bytes);

	if (err)
		return err;
	if (bytes < 8 + IL_SEAL_BYTES ||
	    bytes != 8 + 8 * ledger_count(il_get64(value)) + IL_SEAL_BYTES)
		return il_world_fail(-EBADMSG, "damaged: impossible contents");
	page->slots = il_get64(value);
	for (size_t i = 0; i < ledger_count(page->slots); i++)
		page->marks[i] = il_get64(value + 8 + 8 * i);
	return 0;
}

int il_ledger_read_page(struct il_world_store *store, const struct il_place *place,
			il_take_mark *take, void *arg)
{
	uint64_t marks[LEDGER_SLOTS];
	struct ledger_page page = { .place = *place, .marks = marks };
	const int err = il_store_get(store, place, ledger_decode, &page);

	return err ? err : ledger_visit(&page, take, arg);
}

int il_ledger_load(struct il_world *world, const struct il_place *place)
{
	if (world->ledger.whole || ledger_find(&world->ledger, place))
		return 0;

	uint64_t marks[LEDGER_SLOTS];
	struct ledger_page page = { .place = ledger_place(place), .marks = marks };
	const int err = il_store_get(world->options.store, &page.place, ledger_decode, &page);

	return err || ledger_add(&world->ledger, &page) ? err : il_world_no_memory();
}

int il_ledger_get(struct il_world *world, const struct il_place *place, uint64_t *mark)
{
	struct il_ledger *const ledger = &world->ledger;

	if (!ledger->whole && il_htable_count(&ledger->by_place) > LEDGER_MAX_CACHED)
		il_ledger_clear(ledger);

	const int err = il_ledger_load(world, place);
	const struct ledger_page *const page = ledger_find(ledger, place);
	const uint64_t bit = ledger_bit(place);

	*mark = page && page->slots & bit ? page->marks[ledger_count(page->slots & (bit - 1))] :
					    IL_MARK_NONE;
	return err;
}

static struct ledger_page *ledger_add_empty(struct il_ledger *ledger, struct il_place place)
{
	uint64_t none;

	return ledger_add(ledger,
			  &(struct ledger_page){ .place = place, .marks = &none, .changed = true });
}

int il_ledger_replace_page(struct il_ledger *ledger, const struct il_place *page)
{
	return ledger_add_empty(ledger, *page) ? 0 : il_world_no_memory();
}

int il_ledger_set(struct il_ledger *ledger, const struct il_place *place, uint64_t mark)
{
	struct ledger_page *page = ledger_find(ledger, place);
	const uint64_t bit = ledger_bit(place);

	if (!page && !(page = ledger_add_empty(ledger, ledger_place(place))))
		return il_world_no_memory();

	const size_t count = ledger_count(page->slots), at = ledger_count(page->slots & (bit - 1));
	const size_t had = !!(page->slots & bit), has = mark != IL_MARK_NONE;

	if (count - had + has > page->room && !ledger_grow(ledger, page, 2 * count))
		return il_world_no_memory();
	memmove(page->marks + at + has, page->marks + at + had, (count - at - had) * sizeof(mark));
	if (has)
		page->marks[at] = mark;
	page->slots = has ? page->slots | bit : page->slots & ~bit;
	page->changed = true;
	return 0;
}

int il_ledger_for_each(const struct il_ledger *ledger, il_take_mark *take, void *arg)
{
	const struct ledger_page *page;
	int err = 0;

	il_list_for_each_entry(page, &ledger->pages, link) {
		if ((err = ledger_visit(page, take, arg)))
			break;
	}
	return err;
}

static int ledger_write_page(const struct ledger_page *page, struct il_world_store *store)
{
	unsigned char value[8 + 8 * LEDGER_SLOTS + IL_SEAL_BYTES];
	const size_t count = ledger_count(page->slots), bytes = 8 + 8 * count + IL_SEAL_BYTES;

	if (!count)
		return il_store_del(store, &page->place);
	il_put64(value, page->slots);
	for (size_t i = 0; i < count; i++)
		il_put64(value + 8 + 8 * i, page->marks[i]);
	il_seal(&page->place, value, bytes);
	return il_store_put(store, &page->place, value, bytes);
}

int il_ledger_write(const struct il_ledger *ledger, struct il_world_store *store)
{
	const struct ledger_page *page;
	int err = 0;

	il_list_for_each_entry(page, &ledger->pages, link) {
		if (page->changed && (err = ledger_write_page(page, store)))
			break;
	}
	return err;
}

struct ledger_reader {
	const struct il_world *world;
	const struct il_place *place;
	uint64_t mark;
	il_take_value *take;
	void *arg;
	bool found;
};

static int ledger_take_chunk(const void *value, size_t bytes, void *arg)
{
	struct ledger_reader *const reader = arg;
	const int err = il_value_check(reader->world, reader->place, value, bytes);

	if (err)
		return err;
	if (reader->mark != IL_MARK_UNKNOWN && reader->mark != il_value_mark(value, bytes))
		return il_world_fail(-EBADMSG, "damaged: it is of another save than the header, so "
					       "the store mixes two saves");
	reader->found = true;
	return reader->take ? reader->take(value, bytes, reader->arg) : 0;
}

int il_ledger_read_chunk(struct il_world *world, const struct il_place *place, uint64_t *mark,
			 il_take_value *take, void *arg)
{
	int err = il_ledger_get(world, place, mark);
	struct ledger_reader reader = { world, place, *mark, take, arg, false };

	if (err || (err = il_store_get(world->options.store, place, ledger_take_chunk, &reader)))
		return err;
	if (reader.mark != IL_MARK_NONE && !reader.found)
		return il_store_blame(il_world_fail(-EBADMSG, "damaged: the store has lost it"),
				      place);
	return 0;
}
