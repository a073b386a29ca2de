/* SPDX-License-Identifier: MIT */
/*
 * A cache of objects of one size, for Linux programs with POSIX threads.
 *
 * Operation              Cost
 * alloc, free            inline: a pop or a push on this thread's magazine, with no lock, no
 *                        atomic read-modify-write and no touch of the object. A call that finds
 *                        the magazine empty or full takes the cache's mutex.
 * the same, with a limit the same, except near the limit; but see IL_CACHE_ROUGH_PEAK
 * bulk calls             O(n)
 * create                 O(1), and maps nothing
 * shrink, destroy        O(threads + cached objects + slabs)
 * statistics             O(threads that have used the cache)
 * IL_CACHE_CHECK_FREE    out of line, with no lock, and one atomic operation for each free
 * other debug checks     out of line, under the cache's mutex; nothing at all when they are off
 *
 * Any call may run concurrently with any other, and any thread may free any object, except that
 * il_cache_destroy() must not overlap another call on the same cache. The child of a fork() may
 * go on using every cache. No call here is async-signal-safe.
 *
 * Under Memcheck or a sanitizer every object is a malloc() block, so that the checker sees it.
 * INLAY_CHECKER=annotate in the environment keeps the real slabs and annotates them instead.
 * INLAY_CHECKER=passthrough makes objects malloc() blocks with no checker, for a heap profiler.
 * INLAY_DEBUG=all, or for example INLAY_DEBUG='redzone,poison:conn*', turns on debug checks.
 *
 * -DIL_CACHE_NO_INLINE turns alloc and free into calls of exported functions of the same names:
 * for other languages, and for fibers that move between threads.
 */
#ifndef IL_SLAB_H_
#define IL_SLAB_H_

/* The declarations below are still made, so that this is the only error that the user sees. */
#ifndef __linux__
#error "inlay's slab cache needs Linux; <inlay/pool.h> and <inlay/arena.h> work on any system"
#endif

#include <inlay/compiler.h>

#include <stdio.h>

IL_BEGIN_DECLS_

/**
 * struct il_cache - A cache. It is opaque, and il_cache_create() makes one.
 */
struct il_cache;

/**
 * DOC: Cache flags
 *
 * IL_CACHE_HWALIGN starts each object on a cache line, so that no two share one.
 *
 * IL_CACHE_ROUGH_PEAK lets the peak of a cache with a limit be as rough as that of one without.
 * The limit stays exact. Set it if several threads use the cache: to keep the peak exact they must
 * take cached objects from each other, which sends most of their calls to the cache's mutex.
 *
 * IL_CACHE_CHECK_FREE reports, at the call, a double free, a free to the wrong cache, and the free
 * of an interior or foreign pointer. Alone, in a cache without a constructor or a destructor, it is
 * cheap enough to leave on: it keeps the magazines, and adds a byte for each object. Each of the
 * next three implies it.
 *
 * IL_CACHE_RED_ZONE reports, at the free, a write to the 16 bytes before or after the object.
 *
 * IL_CACHE_POISON fills a freed object with 0x6b, keeps it from reuse for a while, and reports a
 * write to it. It fills a new object with 0x5a.
 *
 * IL_CACHE_TRACK records who allocated and who freed each object, for the reports above and for
 * il_cache_print_live().
 *
 * IL_CACHE_DEBUG is those four. With any of them a constructor runs at each allocation and the
 * destructor at each free. Under a checker they yield to it, unless INLAY_CHECKER=annotate.
 */
#define IL_CACHE_HWALIGN 0x1U
#define IL_CACHE_CHECK_FREE 0x2U
#define IL_CACHE_RED_ZONE 0x4U
#define IL_CACHE_POISON 0x8U
#define IL_CACHE_TRACK 0x10U
#define IL_CACHE_ROUGH_PEAK 0x20U
#define IL_CACHE_DEBUG (IL_CACHE_CHECK_FREE | IL_CACHE_RED_ZONE | IL_CACHE_POISON | IL_CACHE_TRACK)

