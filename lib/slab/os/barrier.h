/* SPDX-License-Identifier: MIT */
/*
 * A memory barrier on every thread of the process, by membarrier(2).
 *
 * A thread that will need a barrier first takes a ticket. One barrier serves every ticket that was
 * taken before it began, so closing the magazines of a thousand caches and then sealing them costs
 * one system call.
 */
#ifndef IL_LIB_SLAB_BARRIER_H_
#define IL_LIB_SLAB_BARRIER_H_

#include "../core/lock.h"

enum il_barrier_state {
	IL_BARRIER_UNTRIED,
	IL_BARRIER_READY,
	IL_BARRIER_OFF, /* refused by the system, or switched off; for good */
};

extern enum il_barrier_state il_barrier_state;

static inline bool il_barrier_is_off(void)
{
	return il_read(il_barrier_state) == IL_BARRIER_OFF;
}

/* Registers with the kernel, once. That takes milliseconds if the process has threads. */
void il_barrier_prepare(void);

/*
 * Switches the barrier off for good. A thread already in il_barrier_run() may still make its call.
 */
void il_barrier_switch_off(void);

/* Take the ticket after the stores that other threads must see. Those must be seq_cst stores. */
unsigned long il_barrier_ticket(void);

/* Has a barrier begun and ended since @ticket was taken? */
bool il_barrier_has_passed(unsigned long ticket);

/*
 * Runs a barrier, which serves every ticket taken so far. False if it is refused or switched off.
 */
bool il_barrier_run(void);

#endif
