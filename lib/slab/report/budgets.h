/* SPDX-License-Identifier: MIT */
/* The budgets' part of the Prometheus report. */
#ifndef IL_LIB_SLAB_BUDGETS_H_
#define IL_LIB_SLAB_BUDGETS_H_

#include "../internal.h"

struct il_budget_rows {
	struct il_budget_row *rows; /* for the caller to free() */
	size_t count;
};

/* Copies the figures of every budget. Returns 0 or -ENOMEM. */
int il_budget_rows_collect(struct il_budget_rows *copy);

/* Prints the inlay_budget_* metrics, or nothing if there are no budgets. */
void il_budget_rows_print(const struct il_budget_rows *copy, FILE *out);

#endif
