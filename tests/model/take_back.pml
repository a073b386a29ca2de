/* SPDX-License-Identifier: MIT */
/*
 * Taking a magazine back, as lib/slab/core does it, on a machine with store buffers (TSO).
 *
 * Two threads allocate, free and reap for ever, an object at a time. The first OWNERS of them have
 * a magazine. The stores of the inline path wait in the thread's buffer, from which they reach
 * memory in order and at any time. Taking the lock empties the buffer, and stores under the lock go
 * straight to memory. Work under the lock that no inline call can see is a single step.
 *
 * The promises:
 * - No cell has two owners: see claim().
 * - No cell is lost: see auditor().
 * - No more than LIMIT objects are live: see hand_out().
 * - An allocation is refused only if, at some moment during it, the live objects and the other
 *   calls in progress reached LIMIT: see refuse(). A free is in progress until its store of top has
 *   left the buffer, since no other thread can learn of it sooner.
 *
 * -DLIMIT=0 is a cache without a limit. -DNO_BARRIER seals without the barrier, and -DCHECK_FIRST
 * has the pop load base before it stores top. Each of those two must fail.
 *
 * With -DFALLBACK, membarrier() may begin to fail at any time. A limit is not exact across that
 * moment: a cell whose pop is still in the buffer counts as stranded, and so as free.
 *
 * Left out: bulk calls, the exact peak, resizing, failing constructors, thread exit and fork().
 */
#ifndef LIMIT
#define LIMIT 2
#endif
#ifndef OWNERS
#define OWNERS 1
#endif
#ifndef BUFFER
#define BUFFER 3		/* stores; a thread waits while its buffer is full */
#endif
#define THREADS 2
#define CELLS 3
#define ROUNDS 2

/* Addresses in a magazine are indexes. Cells are numbered from 1, and 0 is none. */
#define OUT_OF_REACH 99
#define MIN(a, b) ((a) < (b) -> (a) : (b))

/* What a buffered store writes, unless it is an element of cells[]. */
#define TOP ROUNDS
#define TOP_OF_FREE (ROUNDS + 1)

typedef Magazine {
	/* The inline path uses these. A failing pop has top at -1, which is 255 here. */
	byte top, base = OUT_OF_REACH, end, cells[ROUNDS];

	byte first, floor, idle;
	bool open;

	/* The owner's store buffer, oldest first. */
	byte pending, target[BUFFER], value[BUFFER]
}

Magazine mag[THREADS];
byte held;
bool locked;
bool barrier_passed;		/* il_barrier_has_passed(cache->ticket) */
bool barrier_off;

/* Where each cell truly is. This also stands for the slabs' bitmaps and the depot's array. */
#define SLAB 0
#define DEPOT 1
#define MAGAZINE 2
#define LIVE 3
byte place[CELLS + 1];

#define COUNT(p) ((place[1] == p) + (place[2] == p) + (place[3] == p))
#define ANY(p) (place[1] == p -> 1 : (place[2] == p -> 2 : (place[3] == p -> 3 : 0)))

/* For the promises alone. The masks have a bit for each thread. */
byte demand;			/* live objects, and calls in progress */
byte calling, allocating, saw_full;

/* These have no meaning outside one d_step. */
hidden byte i, j, n, taken;

#define own mag[me]
#define other mag[1 - me]
#define HAS_MAGAZINE (me < OWNERS)

/* ---- The machine ---- */

inline commit_oldest(m) {
	if
	:: m.target[0] < ROUNDS -> m.cells[m.target[0]] = m.value[0]
	:: else -> m.top = m.value[0]; demand = demand - (m.target[0] == TOP_OF_FREE)
	fi;
	m.pending--;
	for (i : 1 .. BUFFER - 1) {
		m.target[i - 1] = m.target[i];
		m.value[i - 1] = m.value[i]
	}
	m.target[BUFFER - 1] = 0;
	m.value[BUFFER - 1] = 0
}

