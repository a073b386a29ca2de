// SPDX-License-Identifier: MIT
#include "table.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_NAME_COLUMNS 16U

struct cells {
	char text[COLUMNS][CELL_BYTES];
};

static const struct cells headings = { { "KIND", "ID", "HELD", "USED", "GROWTH", "LIVE", "SIZE",
					 "LIMIT", "FAILS" } };

/* Room for the usual rounded figures, so that the columns stay put as those change. */
static const int least_widths[COLUMNS] = { 6, 3, 6, 6, 7, 6, 5, 6, 5 };

static const char *const kinds[ROW_KINDS] = { "budget", "zone", "cache", "class" };

enum unit {
	OBJECTS = 1000,
	BYTES = 1024
};

/* A rounded figure takes at most five columns. */
static void format_number(char *to, size_t room, size_t value, enum unit unit, bool rounded)
{
	const char *prefix = unit == BYTES ? "KMGTPE" : "kMGTPE";
	double scaled = (double)value / unit;

	if (!rounded || value < (unit == BYTES ? 10000 : 100000)) {
		snprintf(to, room, "%zu", value);
		return;
	}
	while (scaled >= 999.5) {
		scaled /= unit;
		prefix++;
	}
	snprintf(to, room, "%.*f%c", scaled < 99.95, scaled, *prefix);
}

static void format_growth(char *to, const struct row *row, bool rounded)
{
	const ptrdiff_t growth = row_growth(row);

	if (growth)
		*to++ = growth < 0 ? '-' : '+';
	format_number(to, CELL_BYTES - 1, growth < 0 ? -(size_t)growth : (size_t)growth, BYTES,
		      rounded);
}

/* Each copy of the library counts its own ids. */
static void format_id(char *to, const struct row *row, bool with_copy)
{
	const int length = with_copy ? sprintf(to, "%zu:", row->copy) : 0;

	if (row->kind == ROW_ZONE)
		strcpy(to + length, "-");
	else
		sprintf(to + length, "%zu", row->id);
}

static struct cells cells_of(const struct table *table, const struct row *row)
{
	const bool rounded = table->view.rounded;
	struct cells cells = { { [GROWTH] = "-", [SIZE] = "-", [LIMIT] = "-" } };

	strcpy(cells.text[KIND], kinds[row->kind]);
	format_id(cells.text[ID], row, table->snapshot->copies.count > 1);
	format_number(cells.text[HELD], CELL_BYTES, row->held, BYTES, rounded);
	format_number(cells.text[USED], CELL_BYTES, row->used, BYTES, rounded);
	format_number(cells.text[LIVE], CELL_BYTES, row->live, OBJECTS, rounded);
	format_number(cells.text[FAILS], CELL_BYTES, row->failures, OBJECTS, rounded);
	if (table->snapshot->compared)
		format_growth(cells.text[GROWTH], row, rounded);
	if (row->size)
		format_number(cells.text[SIZE], CELL_BYTES, row->size, BYTES, rounded);
	if (row->limit)
		format_number(cells.text[LIMIT], CELL_BYTES, row->limit,
			      row->kind == ROW_BUDGET ? BYTES : OBJECTS, rounded);
	return cells;
}

static int by_size(const void *left, const void *right)
{
	const struct row *const a = *(const struct row *const *)left;
	const struct row *const b = *(const struct row *const *)right;

	if (a->held != b->held)
		return ORDER(b->held, a->held);
	if (a->kind != b->kind)
		return ORDER(a->kind, b->kind);

	const int by_name = strcmp(a->name, b->name);

	return by_name ? by_name : ORDER(a->address, b->address);
}

static int by_growth(const void *left, const void *right)
{
	const ptrdiff_t a = row_growth(*(const struct row *const *)left);
	const ptrdiff_t b = row_growth(*(const struct row *const *)right);

	return a != b ? ORDER(b, a) : by_size(left, right);
}

static void widen(struct table *table, const struct cells *cells)
{
	for (enum column column = 0; column < COLUMNS; column++) {
		const int width = (int)strlen(cells->text[column]);

		if (width > table->widths[column])
			table->widths[column] = width;
	}
}

int table_make(struct table *table, const struct snapshot *snapshot, struct view view)
{
	const struct rows *const rows = &snapshot->rows;

	*table = (struct table){ .snapshot = snapshot, .view = view };
	table->rows = calloc(rows->count + 1, sizeof(const struct row *));
	if (!table->rows)
		return -ENOMEM;
	memcpy(table->widths, least_widths, sizeof(least_widths));
	for (size_t i = 0; i < rows->count; i++) {
		if (rows->all[i].kind == ROW_CLASS && !view.classes)
			continue;

		const struct cells cells = cells_of(table, &rows->all[i]);

		widen(table, &cells);
		table->rows[table->count++] = &rows->all[i];
	}
	qsort(table->rows, table->count, sizeof(const struct row *),
	      view.order == BY_GROWTH && snapshot->compared ? by_growth : by_size);
	return 0;
}

void table_narrow(struct table *table, size_t columns)
{
	static const enum column least_needed[] = { FAILS, ID, SIZE, LIMIT, USED, LIVE };
	size_t needed = LEAST_NAME_COLUMNS;

	for (enum column column = 0; column < COLUMNS; column++)
		needed += (size_t)table->widths[column] + 1;
	for (size_t i = 0; i < sizeof(least_needed) / sizeof(*least_needed) && needed > columns;
	     i++) {
		needed -= (size_t)table->widths[least_needed[i]] + 1;
		table->widths[least_needed[i]] = 0;
	}
}

void table_free(struct table *table)
{
	free(table->rows);
}

static char *join(const struct table *table, const struct cells *cells, const char *name,
		  char line[LINE_BYTES])
{
	int length = sprintf(line, "%-*s ", table->widths[KIND], cells->text[KIND]);

	for (enum column column = KIND + 1; column < COLUMNS; column++) {
		if (table->widths[column])
			length += sprintf(line + length, "%*s ", table->widths[column],
					  cells->text[column]);
	}
	text_escape(line + length, LINE_BYTES - (size_t)length, *name ? name : "-");
	return line;
}

char *table_heading(const struct table *table, char line[LINE_BYTES])
{
	return join(table, &headings, "NAME", line);
}

char *table_line(const struct table *table, size_t index, char line[LINE_BYTES])
{
	const struct cells cells = cells_of(table, table->rows[index]);

	return join(table, &cells, table->rows[index]->name, line);
}

static const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

char *table_totals(const struct table *table, char line[LINE_BYTES])
{
	const struct rows *const rows = &table->snapshot->rows;
	struct row sum = { 0 };
	size_t counts[ROW_KINDS] = { 0 };

	for (size_t i = 0; i < rows->count; i++) {
		const struct row *const row = &rows->all[i];

		counts[row->kind]++;
		if (row->kind == ROW_CACHE || row->kind == ROW_CLASS) {
			sum.held += row->held;
			sum.used += row->used;
		}
	}

	const struct cells cells = cells_of(table, &sum);

	snprintf(line, LINE_BYTES, "%s held, %s used, in %zu cache%s and %zu zone%s; %zu budget%s",
		 cells.text[HELD], cells.text[USED], counts[ROW_CACHE], plural(counts[ROW_CACHE]),
		 counts[ROW_ZONE], plural(counts[ROW_ZONE]), counts[ROW_BUDGET],
		 plural(counts[ROW_BUDGET]));
	return line;
}
