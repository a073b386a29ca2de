/* SPDX-License-Identifier: MIT */
/*
 * Looking into the caches and zones of a running program: samples, guard pages and audits.
 *
 * Operation                      Cost
 * alloc, free while sampled      out of line, with no lock
 * those of a sampled object      a stack trace and the cache's mutex; with a guard, system calls
 * alloc, free otherwise          nothing
 * switching sampling             O(live samples)
 * a profile                      O(live samples + distinct stacks)
 * an audit                       O(n log n) in the objects
 *
 * Any call may run concurrently with any other, except as il_cache_audit() says.
 */
#ifndef IL_INSPECT_H_
#define IL_INSPECT_H_

#include <inlay/zone.h>

IL_BEGIN_DECLS_

/**
 * DOC: Sampling flags
 *
 * IL_SAMPLE_GUARD gives each sampled object pages of its own, and puts its end against a page that
 * cannot be touched. Its own pages become inaccessible too when it is freed. So an overflow or a
 * use after free raises SIGSEGV at the access, and il_explain_fault() can say what happened. Any
 * padding, up to the alignment or to the size of a zone's class, lies before the guard: a write to
 * it is reported at the free, and a read is not noticed.
 *
 * At most 1,024 objects have a guard at one time, and large ones share 128 MiB of address space.
 * They count against no budget. Further samples get no guard. Nor do those of a cache whose debug
 * checks take its mutex, whose objects are aligned to more than a page, or that has a constructor
 * and is at its limit. A guarded object takes whole pages and two of the process's mappings, which
 * no statistic counts. Once it is freed, its pages stay closed for at least 512 more tries to place
 * a guard, and usually 2,048.
 */
#define IL_SAMPLE_GUARD 0x1U

/**
 * il_cache_sample() - Start or stop recording who made some of a cache's allocations.
 * @cache: The cache, which other threads may be using. NULL for every cache and zone of the
 *         process, and for those that are created later. The latest call wins.
 * @every: Each allocation is sampled with a chance of one in so many. 0 stops sampling.
 * @flags: 0 or IL_SAMPLE_GUARD.
 *
 * Stopping lets calls run inline again at once, so frees are no longer followed: the cache's part
 * of the profile stays as it is, until sampling starts again and empties it, and a second free of
 * an object that had a guard goes unnoticed. Objects that are malloc() blocks, as under a checker,
 * are never sampled.
 *
 * Return: 0, or -EINVAL for an unknown flag.
 */
IL_API_ int il_cache_sample(struct il_cache *cache, size_t every, unsigned flags);

/**
 * il_zone_sample() - Start or stop recording who made some of a zone's allocations.
 * @zone: The zone, which other threads may be using.
 * @every: As for il_cache_sample().
 * @flags: As for il_cache_sample().
 *
 * Return: 0, or -EINVAL for an unknown flag.
 */
IL_API_ int il_zone_sample(struct il_zone *zone, size_t every, unsigned flags);

/**
 * il_cache_print_profile() - Write a heap profile of all caches and zones, for pprof.
 * @out: The stream, which is flushed.
 *
 * It gives the live objects and bytes that each stack has allocated, as estimated from the samples.
 * The format is the text of gperftools' heap profiler, with the figures in use and no totals.
 *
 * Return: 0, -ENOMEM, or the negative errno of a failed write or of reading /proc/self/maps.
 */
IL_API_ int il_cache_print_profile(FILE *out);

/**
 * il_explain_fault() - Say which guarded object a faulting address belongs to.
 * @address: The si_addr of a SIGSEGV. Any address is safe.
 * @fd: Receives the bug, the cache, the offset, and the stacks of the allocation and the free.
 *
 * For the program's own signal handler: the library installs none. It does not allocate, takes none
 * of the library's locks, and leaves errno alone. Names of functions come from
 * backtrace_symbols_fd(3), which waits if another thread is in dlopen().
 *
 * Return: True, or false with nothing written if @address is not in a page that IL_SAMPLE_GUARD has
 * closed.
 */
IL_API_ bool il_explain_fault(const void *address, int fd);

/**
 * il_cache_audit() - Find the live objects that are in no container.
 * @cache: A cache with at least one node or timer among its IL_LINKS().
 * @visit: Called on each object that has none of those linked, or NULL. No lock of the library is
 *         held, and it may free the object.
 * @arg: Passed to @visit.
 *
 * Where every object should be in some container, these are the leaks, even if a stale pointer
 * keeps them reachable. No other thread may allocate, free, link or unlink the cache's objects
 * meanwhile. Other threads may shrink or reap it. It reads every object, and needs two pointers of
 * memory for each.
 *
 * Return: How many there are, or an error and no visit. -EINVAL: @cache has no such link. -ENOMEM:
 * no memory. -EBUSY: another thread has been giving free objects back for over a second, as slow
 * destructors can make it, or was doing so when this process was forked.
 */
IL_API_ ptrdiff_t il_cache_audit(struct il_cache *cache, void (*visit)(void *object, void *arg),
				 void *arg);

/**
 * il_zone_audit() - Find the live objects of a zone that are in no container.
 * @zone: A zone with at least one node or timer among its IL_LINKS().
 * @visit: As for il_cache_audit().
 * @arg: Passed to @visit.
 *
 * Return: As il_cache_audit(). After an error, some objects may have been visited.
 */
IL_API_ ptrdiff_t il_zone_audit(struct il_zone *zone, void (*visit)(void *object, void *arg),
				void *arg);

IL_END_DECLS_

#endif