inline drain(m) {
	do
	:: m.pending -> commit_oldest(m)
	:: else -> break
	od;
	skip
}

#define CAN_STORE (own.pending < BUFFER)

inline store(where, what) {
	own.target[own.pending] = where;
	own.value[own.pending] = what;
	own.pending++
}

/* A thread sees its own newest store. */
inline load(to, where, in_memory) {
	to = in_memory;
	for (i : 1 .. own.pending) {
		to = (MIN(own.target[i - 1], TOP) == where -> own.value[i - 1] : to)
	}
	skip
}

inline lock() {
	!locked;
	locked = true;
	drain(own)
}

/* ---- The promises ---- */

inline claim(which, to) {
	assert(which != 0 && place[which] == MAGAZINE);
	place[which] = to
}

inline end_call() {
	calling = calling & ~(1 << me);
	allocating = allocating & calling;
	saw_full = saw_full & calling;
	cell = 0; at = 0; stranded = 0
}

inline hand_out() {
	assert(LIMIT == 0 || COUNT(LIVE) <= LIMIT);
	end_call()
}

inline refuse() {
	assert(saw_full & 1 << me);
	demand--;
	end_call()
}

/* ---- magazine.h and magazine.c ---- */

/* magazine_top(), which is one load from memory. */
#define SEEN_TOP(m) (m.top > m.floor && m.top <= ROUNDS -> m.top : m.floor)

/* il_magazine_sealed() */
#define SEALED(m) (m.floor - m.first)

/* il_magazine_set_count(). Wiping what lies above merges states, and exposes a stale read. */
inline set_count(count) {
	own.floor = count;
	own.top = own.floor;
	own.idle = MIN(own.idle, own.floor);
	for (i : own.floor .. ROUNDS - 1) {
		own.cells[i] = 0
	}
	skip
}

/* il_magazine_enter() and il_magazine_compact() */
inline enter() {
	own.base = OUT_OF_REACH;
	own.end = 0;
	own.open = false;
	own.floor = own.top;
	assert(own.first <= own.floor && own.floor <= ROUNDS);
	n = MIN(SEALED(own), own.first);
	for (i : 1 .. n) {
		own.cells[i - 1] = own.cells[own.floor - n + i - 1]
	}
	n = SEALED(own);
	own.first = 0;
	set_count(n)
}

/* il_magazine_push() */
inline push(which) {
	place[which] = MAGAZINE;
	own.cells[own.floor] = which;
	set_count(own.floor + 1)
}

/* il_magazine_pop() */
inline pop(to) {
	claim(own.cells[own.floor - 1], to);
	set_count(own.floor - 1)
}

/* il_magazine_open() */
inline reopen() {
	own.idle = MIN(own.idle, own.floor);
	own.floor = own.idle;
	own.base = own.floor;
	own.end = ROUNDS;
	own.open = true
}

/* il_magazine_steal(). The wipe is spill_release_taken(). */
inline steal(m, to) {
	claim(m.cells[m.first], to);
	m.cells[m.first] = 0;
	m.first++;
	m.idle = m.idle - (m.idle > 0)
}

/* il_magazines_close() and magazine_close(), for one magazine. */
inline close(m) {
	if
	:: d_step { m.open; m.end = 0 };
	   d_step { m.base = OUT_OF_REACH; m.open = false; barrier_passed = false }
	:: !m.open
	fi
}

/* il_barrier_run() */
inline barrier() {
#ifndef NO_BARRIER
	drain(other);
#endif
	barrier_passed = true
}

/* il_magazines_seal(), for the other thread's magazine. One that looks empty costs no barrier. */
inline seal() {
	if
	:: !other.open && SEEN_TOP(other) > other.floor ->
		if
		:: d_step { !barrier_passed && !barrier_off; barrier() };
		   other.floor = SEEN_TOP(other)
		:: d_step { barrier_passed; other.floor = SEEN_TOP(other) }
		:: d_step { !barrier_passed && barrier_off; stranded = SEEN_TOP(other) - other.floor }
		fi
	:: else
	fi
}

