// SPDX-License-Identifier: MIT
#include "rows.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool grow(struct rows *rows)
{
	const size_t capacity = rows->capacity ? 2 * rows->capacity : 64;
	struct row *const all =
		capacity <= MAX_ROWS ? realloc(rows->all, capacity * sizeof(*all)) : NULL;

	if (!all)
		return false;
	rows->all = all;
	rows->capacity = capacity;
	return true;
}

void rows_add(struct rows *rows, const struct row *row)
{
	if (rows->count < rows->capacity || grow(rows))
		rows->all[rows->count++] = *row;
	else
		rows->overflowed = true;
}

void rows_free(struct rows *rows)
{
	free(rows->all);
	*rows = (struct rows){ 0 };
}

static int by_zone(const void *left, const void *right)
{
	const struct row *const a = left, *const b = right;

	return ORDER(a->zone, b->zone);
}

static int by_identity(const void *left, const void *right)
{
	const struct row *const a = left, *const b = right;

	return a->kind != b->kind ? ORDER(a->kind, b->kind) : ORDER(a->address, b->address);
}

static struct row *find(const struct rows *rows, enum row_kind kind, uintptr_t address)
{
	const struct row key = { .kind = kind, .address = address };

	return rows->count ? bsearch(&key, rows->all, rows->count, sizeof(key), by_identity) : NULL;
}

/* The library lists no zones. It names each class after its zone, as NAME-SIZE. */
static struct row zone_of(const struct row *class)
{
	struct row zone = { .kind = ROW_ZONE, .address = class->zone, .copy = class->copy };
	char suffix[32];

	snprintf(suffix, sizeof(suffix), "-%zu", class->size);
	memcpy(zone.name, class->name, sizeof(zone.name));

	char *const hyphen = strrchr(zone.name, '-');

	if (hyphen && !strcmp(hyphen, suffix))
		*hyphen = '\0';
	return zone;
}

static void add_zones(struct rows *rows)
{
	const size_t count = rows->count;

	qsort(rows->all, count, sizeof(*rows->all), by_zone);
	for (size_t i = 0; i < count;) {
		struct row zone = zone_of(&rows->all[i]);

		for (; i < count && rows->all[i].zone == zone.address; i++) {
			zone.held += rows->all[i].held;
			zone.used += rows->all[i].used;
			zone.live += rows->all[i].live;
			zone.failures += rows->all[i].failures;
		}
		if (zone.address)
			rows_add(rows, &zone);
	}
}

void rows_sum_up(struct rows *rows)
{
	if (!rows->count)
		return;
	add_zones(rows);
	qsort(rows->all, rows->count, sizeof(*rows->all), by_identity);
	for (size_t i = 0; i < rows->count; i++) {
		const struct row *const member = &rows->all[i];
		struct row *const budget = find(rows, ROW_BUDGET, member->budget);

		if (budget) {
			budget->used += member->used;
			budget->live += member->live;
		}
	}
}

void rows_compare(struct rows *rows, const struct rows *before)
{
	for (size_t i = 0; i < rows->count; i++) {
		struct row *const row = &rows->all[i];
		const struct row *const old = find(before, row->kind, row->address);

		/* The address may have passed from one cache to another. */
		row->used_before = old && !strcmp(old->name, row->name) ? old->used : 0;
	}
}
