/* SPDX-License-Identifier: MIT */
/* One look at the whole target, or the reason why there can be none. */
#ifndef SLABTOP_SNAPSHOT_H
#define SLABTOP_SNAPSHOT_H

#include "copies.h"
#include "rows.h"

struct snapshot {
	struct rows rows;
	struct copies copies;
	const char *warning; /* why the rows are not all that there is, or NULL */
	double time;	     /* from seconds_now() */
	bool compared;	     /* the rows have a growth */
};

/*
 * Replaces @snapshot, which may be all zeros. Returns 0, an error of target_begin(), or -ENOENT if
 * the target has no copy of the library that can be read.
 */
int snapshot_take(struct target *target, struct snapshot *snapshot);

void snapshot_compare(struct snapshot *snapshot, const struct snapshot *before);

/* Says on standard error, in one line, what @err of snapshot_take() or target_open() means. */
void snapshot_explain(const struct target *target, const struct snapshot *snapshot, int err);

double seconds_now(void);

#endif
