/* SPDX-License-Identifier: MIT */
/* What the slab tests share: stamps, a counting constructor, and a system that can be told to fail. */
#ifndef SLAB_FIXTURE_H
#define SLAB_FIXTURE_H

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <criterion/criterion.h>
#include <inlay/slab.h>

#include "support/support.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

/*
 * Options of Test(), for one that a checker would spoil: by its own memory, by keeping calls out of
 * line, or by passing them through to malloc(). Such a test is skipped without starting a process.
 */
#define NO_CHECKER_TEXT "(needs a run without a checker)"
#define SLABS_TEXT "(needs real magazines and slabs)"
#define WITHOUT_CHECKER .description = NO_CHECKER_TEXT
#define WITH_SLABS .description = SLABS_TEXT

/* An amount of work: @native, or less under a checker. */
size_t scaled(size_t native);
/* Whether objects are malloc() blocks in this run. */
bool passing_through(void);

struct il_cache *plain_cache(size_t size);
struct il_cache *limited_cache(size_t size, size_t limit);
struct il_cache_info stats_of(struct il_cache *cache);
/* How many more objects the cache will give, up to @most. */
size_t room_in(struct il_cache *cache, size_t most);
void **new_array(size_t n);
void shuffle(void **objects, size_t n, uint64_t *random);

/* Bytes that depend on the address and on @tag, so that objects which overlap spoil each other. */
void stamp(void *object, size_t size, uint64_t tag);
bool has_stamp(const void *object, size_t size, uint64_t tag);

/* Allocate and stamp; check and free; both. Any thread may call these. */
void take(struct il_cache *cache, size_t size, void **objects, size_t n);
void give(struct il_cache *cache, size_t size, void **objects, size_t n);
void cycle(struct il_cache *cache, size_t size, size_t n);

/* An object with a constructed state, and the record of its constructor's and destructor's calls. */
struct widget {
	struct widget *self;
	char payload[56];
};

struct census {
	atomic_long built;
	atomic_long destroyed;
	atomic_long fail_from; /* the constructor gives -EIO once this many exist; 0 for never */
};

int widget_ctor(void *object, void *census);
void widget_dtor(void *object, void *census);
struct il_cache *widget_cache(struct census *census, size_t limit);
long widgets_in_being(struct census *census);
/* Allocates @n widgets, checks that they are constructed, and frees them. */
void cycle_widgets(struct il_cache *cache, size_t n);

/* The argument of jobs that work on so many stamped objects, of at least 8 bytes. */
struct lot {
	struct il_cache *cache;
	size_t n;
	void **objects;
};

void take_lot(void *lot);
void give_lot(void *lot);
/* These two need no array. */
void cycle_lot(void *lot);
void cycle_widget_lot(void *lot);

/* A thread that runs one job at a time, and between them sleeps outside the library. */
struct worker {
	pthread_t thread;
	pthread_barrier_t turn;
	void (*job)(void *arg);
	void *arg;
};

void worker_start(struct worker *worker);
void worker_run(struct worker *worker, void (*job)(void *arg), void *arg);
void worker_stop(struct worker *worker);
pthread_t spawn(void *(*body)(void *arg), void *arg);
void join(pthread_t thread);

/* system.c: this thread's requests for memory fail after @successes more, until fault_clear(). */
void fault_after(long successes);
/* Returns how many requests were refused. */
long fault_clear(void);
/* Likewise for every call that can fail, munmap() and madvise() too: just @once, or from then on. */
void fault_any_after(long successes, bool once);

/* What the tests and the library have asked of the system, on all threads. */
struct ledger {
	long blocks;	   /* allocated, less those freed */
	long mapped;	   /* bytes, less those unmapped */
	long system_calls; /* for memory */
	long barriers;
	long locks; /* taken by this thread alone */
};

struct ledger ledger(void);
/* From now on membarrier(), or MADV_DONTNEED_LOCKED, fails as on an old kernel. */
void refuse_membarrier(void);
void refuse_locked_pages(void);
bool kernel_releases_locked_pages(void);
/* As in a child whose fork() overlapped the registration. */
void forget_membarrier_registration(void);
size_t mapping_count(void);
/* Whether the mapping around @address has opted out of transparent huge pages. */
bool refuses_huge_pages(const void *address);
/* Call before the first cache is made. Every later mapping call must respect the size. */
void pretend_page_size(size_t size);
size_t resident_bytes(void);
size_t resident_since(size_t before);
size_t address_space_bytes(void);

#endif
