/* SPDX-License-Identifier: MIT */
/*
 * Alloc and free of <inlay/atomic_freelist.h>, one step for each access to shared memory, under
 * sequential consistency. The tag does not wrap here.
 *
 * -DNO_TAG compares the index alone, and -DNO_CLAIM tests and sets the link in two steps. Each
 * must fail, which shows that the model can see the fault that the real code guards against.
 */
#define SLOTS 3
#define NONE 255

byte first, tag, mark;
byte link[SLOTS] = 77;		/* untouched links hold anything */
bool held[SLOTS];
byte frees;

#ifdef NO_TAG
#define UNCHANGED (first == f)
#else
#define UNCHANGED (first == f && tag == t)
#endif

#define LOCALS byte f, t, m, next, a, b; bool won

inline swing(to) {
	d_step {
		won = UNCHANGED;
		if
		:: won -> first = to; tag++
		:: else
		fi
	}
}

inline alloc(i) {
	do
	:: d_step { f = first; t = tag };
	   m = mark;
	   if
	   :: f == 0 && m < SLOTS ->
		d_step { i = m; won = (mark == m); mark = mark + won }
	   :: else ->
		next = (f != 0 && f <= m -> link[f - 1] : 0);
		if
		:: next != 0 && next <= m -> i = f - 1; swing((next == f -> 0 : next))
		:: else ->
			/* A sound list refuses only when it is full. */
			d_step {
				i = NONE;
				won = UNCHANGED;
				assert(!won || (first == 0 && mark == SLOTS))
			}
		fi
	   fi;
	   if
	   :: won -> break
	   :: else
	   fi
	od;
	atomic {
		if
		:: i != NONE -> assert(!held[i]); held[i] = true; link[i] = 0
		:: else
		fi;
		f = 0; t = 0; m = 0; next = 0
	}
}

inline push(i) {
	do
	:: d_step { f = first; t = tag };
	   link[i] = (f -> f : i + 1);
	   swing(i + 1);
	   if
	   :: won -> break
	   :: else
	   fi
	od;
	skip
}

inline free(i) {
	if
	:: i != NONE -> d_step { assert(link[i] == 0); link[i] = i + 1; held[i] = false }; push(i)
	:: else
	fi
}

proctype keeper() {
	LOCALS;

	alloc(a); alloc(b); free(a); alloc(a); free(b)
}

proctype borrower() {
	LOCALS;

	alloc(a); free(a)
}

proctype double_freer(byte i) {
	LOCALS;

#ifdef NO_CLAIM
	won = (link[i] == 0);
#else
	d_step { won = (link[i] == 0); link[i] = (won -> i + 1 : link[i]) };
#endif
	if
	:: won -> d_step { frees++; assert(frees == 1); held[i] = false }; push(i)
	:: else
	fi
}

/* Each slot below the mark is either held or on the chain, once. */
inline audit() {
	d_step {
		f = first;
		m = 0;
		do
		:: f != 0 ->
			assert(f <= mark && !held[f - 1] && m < SLOTS);
			m++;
			f = (link[f - 1] == f -> 0 : link[f - 1])
		:: else -> break
		od;
		assert(m + held[0] + held[1] + held[2] == mark)
	}
}

init {
	LOCALS;

	alloc(a); alloc(b); free(b);
	if
	:: skip; free(a); atomic { run keeper(); run keeper() }
	:: skip; free(a); atomic { run keeper(); run borrower(); run borrower() }
	:: atomic { run double_freer(a); run double_freer(a) }
	fi;
	_nr_pr == 1;
	audit();
	skip
}
