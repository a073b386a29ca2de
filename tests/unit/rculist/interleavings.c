// SPDX-License-Identifier: MIT
/*
 * Every interleaving of a reader and a few changes, on one thread. The body of the reader's loop
 * makes the changes, and a second reader runs in the middle of each change.
 */
#include <inlay/compiler.h>

#include <string.h>

#include "support/support.h"

static void read_in_mid_change(bool published);

#undef IL_PUBLISH_
#define IL_PUBLISH_(link, value) \
	(read_in_mid_change(false), *(link) = (value), read_in_mid_change(true))

#include "support/rcu_lists.h"

SUITE(rculist);

#define MOST_AT_START 3
#define MOST_STEPS 3 /* enough to empty the longest list, or to empty and refill a shorter one */
#define MOST (MOST_AT_START + MOST_STEPS)
#define KEY_GAP 1024L

struct sequence {
	size_t length;
	const struct entry *entries[MOST];
};

struct step {
	size_t stop; /* the reader stands on its entry of this number */
	enum change change;
	size_t index; /* of the linked entry */
};

static struct heads heads;
static struct entry entries[MOST];
static size_t used, publications;
/* Keys rise along the list, and a replacement has the key of what it replaces. */
static struct sequence before, model, met;
static struct step script[MOST_STEPS];
static size_t steps, done;

static void note(const struct entry *entry, void *arg)
{
	struct sequence *const sequence = arg;

	require(sequence->length < MOST && entry >= entries && entry < entries + used);
	sequence->entries[sequence->length++] = entry;
}

static void expect_list(const struct sequence *expected)
{
	struct sequence found = { 0 };

	read_all(&heads, note, &found);
	require(found.length == expected->length);
	require(!memcmp(found.entries, expected->entries, found.length * sizeof(*found.entries)));
	require(read_first(&heads) == (found.length ? found.entries[0] : NULL));
}

static void read_in_mid_change(bool published)
{
	expect_list(published ? &model : &before);
	publications += published;
}

/* A key for a new entry at @index of the model, which no entry has had. */
static long key_for(size_t index)
{
	long low = index ? model.entries[index - 1]->key : 0, high = (MOST + 1) * KEY_GAP;

	for (size_t i = 0; i < used; i++)
		if (entries[i].key > low && entries[i].key < high)
			high = entries[i].key;
	return (low + high) / 2;
}

static void apply(enum change change, size_t index)
{
	struct entry *const at = il_unconst_(model.entries[index]), *const fresh = &entries[used];
	const struct entry **place = model.entries + index;

	before = model;
	if (change == DEL) {
		memmove(place, place + 1, (--model.length - index) * sizeof(*place));
	} else if (change == REPLACE) {
		fresh->key = at->key;
	} else {
		index = change == ADD_TAIL ? model.length : index + (change == ADD_AFTER);
		place = model.entries + index;
		fresh->key = key_for(index);
		memmove(place + 1, place, (model.length++ - index) * sizeof(*place));
	}
	if (change != DEL) {
		*place = fresh;
		used++;
	}
	publications = 0;
	make_change(&heads, change, at, fresh);
	require(publications == 1);
	expect_list(&model);
}

static void stand_on(const struct entry *entry, void *arg)
{
	note(entry, arg);
	for (; done < steps && script[done].stop == met.length - 1; done++)
		apply(script[done].change, script[done].index);
}

static bool has_key(const struct sequence *sequence, long key)
{
	for (size_t i = 0; i < sequence->length; i++)
		if (sequence->entries[i]->key == key)
			return true;
	return false;
}

/* Deleting every entry follows each back link, and must leave the head as it began. */
static void drain(void)
{
	while (model.length)
		apply(DEL, model.length - 1);
	require(il_list_empty(&heads.list) && !il_list_last(&heads.list));
	require(heads.linux_list.prev == &heads.linux_list);
}

/* Returns the length of the list after the script. */
static size_t play(size_t length)
{
	heads_init(&heads, heads.spelling);
	memset(entries, 0, sizeof(entries));
	model.length = met.length = used = done = 0;
	while (model.length < length)
		apply(ADD, 0);

	const struct sequence start = model;

	read_all(&heads, stand_on, &met);
	require(done == steps);
	for (size_t i = 1; i < met.length; i++)
		require(met.entries[i - 1]->key < met.entries[i]->key,
			"out of order, or met twice");
	for (size_t i = 0; i < start.length; i++) {
		const long key = start.entries[i]->key;

		require(has_key(&met, key) || !has_key(&model, key), "missed an entry that stayed");
	}
	length = model.length;
	drain();
	return length;
}

/* Plays the script and each longer one, of up to @most steps. Returns how many there were. */
static size_t explore(size_t start, size_t most)
{
	const size_t length = play(start), stops = met.length;
	size_t count = 1;

	if (steps == most)
		return count;

	struct step *const step = &script[steps];

	for (step->stop = steps ? step[-1].stop : 0; step->stop < stops; step->stop++) {
		for (step->change = ADD; step->change < CHANGES; step->change++) {
			const size_t places = step->change < ADD_BEFORE ? 1 : length;

			if (!has_change(&heads, step->change))
				continue;
			for (step->index = 0; step->index < places; step->index++) {
				steps++;
				count += explore(start, most);
				steps--;
			}
		}
	}
	return count;
}

Test(rculist, a_reader_meets_what_stays_once_and_in_order_whatever_changes_around_it)
{
	const size_t most = MOST_STEPS - test_under_valgrind();

	for (heads.spelling = LIST; heads.spelling < SPELLINGS; heads.spelling++)
		for (size_t start = 1; start <= MOST_AT_START; start++)
			cr_assert_gt(explore(start, most), 10);
}
