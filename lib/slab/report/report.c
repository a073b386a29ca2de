// SPDX-License-Identifier: MIT
/* The reports on all caches: one in the format of /proc/slabinfo, and one for Prometheus. */
#include "../core/magazine.h"
#include "budgets.h"
#include "text.h"

#include <stdlib.h>
#include <string.h>

/*
 * One cache's figures. They are copied before anything is printed, so that a stream that blocks
 * cannot keep a cache pinned and hold up its destruction.
 */
struct report_row {
	struct il_list_node link;
	struct il_cache_info info;
	size_t max_rounds;
	size_t max_batch;
	char name[];
};

/*
 * Must not follow any pointer in @cache. A program that links release 1.0 may export
 * il_cache_for_each() but not this file's functions. A plugin's copy of this file is then given
 * that release's caches, which have another layout.
 */
static int report_add_row(struct il_cache *cache, void *rows)
{
	struct il_cache_info info;

	il_cache_stats(cache, &info);

	const size_t name_bytes = strlen(info.name) + 1;
	struct report_row *const row = calloc(1, sizeof(*row) + name_bytes);

	if (!row)
		return -ENOMEM;
	row->info = info;
	row->info.name = memcpy(row->name, info.name, name_bytes);
	row->max_rounds = cache->max_rounds;
	row->max_batch = il_size_min_(cache->base_rounds / 2, IL_BATCH);
	il_list_add_tail(&row->link, rows);
	return 0;
}

typedef void report_format(const struct il_list *rows, FILE *out);

static int report_print(FILE *out, report_format *format, bool with_budgets)
{
	struct il_budget_rows budgets = { NULL, 0 };
	struct il_list rows = IL_LIST_INIT;
	struct report_row *row, *next;
	int err = il_cache_for_each(report_add_row, &rows);

	if (!err && with_budgets)
		err = il_budget_rows_collect(&budgets);
	if (!err) {
		const struct il_text_hold hold = il_text_begin(out);

		format(&rows, out);
		il_budget_rows_print(&budgets, out);
		err = il_text_end(hold);
	}
	free(budgets.rows);
	il_list_for_each_entry_safe(row, next, &rows, link)
		free(row);
	return err;
}

#define REPORT_NAME_WIDTH 17U

static void report_slabinfo(const struct il_list *rows, FILE *out)
{
	const struct report_row *row;

	fputs("slabinfo - version: 2.1\n"
	      "# name            <active_objs> <num_objs> <objsize> <objperslab> <pagesperslab>"
	      " : tunables <limit> <batchcount> <sharedfactor>"
	      " : slabdata <active_slabs> <num_slabs> <sharedavail>\n",
	      out);
	il_list_for_each_entry(row, rows, link) {
		const struct il_cache_info *const info = &row->info;
		const size_t length =
			il_size_min_(il_text_word(info->name, out), REPORT_NAME_WIDTH);

		fprintf(out, "%*s %6zu %6zu %6zu %4zu %4zu", (int)(REPORT_NAME_WIDTH - length), "",
			info->live, il_size_max_(info->slabs * info->slab_objects, info->live),
			info->stride, info->slab_objects, info->slab_bytes / il_page_size());
		fprintf(out, " : tunables %4zu %4zu %4d : slabdata %6zu %6zu %6zu\n",
			row->max_rounds, row->max_batch, 0, info->slabs - info->empty_slabs,
			info->slabs, info->cached);
	}
}

int il_cache_print_slabinfo(FILE *out)
{
	return report_print(out, report_slabinfo, false);
}

/*
 * One line of the Prometheus report for each cache. If help is NULL, it is another series of the
 * metric before it. A series with a cause is a counter, and the others are gauges.
 */
struct report_series {
	const char *metric;
	size_t field;
	const char *help;
	const char *cause;
};

#define REPORT_FIELD(name) offsetof(struct il_cache_info, name)

static const struct report_series report_all_series[] = {
	{ "object_size_bytes", REPORT_FIELD(size), "Size of one object.", NULL },
	{ "live_objects", REPORT_FIELD(live), "Objects allocated and not freed.", NULL },
	{ "cached_objects", REPORT_FIELD(cached), "Free objects kept ready for reuse.", NULL },
	{ "peak_objects", REPORT_FIELD(peak), "Upper bound on the most objects ever live.", NULL },
	{ "limit_objects", REPORT_FIELD(limit), "Most objects allowed live; 0 is no limit.", NULL },
	{ "held_bytes", REPORT_FIELD(bytes), "Memory held for objects.", NULL },
	{ "peak_held_bytes", REPORT_FIELD(peak_bytes), "Most memory ever held for objects.", NULL },
	{ "fragmented_bytes", REPORT_FIELD(fragmented_bytes), "Held memory between objects.",
	  NULL },
	{ "slabs", REPORT_FIELD(slabs), "Slabs held.", NULL },
	{ "failures_total", REPORT_FIELD(limit_failures), "Allocations that failed.", "limit" },
	{ "failures_total", REPORT_FIELD(memory_failures), NULL, "memory" },
	{ "failures_total", REPORT_FIELD(ctor_failures), NULL, "constructor" },
	{ "failures_total", REPORT_FIELD(injected_failures), NULL, "injected" },
};

static void report_sample(const struct report_series *series, const struct il_cache_info *info,
			  FILE *out)
{
	size_t value;

	memcpy(&value, (const char *)info + series->field, sizeof(value));
	fprintf(out, "inlay_cache_%s{cache=", series->metric);
	il_text_quoted(info->name, strlen(info->name), out);
	fprintf(out, ",id=\"%zu\"", info->id);
	if (series->cause)
		fprintf(out, ",cause=\"%s\"", series->cause);
	fprintf(out, "} %zu\n", value);
}

static void report_prometheus(const struct il_list *rows, FILE *out)
{
	const struct report_row *row;

	for (size_t i = 0; i < sizeof(report_all_series) / sizeof(*report_all_series); i++) {
		const struct report_series *const series = &report_all_series[i];

		if (series->help)
			fprintf(out, "# HELP inlay_cache_%s %s\n# TYPE inlay_cache_%s %s\n",
				series->metric, series->help, series->metric,
				series->cause ? "counter" : "gauge");
		il_list_for_each_entry(row, rows, link)
			report_sample(series, &row->info, out);
	}
}

int il_cache_print_prometheus(FILE *out)
{
	return report_print(out, report_prometheus, true);
}