/**
 * struct il_cache_options - How a cache behaves. All-zero means the defaults.
 * @flags: Any of the IL_CACHE_* flags.
 * @limit: The most objects that may be live at once, exactly. 0 for no limit.
 * @ctor: Prepares an object before it is first handed out. Returns 0 or a negative errno. It may
 *        run a little ahead of need, and not again while the object stays cached: free objects in
 *        their constructed state. It may use and create other caches.
 * @dtor: Undoes @ctor before the object's memory is reused or released, on whichever thread does
 *        that: in any call that allocates from, frees to, shrinks or destroys this cache, in a
 *        reap, a flush or a thread's exit, and in an allocation from any cache that finds no
 *        memory. It may use other caches.
 * @arg: Passed to @ctor and @dtor.
 * @budget: The budget that the cache's pages count against, or NULL. It must outlive the cache.
 * @links: The members that link an object into containers, from IL_LINKS(), or NULL.
 * @reserved_: Must be zero.
 */
struct il_cache_options {
	unsigned flags;
	size_t limit;
	int (*ctor)(void *object, void *arg);
	void (*dtor)(void *object, void *arg);
	void *arg;
	struct il_budget *budget;
	const struct il_links *links;
	uintptr_t reserved_[2];
};

/**
 * il_cache_create() - Make a cache.
 * @name: Any text, for reports. It is copied.
 * @size: The size of an object, from 1 byte.
 * @align: A power of two, or 0 for enough for any type of that size.
 * @options: NULL for the defaults.
 *
 * Return: The cache, or NULL and errno. EINVAL: @name is NULL, @size is 0, @align is no power of
 * two, either is above PTRDIFF_MAX / 4, or @options has an unknown flag, a reserved word set or a
 * link that lies beyond @size. ENOMEM: no memory.
 */
IL_API_ IL_MUST_CHECK_ struct il_cache *il_cache_create(const char *name, size_t size, size_t align,
							const struct il_cache_options *options);

/**
 * IL_CACHE() - Make a cache for a type, and name it after the type. C only.
 * @...: The type, then any designated initialisers of struct il_cache_options:
 *       IL_CACHE(struct conn, .limit = 1000).
 *
 * Return: As il_cache_create().
 */
#ifndef __cplusplus
#define IL_CACHE(...) IL_CACHE_(__VA_ARGS__, .reserved_[1] = 0)
#define IL_CACHE_(type, ...)                                 \
	il_cache_create(#type, sizeof(type), _Alignof(type), \
			&(const struct il_cache_options){ __VA_ARGS__ })
#endif

/**
 * il_cache_destroy() - Destroy a cache that has no live objects.
 * @cache: The cache, or NULL.
 *
 * Must not overlap another call on @cache. May overlap thread exit, reaping and calls on other
 * caches. Takes back what other threads have cached, and runs the destructor on all of it.
 *
 * Return: 0, or -EBUSY if objects are live; the cache is then unchanged and still usable. With
 * IL_CACHE_TRACK it also lists them on stderr. Always -EBUSY for a class of a zone.
 */
IL_API_ int il_cache_destroy(struct il_cache *cache);

#ifdef IL_CACHE_NO_INLINE
#define IL_CACHE_FAST_ IL_API_
#else
#define IL_CACHE_FAST_ static inline
#endif

/**
 * il_cache_alloc() - Get an object.
 * @cache: The cache.
 *
 * The object is constructed if the cache has a constructor. Otherwise its contents are undefined.
 *
 * Return: The object, or NULL and errno: ENOSPC at the cache's limit or its budget's bound, ENOMEM
 * without memory, or the error that the constructor returned.
 */
IL_CACHE_FAST_ IL_MUST_CHECK_ void *il_cache_alloc(struct il_cache *cache);

