// SPDX-License-Identifier: MIT
/* Calling membarrier(2), and numbering the calls so that one can serve many tickets. */
#include "barrier.h"

#include <sys/syscall.h>
#include <unistd.h>

/* From <linux/membarrier.h>, which a C library need not come with. Linux has both since 4.14. */
#define BARRIER_PRIVATE_EXPEDITED 8
#define BARRIER_REGISTER_PRIVATE_EXPEDITED 16

enum il_barrier_state il_barrier_state;

/* Barriers are numbered as they begin. A ticket is the number of the next. */
static unsigned long barrier_last_begun;
static unsigned long barrier_last_ended;

static bool barrier_syscall(int command)
{
	return syscall(SYS_membarrier, command, 0, 0) == 0;
}

/*
 * Makes one membarrier() call, and returns whether it worked. Leaves errno alone.
 *
 * EPERM may mean that this is a child whose fork() overlapped the registration, so it registers and
 * tries once more. Any other failure switches the barrier off for good: a seccomp filter may be
 * installed at any time.
 */
static bool barrier_call(int command)
{
	const int saved_errno = errno;

	if (il_barrier_is_off())
		return false;

	const bool done = barrier_syscall(command) ||
			  (errno == EPERM && barrier_syscall(BARRIER_REGISTER_PRIVATE_EXPEDITED) &&
			   barrier_syscall(command));

	if (!done)
		il_barrier_switch_off();
	errno = saved_errno;
	return done;
}

void il_barrier_prepare(void)
{
	enum il_barrier_state untried = IL_BARRIER_UNTRIED;

	if (il_read(il_barrier_state) == untried &&
	    barrier_call(BARRIER_REGISTER_PRIVATE_EXPEDITED))
		__atomic_compare_exchange_n(&il_barrier_state, &untried, IL_BARRIER_READY, false,
					    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

void il_barrier_switch_off(void)
{
	il_write(il_barrier_state, IL_BARRIER_OFF);
}

unsigned long il_barrier_ticket(void)
{
	return __atomic_load_n(&barrier_last_begun, __ATOMIC_SEQ_CST) + 1;
}

/* The numbers wrap on a 32-bit machine. A ticket that is too old then costs one more barrier. */
bool il_barrier_has_passed(unsigned long ticket)
{
	return (long)(__atomic_load_n(&barrier_last_ended, __ATOMIC_ACQUIRE) - ticket) >= 0;
}

bool il_barrier_run(void)
{
	il_barrier_prepare();

	const unsigned long number = __atomic_add_fetch(&barrier_last_begun, 1, __ATOMIC_SEQ_CST);

	if (!barrier_call(BARRIER_PRIVATE_EXPEDITED))
		return false;

	/* A slower thread may overwrite this with a lower number. That costs one more barrier. */
	il_publish(barrier_last_ended, number);
	return true;
}
