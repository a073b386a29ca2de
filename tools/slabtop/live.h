/* SPDX-License-Identifier: MIT */
/* The table on a terminal, kept up to date, and the keys that change it. */
#ifndef SLABTOP_LIVE_H
#define SLABTOP_LIVE_H

#include "options.h"

/*
 * Counts growth from @first, and takes each later snapshot in @latest. Returns 0 when the user
 * quits, or an error of snapshot_take(). By then the terminal is as it was.
 */
int live_run(struct target *target, const struct options *options, struct snapshot *first,
	     struct snapshot *latest);

#endif