/**
 * il_cache_free() - Give an object back, from any thread.
 * @cache: The cache that it came from.
 * @object: The object, or NULL.
 *
 * Never fails, and leaves errno alone. It may run the destructor, on this object or on others.
 * Freeing the object that this thread has just freed goes to the bug handler.
 */
IL_CACHE_FAST_ void il_cache_free(struct il_cache *cache, void *object);

/**
 * il_cache_zalloc() - Get an object filled with zeros.
 * @cache: A cache without a constructor. With one, this is a bug, and is reported.
 *
 * Return: As il_cache_alloc(). NULL and EINVAL if the bug handler returned.
 */
IL_API_ IL_MUST_CHECK_ void *il_cache_zalloc(struct il_cache *cache);

/**
 * il_cache_alloc_bulk() - Get many objects, or none.
 * @cache: The cache.
 * @n: How many.
 * @objects: Room for @n pointers. After a failure they are unspecified: do not free them.
 *
 * Return: @n, or 0 and errno as for il_cache_alloc().
 */
IL_API_ IL_MUST_CHECK_ size_t il_cache_alloc_bulk(struct il_cache *cache, size_t n, void **objects);

/**
 * il_cache_free_bulk() - Give many objects back.
 * @cache: The cache that they came from.
 * @n: How many.
 * @objects: The objects. NULL entries are ignored, and the array is not changed.
 */
IL_API_ void il_cache_free_bulk(struct il_cache *cache, size_t n, void **objects);

/**
 * il_cache_shrink() - Give the system all the memory that a cache can spare now.
 * @cache: The cache.
 *
 * Reaches the magazines of every thread, asleep or not, the depot, and every free page, also inside
 * slabs that are partly in use. But see il_cache_disable_membarrier().
 *
 * Return: The bytes released. Pages that the system will not take, as locked ones before Linux
 * 5.18, are offered again by each shrink or reap, of any cache, and counted when they go.
 */
IL_API_ size_t il_cache_shrink(struct il_cache *cache);

/**
 * il_cache_reap_all() - Give the system what every cache has left idle since the last call.
 *
 * For a timer, every few seconds. Memory that falls out of use is released by the second call after
 * that; a steady load keeps what it uses. It reaches the magazines of every thread, as
 * il_cache_shrink() does.
 *
 * Return: The bytes released.
 */
IL_API_ size_t il_cache_reap_all(void);

/**
 * il_cache_flush_thread() - Hand in the calling thread's magazines, of every cache.
 *
 * Needed only where membarrier(2) is refused or switched off: call it before a long sleep, so that
 * shrink and reap can reach those objects. A thread that exits does this by itself.
 */
IL_API_ void il_cache_flush_thread(void);

/**
 * il_cache_disable_membarrier() - Have the library make no more calls of membarrier(2).
 *
 * For a program whose seccomp filter would kill it for that call; one that is only refused the call
 * needs nothing. Call this before installing the filter, since it may make that call one last time,
 * and while no other thread is in a call on a cache. It lasts across fork(), but not across exec,
 * and does not reach another copy of the library in a plugin. INLAY_MEMBARRIER=off in the
 * environment, which il_cache_create() reads, reaches both.
 *
 * Without membarrier(2), limits stay exact, but every call on a limited cache takes its mutex. An
 * idle thread keeps its magazines, unless it has called il_cache_flush_thread().
 */
IL_API_ void il_cache_disable_membarrier(void);

/**
 * il_cache_set_limit() - Change the most objects that may be live at once.
 * @cache: The cache, which other threads may be using.
 * @limit: 0 for no limit. Below the number now live, allocation fails until enough are freed.
 *
 * An allocation that overlaps this call may go by the old limit; its objects count against the new
 * one. No more objects are constructed than the limit allows, unless a destructor takes over a
 * second, or idle threads had cached objects that cannot be reached for want of membarrier(2).
 *
 * Threads that together stay within the limit are never refused. When a thread needs objects that
 * another has cached, it takes them back, and the next 256 calls take the cache's mutex.
 */
