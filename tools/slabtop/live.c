// SPDX-License-Identifier: MIT
#include "live.h"

#include "terminal.h"

/* The title, the totals, a warning and the heading stand above the rows, and the keys below. */
#define LINES_ABOVE 4U
#define LINES_BELOW 1U

struct live {
	struct target *target;
	struct snapshot *first;
	struct snapshot *latest;
	struct view view;
	size_t top; /* the first row on the screen */
	double due; /* the time of the next snapshot */
};

static size_t less(size_t value, size_t amount)
{
	return value > amount ? value - amount : 0;
}

static size_t rows_on(struct screen screen)
{
	return less(screen.lines, LINES_ABOVE + LINES_BELOW);
}

static char *title(const struct live *live, char line[LINE_BYTES])
{
	char name[ESCAPED_BYTES(sizeof(live->target->name))];

	snprintf(line, LINE_BYTES, "Process %d (%s), by %s; growth over %.0f s",
		 (int)live->target->pid, text_escape(name, sizeof(name), live->target->name),
		 live->view.order == BY_SIZE ? "size" : "growth",
		 live->latest->time - live->first->time);
	return line;
}

static char *footer(const struct live *live, size_t shown, size_t count, char line[LINE_BYTES])
{
	const int length = sprintf(line, "q quit  s size  g growth  r restart growth  c classes");

	if (shown && shown < count)
		sprintf(line + length, "   rows %zu-%zu of %zu", live->top + 1, live->top + shown,
			count);
	return line;
}

static int draw(struct live *live)
{
	const struct screen screen = terminal_size();
	const char *const warning = live->latest->warning;
	const size_t room = rows_on(screen);
	char line[LINE_BYTES];
	struct table table;
	const int err = table_make(&table, live->latest, live->view);

	if (err)
		return err;
	table_narrow(&table, screen.columns);
	if (live->top > less(table.count, room))
		live->top = less(table.count, room);
	terminal_put_line(screen, 0, title(live, line), false);
	terminal_put_line(screen, 1, table_totals(&table, line), false);
	terminal_put_line(screen, 2, warning ? warning : "", false);
	terminal_put_line(screen, 3, table_heading(&table, line), true);
	for (size_t i = 0; i < room; i++) {
		const size_t row = live->top + i;

		terminal_put_line(screen, LINES_ABOVE + i,
				  row < table.count ? table_line(&table, row, line) : "", false);
	}
	terminal_put_line(screen, LINES_ABOVE + room, footer(live, room, table.count, line), false);
	fflush(stdout);
	table_free(&table);
	return 0;
}

static void restart_growth(struct live *live)
{
	const struct snapshot old = *live->first;

	*live->first = *live->latest;
	*live->latest = old;
	live->due = 0;
}

/* False if it is time to quit. */
static bool obey(struct live *live, int key)
{
	switch (key) {
	case 'q':
	case 'Q':
	case KEY_HANGUP:
		return false;
	case 's':
	case 'g':
		live->view.order = key == 's' ? BY_SIZE : BY_GROWTH;
		live->top = 0;
		break;
	case 'c':
		live->view.classes = !live->view.classes;
		break;
	case 'r':
		restart_growth(live);
		break;
	case 'k':
	case KEY_UP:
		live->top = less(live->top, 1);
		break;
	case 'j':
	case KEY_DOWN:
		live->top++;
		break;
	case KEY_PAGE_UP:
		live->top = less(live->top, rows_on(terminal_size()));
		break;
	case KEY_PAGE_DOWN:
		live->top += rows_on(terminal_size());
		break;
	}
	return true;
}

static int refresh(struct live *live, double delay)
{
	if (seconds_now() < live->due)
		return 0;

	const int err = snapshot_take(live->target, live->latest);

	if (err)
		return err;
	snapshot_compare(live->latest, live->first);
	live->due = live->latest->time + delay;
	return 0;
}

int live_run(struct target *target, const struct options *options, struct snapshot *first,
	     struct snapshot *latest)
{
	struct live live = { target, first, latest, options->view, 0, 0 };
	int err;

	live.view.rounded = true;
	terminal_take();
	while (!(err = refresh(&live, options->delay)) && !(err = draw(&live))) {
		const double left = live.due - seconds_now();

		if (!obey(&live, terminal_wait(left > 0 ? left : 0)))
			break;
	}
	terminal_give_back();
	return err;
}