/* ---- count.h and count.c ---- */

/* il_count_allows_inline(). Callers may also act as if it were false, for cache->closed_calls. */
#define ALLOWS_INLINE (LIMIT == 0 || (!barrier_off && held <= LIMIT))

#define AT_HAND (own.floor > 0 || COUNT(DEPOT) > 0)

/* il_count_admit(), where it needs no exact count. */
#define ADMITTED_AT_ONCE (LIMIT == 0 || held + !AT_HAND <= LIMIT)

/* The verdict of il_count_exactly(). */
#define ADMITTED (held - (COUNT(DEPOT) + SEALED(own) + SEALED(other) + stranded) + 1 <= LIMIT)

/* il_count_end_call(), and il_unlock(). */
inline leave() {
	if
	:: d_step { HAS_MAGAZINE && ALLOWS_INLINE; reopen(); locked = false }
	:: d_step { !HAS_MAGAZINE || LIMIT != 0; locked = false }
	fi
}

/* ---- cells.c ---- */

/* What held may reach. Without a limit, memory runs out there. */
#define ROOM (LIMIT -> LIMIT : 2)

#define MAY_STOCK (HAS_MAGAZINE && own.floor == 0 && ALLOWS_INLINE)

/* The end of cells_get_locked(): cells_stock() may add a cell, and idle may fall. */
inline finish_get() {
	if
	:: d_step { MAY_STOCK && ANY(DEPOT); taken = ANY(DEPOT); push(taken) }
	:: d_step { MAY_STOCK && !ANY(DEPOT) && held < ROOM; taken = ANY(SLAB); held++; push(taken) }
	:: own.idle > 0 -> own.idle--
	:: true
	fi;
	leave();
	d_step { hand_out() };
	goto next_call
}

/* cells_gather(), and cells_make() up to where it drops the lock. */
inline gather(may_steal) {
	if
	:: d_step { own.floor > 0; pop(LIVE) }
	:: d_step { own.floor == 0 && ANY(DEPOT); place[ANY(DEPOT)] = LIVE }
	:: d_step { !AT_HAND && may_steal && SEALED(other) > 0; steal(other, LIVE) }
	:: else -> d_step { held++; locked = false; stranded = 0 }; goto make
	fi;
	finish_get()
}

/* il_cells_get() and cells_get_locked() */
inline get_slowly() {
	atomic {
		d_step { lock(); enter(); at = 0 };
		if
		:: LIMIT == 0 && !AT_HAND && held == ROOM -> /* no memory */
			d_step { locked = false; demand--; end_call() };
			goto next_call
		:: (LIMIT != 0 || AT_HAND || held < ROOM) && ADMITTED_AT_ONCE -> gather(false)
		:: else
		fi
	};

	/* il_count_exactly() */
	close(other);
	seal();
	atomic {
		if
		:: ADMITTED -> gather(true)
		:: else -> d_step { locked = false; refuse() }; goto next_call
		fi
	};
make:
	skip;
	atomic {
		d_step { lock(); enter(); assert(ANY(SLAB)); place[ANY(SLAB)] = LIVE };
		finish_get()
	}
}

/* il_cells_put() and cells_put_locked(). A cell that is spilled goes to the depot or its slab. */
inline put_slowly() {
	atomic {
		d_step { lock(); enter() };
		if
		:: HAS_MAGAZINE && (LIMIT == 0 || held <= LIMIT) ->
			if
			:: d_step { own.floor == ROUNDS; pop(DEPOT) }
			:: d_step { own.floor == ROUNDS; pop(SLAB); held-- }
			:: else
			fi;
			d_step { push(cell) }
		:: !HAS_MAGAZINE && (LIMIT == 0 || held <= LIMIT) -> place[cell] = DEPOT
		:: !HAS_MAGAZINE || (LIMIT != 0 && held > LIMIT) -> place[cell] = SLAB; held--
		fi;
		leave();
		d_step { demand--; end_call() }
	}
}