IL_API_ void il_cache_set_limit(struct il_cache *cache, size_t limit);

/**
 * il_cache_fail_every() - Make some allocations fail, to test the code that handles that.
 * @cache: The cache. Its calls stay out of line from now on.
 * @n: Every @n-th allocation from now fails with ENOMEM; a bulk call is one. 0 stops that.
 */
IL_API_ void il_cache_fail_every(struct il_cache *cache, size_t n);

/**
 * il_cache_fail_randomly() - Make allocations fail by chance, repeatably.
 * @cache: The cache. Its calls stay out of line from now on.
 * @probability: That an allocation fails with ENOMEM, from 0 to 1.
 * @seed: The same seed fails the same calls, counting from now.
 *
 * Return: 0, or -EINVAL if @probability is out of range.
 */
IL_API_ int il_cache_fail_randomly(struct il_cache *cache, double probability, uint32_t seed);

/**
 * struct il_cache_info - A cache's statistics. Exact unless calls on it are in progress.
 * @name: The cache's own copy of its name.
 * @id: Tells apart caches of one name. Reused after the cache is destroyed.
 * @size: The size of an object.
 * @stride: The bytes that an object takes, with its padding and red zones.
 * @limit: The most objects that may be live, or 0.
 * @live: Objects allocated and not freed.
 * @cached: Free objects in magazines, the depot or quarantine.
 * @peak: The most that were ever live. Exact if the cache has always had a limit and lacks
 *        IL_CACHE_ROUGH_PEAK; otherwise it may be too high by what the threads had in their
 *        magazines, and is never too low.
 * @bytes: Memory held for objects: the pages that have been used and not released. Those of an
 *         empty slab count until another cache takes them.
 * @peak_bytes: The most that @bytes has been.
 * @slabs: The slabs held.
 * @empty_slabs: Those with no live or cached object.
 * @slab_objects: The objects that one slab has room for.
 * @slab_bytes: The size of a slab.
 * @limit_failures: Allocations refused at the limit, or by the budget.
 * @memory_failures: Allocations that found no memory.
 * @ctor_failures: Allocations that the constructor failed.
 * @injected_failures: Allocations failed on request.
 * @fragmented_bytes: The part of @bytes that lies free between objects, which il_move() and a
 *                    shrink could give back at most. A pass is worth making when it is over a
 *                    quarter of @bytes. 0 if the cache's objects cannot move.
 * @reserved_: Set to zero.
 */
struct il_cache_info {
	const char *name;
	size_t id;
	size_t size;
	size_t stride;
	size_t limit;
	size_t live;
	size_t cached;
	size_t peak;
	size_t bytes;
	size_t peak_bytes;
	size_t slabs;
	size_t empty_slabs;
	size_t slab_objects;
	size_t slab_bytes;
	size_t limit_failures;
	size_t memory_failures;
	size_t ctor_failures;
	size_t injected_failures;
	size_t fragmented_bytes;
	uintptr_t reserved_[5];
};

/**
 * il_cache_stats() - Read a cache's statistics.
 * @cache: The cache, which other threads may be using.
 * @info: Filled in.
 *
 * A failed bulk call counts as one failure. Where objects are malloc() blocks, there are no slabs,
 * nothing is cached, and bytes is live times size.
 */
IL_API_ void il_cache_stats(struct il_cache *cache, struct il_cache_info *info);

/**
 * il_cache_for_each() - Call a function on every cache of the process, in order of id.
 * @visit: Returns 0 to go on. It runs with no lock held, and may read, shrink or limit the cache:
 *         another thread's il_cache_destroy() waits for it. If @visit itself tries to destroy
 *         the cache, it gets -EBUSY.
 * @arg: Passed to @visit.
 *
 * A cache that is created or destroyed meanwhile may or may not be visited.
 *
 * Return: The first result of @visit that is not 0, or 0.
 */
