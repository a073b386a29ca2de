/* SPDX-License-Identifier: MIT */
/* A snapshot as lines of text: which rows, in what order, and in which columns. */
#ifndef SLABTOP_TABLE_H
#define SLABTOP_TABLE_H

#include "snapshot.h"
#include "text.h"

enum order {
	BY_SIZE,
	BY_GROWTH
};

struct view {
	enum order order;
	bool classes; /* list the classes of each zone too */
	bool rounded; /* as 12.3M, and not to the byte */
};

/* The name follows these. It comes last, so that nothing in it can move a figure. */
enum column {
	KIND,
	ID,
	HELD,
	USED,
	GROWTH,
	LIVE,
	SIZE,
	LIMIT,
	FAILS,
	COLUMNS
};

#define CELL_BYTES 48U
#define LINE_BYTES (COLUMNS * CELL_BYTES + ESCAPED_BYTES(NAME_BYTES))

struct table {
	const struct snapshot *snapshot;
	struct view view;
	const struct row **rows;
	size_t count;
	int widths[COLUMNS]; /* 0 for one that is left out */
};

/* Returns 0 or -ENOMEM. @snapshot must outlive the table. */
int table_make(struct table *table, const struct snapshot *snapshot, struct view view);
void table_free(struct table *table);

/* Leaves figures out until a terminal of so many @columns has some room for the names. */
void table_narrow(struct table *table, size_t columns);

/* These write plain text with no newline, and return @line. */
char *table_heading(const struct table *table, char line[LINE_BYTES]);
char *table_line(const struct table *table, size_t index, char line[LINE_BYTES]);
char *table_totals(const struct table *table, char line[LINE_BYTES]);

#endif
