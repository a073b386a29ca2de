/* SPDX-License-Identifier: MIT */
/*
 * The process that is being looked at: its mappings and its memory. It is never stopped.
 *
 * A reading runs from target_begin() to target_end(), and has a fixed allowance of work. Once that
 * is spent every read fails, so a loop that reads ends whatever the memory holds.
 */
#ifndef SLABTOP_TARGET_H
#define SLABTOP_TARGET_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

struct target {
	pid_t pid;
	int folder;    /* /proc/PID, which stays this process's even if the number is reused */
	char name[32]; /* as the process chose it: not fit to print */
	pid_t thread;  /* the one last read through, or 0: the first may exit before the others */

	/* During a reading. */
	FILE *maps;
	size_t allowance;
	int error; /* the first failure that was not a bad address */
};

/* A private, readable mapping of the program or of a library. */
struct mapping {
	uintptr_t start;
	uintptr_t end;
	bool writable;
};

/* These return 0 or a negative errno: -ESRCH if the process is gone, -EPERM if it is forbidden. */
int target_open(struct target *target, pid_t pid);
int target_begin(struct target *target);

/* Also -EAGAIN: the thread exited or ran another program meanwhile, so what was read is void. */
int target_end(struct target *target);

void target_close(struct target *target);

void target_for_each_mapping(struct target *target,
			     void (*visit)(const struct mapping *mapping, void *arg), void *arg);

/* True if all @bytes were read. */
bool target_read(struct target *target, uintptr_t address, void *to, size_t bytes);

/* As target_read(), for a string. One that does not fit in @room bytes ends in "...". */
bool target_read_string(struct target *target, uintptr_t address, char *to, size_t room);

#endif
