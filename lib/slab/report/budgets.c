// SPDX-License-Identifier: MIT
/* Copying each budget's figures under il_registry.lock, and printing them for Prometheus. */
#include "budgets.h"

#include "../core/charge.h"
#include "../core/registry.h"
#include "text.h"

#include <stdlib.h>
#include <string.h>

static const struct {
	const char *name;
	const char *type;
	const char *help;
} budgets_metrics[] = {
	{ "limit_bytes", "gauge", "Most memory that the members may hold; 0 is no limit." },
	{ "held_bytes", "gauge", "Memory that the members hold." },
	{ "failures_total", "counter", "Allocations refused at the limit." },
};

#define BUDGETS_METRICS (sizeof(budgets_metrics) / sizeof(*budgets_metrics))

struct il_budget_row {
	size_t id;
	size_t values[BUDGETS_METRICS];
	const char *name;
};

/* The bytes that the rows and their names need, and their number in *@count. */
static size_t budgets_measure(size_t *count)
{
	const struct il_budget *budget;
	size_t bytes = 0;

	il_assert_locked(&il_registry.lock);
	*count = 0;
	il_hlist_for_each_entry(budget, &il_registry.budgets, link) {
		bytes += sizeof(struct il_budget_row) + strlen(budget->name) + 1;
		++*count;
	}
	return bytes;
}

/*
 * Fills @rows, and stores the names after them. It fills from the end, since il_registry.budgets
 * has the newest budget first and the report has the oldest first.
 */
static void budgets_copy(struct il_budget_row *rows, size_t count)
{
	char *names = (char *)(rows + count);
	const struct il_budget *budget;

	il_assert_locked(&il_registry.lock);
	il_hlist_for_each_entry(budget, &il_registry.budgets, link) {
		const size_t bound = il_read(budget->bound);

		rows[--count] = (struct il_budget_row){
			.id = budget->id,
			.values = { bound == SIZE_MAX ? 0 : bound, il_read(budget->held),
				    il_read(budget->failures) },
			.name = names,
		};
		names = stpcpy(names, budget->name) + 1;
	}
}

/* The lock is dropped for malloc(), and more budgets may be made meanwhile: hence the loop. */
int il_budget_rows_collect(struct il_budget_rows *copy)
{
	size_t room = 0;

	*copy = (struct il_budget_rows){ NULL, 0 };
	il_lock(&il_registry.lock);
	for (size_t needed; (needed = budgets_measure(&copy->count)) > room; room = needed) {
		il_unlock(&il_registry.lock);
		free(copy->rows);
		copy->rows = malloc(needed);
		if (!copy->rows)
			return -ENOMEM;
		il_lock(&il_registry.lock);
	}
	if (copy->rows)
		budgets_copy(copy->rows, copy->count);
	il_unlock(&il_registry.lock);
	return 0;
}

void il_budget_rows_print(const struct il_budget_rows *copy, FILE *out)
{
	for (size_t i = 0; copy->count && i < BUDGETS_METRICS; i++) {
		const char *const name = budgets_metrics[i].name;

		fprintf(out, "# HELP inlay_budget_%s %s\n# TYPE inlay_budget_%s %s\n", name,
			budgets_metrics[i].help, name, budgets_metrics[i].type);
		for (size_t n = 0; n < copy->count; n++) {
			const struct il_budget_row *const row = &copy->rows[n];

			fprintf(out, "inlay_budget_%s{budget=", name);
			il_text_quoted(row->name, strlen(row->name), out);
			fprintf(out, ",id=\"%zu\"} %zu\n", row->id, row->values[i]);
		}
	}
}
