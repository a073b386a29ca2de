// SPDX-License-Identifier: MIT
/* inlay-slabtop: the caches, zones and budgets of another process. See docs/slab/slabtop.md. */
#include "live.h"
#include "terminal.h"

#include <errno.h>
#include <locale.h>
#include <poll.h>
#include <string.h>

static int print_table(const struct snapshot *snapshot, struct view view)
{
	char line[LINE_BYTES];
	struct table table;
	const int err = table_make(&table, snapshot, view);

	if (err)
		return err;
	puts(table_heading(&table, line));
	for (size_t i = 0; i < table.count; i++)
		puts(table_line(&table, i, line));
	table_free(&table);
	if (snapshot->warning)
		complain("%s", snapshot->warning);
	return 0;
}

/* Leaves in @latest the snapshot that an error is about. */
static int show(struct target *target, const struct options *options, struct snapshot *first,
		struct snapshot *latest)
{
	const bool is_live = !options->once && terminal_is_usable();
	int err = snapshot_take(target, latest);

	if (err)
		return err;
	if (!is_live && options->view.order == BY_SIZE)
		return print_table(latest, options->view);

	*first = *latest;
	*latest = (struct snapshot){ 0 };
	if (is_live)
		return live_run(target, options, first, latest);

	poll(NULL, 0, (int)(options->delay * 1000));
	err = snapshot_take(target, latest);
	if (err)
		return err;
	snapshot_compare(latest, first);
	if (!latest->warning)
		latest->warning = first->warning;
	return print_table(latest, options->view);
}

int main(int argc, char **argv)
{
	setlocale(LC_CTYPE, "");

	const struct options options = options_parse(argc, argv);
	struct snapshot first = { 0 }, latest = { 0 };
	struct target target;
	int err = target_open(&target, options.pid);

	if (!err) {
		err = show(&target, &options, &first, &latest);
		target_close(&target);
	}
	if (err)
		snapshot_explain(&target, &latest, err);
	rows_free(&first.rows);
	rows_free(&latest.rows);
	if (fflush(stdout) || ferror(stdout)) {
		complain("cannot write the table: %s", strerror(errno));
		return 1;
	}
	return err != 0;
}