/* ---- <inlay/slab.h> ---- */

/* il_cache_slot_pop_() */
inline alloc() {
	d_step {
		calling = calling | 1 << me;
		allocating = allocating | 1 << me;
		demand++;
		saw_full = (LIMIT != 0 && demand > LIMIT -> allocating : saw_full);
		load(at, TOP, own.top)
	};
	if
	:: HAS_MAGAZINE ->
#ifndef CHECK_FIRST
		d_step { CAN_STORE; store(TOP, (at + 255) % 256) };
#endif
		if
		:: at > own.base ->
#ifdef CHECK_FIRST
			d_step { CAN_STORE; store(TOP, at - 1) };
#endif
			d_step { load(cell, at - 1, own.cells[at - 1]); claim(cell, LIVE); hand_out() };
			goto next_call
		:: else -> d_step { CAN_STORE; store(TOP, at) }
		fi
	:: else
	fi;
	get_slowly()
}

/* il_cache_slot_push_(). A thread may free any live object, whoever allocated it. */
inline free() {
	d_step {
		ANY(LIVE);
		calling = calling | 1 << me;
		cell = ANY(LIVE);
		place[cell] = MAGAZINE;
		load(at, TOP, own.top)
	};
	if
	:: at < own.end ->
		d_step { CAN_STORE; store(at, cell) };
		d_step { CAN_STORE; store(TOP_OF_FREE, at + 1); end_call() }
	:: else -> put_slowly()
	fi
}

/* ---- spill.c ---- */

inline spill_idle(m) {
	d_step { !locked && m.idle > 0 && SEALED(m) > 0; drain(own); steal(m, SLAB); held-- }
}

/* The parts of il_spill_drain(), in any order and each in a lock section of its own. */
inline reap() {
	if
	:: /* spill_mark_idle() */
	   d_step { lock() };
	   close(own);
	   close(other);
	   d_step {
		own.idle = SEEN_TOP(own) - own.first;
		other.idle = SEEN_TOP(other) - other.first;
		locked = false
	   }
	:: /* il_magazines_seal(), which needs no barrier for the caller's own magazine */
	   d_step { lock(); own.floor = (own.open -> own.floor : SEEN_TOP(own)) };
	   seal();
	   d_step { locked = false; stranded = 0 }
	:: /* spill_idle_magazines() */
	   spill_idle(own)
	:: spill_idle(other)
	:: /* spill_idle_depot() */
	   d_step { !locked && ANY(DEPOT); place[ANY(DEPOT)] = SLAB; held-- }
	fi
}

active [THREADS] proctype thread() {
	byte me = _pid, cell, at, stranded;

next_call:
	do
	:: alloc()
	:: free()
	:: reap()
	od
}

active proctype machine() {
end:
	do
	:: d_step { mag[0].pending; commit_oldest(mag[0]) }
	:: d_step { mag[1].pending; commit_oldest(mag[1]) }
#ifdef FALLBACK
	:: barrier_off = true
#endif
	od
}

/* Whenever all is at rest, the magazines hold just the cells that they should, once each. */
active proctype auditor() {
end:
	do
	:: d_step {
		!calling && !locked && !mag[0].pending && !mag[1].pending;
		taken = 0;
		n = 0;
		for (j : 0 .. THREADS - 1) {
			for (i : mag[j].first + 1 .. mag[j].top) {
				assert(place[mag[j].cells[i - 1]] == MAGAZINE);
				taken = taken | 1 << mag[j].cells[i - 1];
				n++
			}
		}
		assert(n == COUNT(MAGAZINE));
		assert(n == (taken >> 1 & 1) + (taken >> 2 & 1) + (taken >> 3 & 1));
		assert(held == CELLS - COUNT(SLAB) && demand == COUNT(LIVE))
	   }
	od
}