IL_API_ int il_cache_for_each(int (*visit)(struct il_cache *cache, void *arg), void *arg);

/**
 * il_cache_print_slabinfo() - Report on all caches in the format of /proc/slabinfo, version 2.1.
 * @out: The stream, which is flushed.
 *
 * A name is always one word: a space becomes '_', and controls, a backslash, bytes outside ASCII
 * and a leading '#' become \xNN. An empty name is "-". procps' slabtop refuses a name of over 128
 * bytes, so a longer one is cut at a whole character, and ends in '~' and a 32-bit hash of the
 * whole name. The tunables "limit" and "batchcount" are the most objects in a magazine and in a
 * refill.
 *
 * The figures are copied first, so a stream that blocks holds up no cache. The report is written in
 * one piece and flushed. A stream whose error flag is set fails every report until clearerr().
 *
 * Return: 0, -ENOMEM, or the negative errno of a failed write.
 */
IL_API_ int il_cache_print_slabinfo(FILE *out);

/**
 * il_cache_print_prometheus() - Report on all caches in Prometheus's text format.
 * @out: The stream, which is flushed.
 *
 * The metrics are named inlay_cache_*, with the labels "cache" and "id". Each class of a zone is
 * such a cache. Budgets follow as inlay_budget_*, with the labels "budget" and "id". In a name,
 * invalid UTF-8 and controls other than a newline become the text \xNN. The report is written as by
 * il_cache_print_slabinfo().
 *
 * Return: 0, -ENOMEM, or the negative errno of a failed write.
 */
IL_API_ int il_cache_print_prometheus(FILE *out);

/**
 * il_cache_print_live() - List a cache's live objects by who allocated them, the most first.
 * @cache: The cache. Without IL_CACHE_TRACK there is only the total to give.
 * @out: The stream, which is flushed.
 *
 * Return: 0, -ENOMEM, or the negative errno of a failed write.
 */
IL_API_ int il_cache_print_live(struct il_cache *cache, FILE *out);

/*
 * The rest is the inline path. Programs carry these layouts in their code, so a change to any of
 * them needs a new version in the name of the thread-local symbol.
 */

/* The first member of every struct il_cache: all that the inline path reads of it. */
struct il_cache_head_v2_ {
	size_t v1_slot; /* SIZE_MAX, which keeps the binaries of release 1.0 out of line */
	size_t slot; /* a byte offset into each thread's table; SIZE_MAX keeps calls out of line */
	size_t typed_slot; /* the same for IL_CACHE_DEFINE(), which handles links inline */
	bool constructs;
};

/*
 * The start of a thread's slot for one cache: three addresses in its magazine. A pop needs top
 * above base, and a push needs it below end. Only the owner moves top. Another thread may close
 * the slot, by putting base and end out of reach.
 */
struct il_cache_slot_v2_ {
	uintptr_t top;
	uintptr_t base;
	uintptr_t end;
};

/* A thread's table of slots, one for each cache. */
struct il_cache_thread_v2_ {
	char *slots;
	size_t size;	  /* in bytes */
	const void *copy; /* identifies the copy of the library that defines and fills this table */
	uint64_t dice;	  /* the state of the random generator for sampling */
};

/*
 * The compiler chooses the TLS model. So dlopen() of a shared object succeeds however little static
 * TLS is left. Building it with -ftls-model=initial-exec trades that for speed.
 */
extern IL_API_ __thread struct il_cache_thread_v2_ il_cache_table_v2_;

/* The slow calls of release 1.0. Its binaries call them, and a copy of it may override them. */
IL_API_ void *il_cache_alloc_slow_(struct il_cache *cache);
IL_API_ void il_cache_free_slow_(struct il_cache *cache, void *object);

/*
 * Called when the inline path misses. They take @table, which would cost a shared library a call to
 * find again.
 */
