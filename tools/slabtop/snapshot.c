// SPDX-License-Identifier: MIT
#include "snapshot.h"

#include "text.h"
#include "walk.h"

#include <errno.h>
#include <string.h>
#include <time.h>

/* What makes no sense was most likely being changed, and is right when read again. */
#define TRIES 4

double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Searches anew each time, since the target may have loaded or unloaded a plugin. */
static bool read_all(struct target *target, struct snapshot *snapshot)
{
	const struct copies *const copies = &snapshot->copies;
	bool whole = true;

	rows_free(&snapshot->rows);
	copies_find(target, &snapshot->copies);
	for (size_t i = 0; i < copies->count; i++)
		whole &= walk_registry(target, copies->registries[i], i + 1, &snapshot->rows);
	return whole;
}

int snapshot_take(struct target *target, struct snapshot *snapshot)
{
	bool whole;
	int err, tries = 0;

	do {
		err = target_begin(target);
		if (err)
			return err;
		whole = read_all(target, snapshot);
		err = target_end(target);
	} while (++tries < TRIES && (err ? err == -EAGAIN : !whole && target->allowance));
	if (err)
		return err;

	rows_sum_up(&snapshot->rows);
	snapshot->time = seconds_now();
	snapshot->compared = false;
	if (!target->allowance || snapshot->rows.overflowed)
		snapshot->warning = "incomplete: there is too much to read";
	else if (!whole)
		snapshot->warning = "incomplete: some of the data is damaged or kept changing";
	else if (snapshot->copies.others)
		snapshot->warning = "incomplete: a copy of another release or build is left out";
	else
		snapshot->warning = NULL;
	return snapshot->copies.count ? 0 : -ENOENT;
}

void snapshot_compare(struct snapshot *snapshot, const struct snapshot *before)
{
	rows_compare(&snapshot->rows, &before->rows);
	snapshot->compared = true;
}

void snapshot_explain(const struct target *target, const struct snapshot *snapshot, int err)
{
	const int pid = (int)target->pid;

	if (err == -ESRCH && target->folder < 0)
		complain("there is no process %d", pid);
	else if (err == -ESRCH)
		complain("process %d has exited%s", pid,
			 target->thread ? "" : ", or is a kernel thread");
	else if (err == -EPERM)
		complain(
			"no permission to read process %d: it takes the right to trace it, as root has",
			pid);
	else if (err == -ENOENT && snapshot->copies.others)
		complain("process %d uses %s, which this inlay-slabtop cannot read", pid,
			 snapshot->copies.other);
	else if (err == -ENOENT)
		complain("process %d does not use inlay's slab cache", pid);
	else
		complain("cannot read process %d: %s", pid, strerror(-err));
}
