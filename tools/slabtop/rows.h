/* SPDX-License-Identifier: MIT */
/* The figures of caches, zones and budgets, and the sums and differences made from them. */
#ifndef SLABTOP_ROWS_H
#define SLABTOP_ROWS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_ROWS ((size_t)1 << 17)
#define NAME_BYTES 256U

enum row_kind {
	ROW_BUDGET,
	ROW_ZONE,
	ROW_CACHE,
	ROW_CLASS,
	ROW_KINDS
};

/* The addresses are the target's. Any figure may be nonsense, so all arithmetic is unsigned. */
struct row {
	enum row_kind kind;
	uintptr_t address;
	uintptr_t zone;	  /* of a class */
	uintptr_t budget; /* of a cache or a class, or 0 */
	size_t copy;	  /* of the library, from 1 */
	size_t id;
	size_t held;	    /* bytes */
	size_t used;	    /* bytes of live objects */
	size_t used_before; /* set by rows_compare() */
	size_t live;
	size_t size;
	size_t limit; /* objects of a cache, bytes of a budget, or 0 */
	size_t failures;
	char name[NAME_BYTES]; /* not fit to print */
};

struct rows {
	struct row *all;
	size_t count;
	size_t capacity;
	bool overflowed; /* a row was dropped, at MAX_ROWS or for want of memory */
};

void rows_add(struct rows *rows, const struct row *row);

/* After the last rows_add(): makes a row for each zone, and adds up the objects of each budget. */
void rows_sum_up(struct rows *rows);

/* Notes what each row used in @before, which has been summed up. A new one used nothing. */
void rows_compare(struct rows *rows, const struct rows *before);

static inline ptrdiff_t row_growth(const struct row *row)
{
	return (ptrdiff_t)(row->used - row->used_before);
}

/* Leaves @rows empty. */
void rows_free(struct rows *rows);

/* -1, 0 or 1, for qsort(). */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