IL_API_ void *il_cache_alloc_miss_(struct il_cache *cache, struct il_cache_thread_v2_ *table);
IL_API_ void il_cache_free_miss_(struct il_cache *cache, void *object,
				 struct il_cache_thread_v2_ *table);

static IL_INLINE_ const struct il_cache_head_v2_ *il_cache_head_(const struct il_cache *cache)
{
	return (const struct il_cache_head_v2_ *)(const void *)cache;
}

static IL_INLINE_ size_t il_cache_slot_offset_(const struct il_cache *cache)
{
	return __atomic_load_n(&il_cache_head_(cache)->slot, __ATOMIC_RELAXED);
}

static IL_INLINE_ struct il_cache_thread_v2_ *il_cache_own_table_(void)
{
	struct il_cache_thread_v2_ *table = &il_cache_table_v2_;

	/* In a shared object the address costs a call, which clang would make for each use. */
#if defined(__PIC__) && !defined(__PIE__)
	__asm__("" : "+r"(table));
#endif
	return table;
}

static IL_INLINE_ struct il_cache_slot_v2_ *il_cache_slot_at_(char *slots, size_t offset)
{
	return (struct il_cache_slot_v2_ *)(void *)(slots + offset);
}

/*
 * Pops an object, or returns NULL. It lowers top first, and compares with base afterwards. A thread
 * that takes the magazine back raises base and then runs a barrier on all threads. So either that
 * thread sees the lower top, or this one sees the raised base and undoes the pop.
 */
static IL_INLINE_ void *il_cache_slot_pop_(const struct il_cache_thread_v2_ *table, size_t offset)
{
	if (il_likely_(offset < table->size)) {
		struct il_cache_slot_v2_ *const slot = il_cache_slot_at_(table->slots, offset);
		const uintptr_t top = slot->top;

		__atomic_store_n(&slot->top, top - sizeof(void *), __ATOMIC_RELEASE);
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		if (il_likely_(top > __atomic_load_n(&slot->base, __ATOMIC_RELAXED))) {
			void *const object = ((void **)top)[-1];

			if (!object)
				__builtin_unreachable(); /* spares the caller's test for NULL */
			return object;
		}
		__atomic_store_n(&slot->top, top, __ATOMIC_RELEASE);
	}
	return NULL;
}

/*
 * Pushes @object, or returns false. If @object is on top already, this looks like a double free,
 * and the slow path decides. top[-1] can be read even when the magazine is empty.
 */
static IL_INLINE_ bool il_cache_slot_push_(const struct il_cache_thread_v2_ *table, size_t offset,
					   void *object)
{
	if (il_likely_(offset < table->size)) {
		struct il_cache_slot_v2_ *const slot = il_cache_slot_at_(table->slots, offset);
		const uintptr_t top = slot->top;

		if (il_likely_(top < __atomic_load_n(&slot->end, __ATOMIC_RELAXED) &&
			       ((void **)top)[-1] != object)) {
			*(void **)top = object;
			__atomic_store_n(&slot->top, top + sizeof(void *), __ATOMIC_RELEASE);
			return true;
		}
	}
	return false;
}

#ifndef IL_CACHE_NO_INLINE
static IL_INLINE_ void *il_cache_alloc(struct il_cache *cache)
{
	struct il_cache_thread_v2_ *const table = il_cache_own_table_();
	void *const object = il_cache_slot_pop_(table, il_cache_slot_offset_(cache));

	return il_likely_(object) ? object : il_cache_alloc_miss_(cache, table);
}

static IL_INLINE_ void il_cache_free(struct il_cache *cache, void *object)
{
	struct il_cache_thread_v2_ *const table = il_cache_own_table_();

	if (il_likely_(object) &&
	    il_unlikely_(!il_cache_slot_push_(table, il_cache_slot_offset_(cache), object)))
		il_cache_free_miss_(cache, object, table);
}
#endif

IL_END_DECLS_

#endif
