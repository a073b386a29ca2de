// SPDX-License-Identifier: MIT
/* Refusing a hopeless reservation early, and undoing a failed one. See reservation.h. */
#include "reservation.h"

#include "allocator.h"
#include "arena.h"

/* A smaller request fails quickly enough by itself, so it is not worth a system call. */
#define RESERVATION_MODEST ((uint64_t)16 << 20)

#if IL_HOSTED && defined(__linux__)
#include <sys/resource.h>
#include <sys/sysinfo.h>

/* Whether @bytes exceeds @limit. 0 is no limit: Linux's mmap() ignores an RLIMIT_DATA of 0. */
static bool reservation_past(const struct rlimit *limit, uint64_t bytes)
{
	return limit->rlim_cur && limit->rlim_cur != RLIM_INFINITY && bytes > limit->rlim_cur;
}

/* Is @bytes more than the machine has, or than the process may map? */
static bool reservation_past_system(uint64_t bytes)
{
	struct sysinfo info;
	struct rlimit limit;

	if (!sysinfo(&info) && bytes > ((uint64_t)info.totalram + info.totalswap) * info.mem_unit)
		return true;
	return (!getrlimit(RLIMIT_AS, &limit) && reservation_past(&limit, bytes)) ||
	       (!getrlimit(RLIMIT_DATA, &limit) && reservation_past(&limit, bytes));
}
#else
static bool reservation_past_system(uint64_t bytes)
{
	(void)bytes;
	return false;
}
#endif

int il_reservation_begin(struct il_reservation *reservation, const struct il_allocator *allocator,
			 uint64_t bytes)
{
	*reservation = (struct il_reservation){ .arena = il_arena_behind(allocator) };
	if (reservation->arena)
		reservation->mark = il_arena_get_mark(reservation->arena);
	if (bytes > IL_SIZE_MAX_)
		return -ENOMEM;
	if (bytes < RESERVATION_MODEST || !reservation_past_system(bytes))
		return 0;
	if (!allocator)
		return -ENOMEM;

	/*
	 * The program's allocator may have more than the machine's memory, such as a mapped file.
	 * Test it by asking for everything as one block, unless that block could not be given back.
	 */
	if (!reservation->arena && !il_allocator_reuses(allocator))
		return 0;

	void *const whole = il_allocator_alloc(allocator, (size_t)bytes, 1);

	if (!whole)
		return -ENOMEM;
	il_allocator_free(allocator, whole, (size_t)bytes);
	il_reservation_cancel(reservation);
	return 0;
}

void il_reservation_cancel(const struct il_reservation *reservation)
{
	if (reservation->arena)
		il_arena_rewind(reservation->arena, reservation->mark);
}
