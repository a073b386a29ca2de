/* SPDX-License-Identifier: MIT */
/*
 * An atomic reference count that saturates instead of wrapping round.
 *
 * May run at once        get, put   get_unless_zero   read   init, set
 * get, put               yes        yes               yes    no
 * get_unless_zero, read  yes        yes               yes    no
 *
 * Get and put need a reference of the caller's own. Get_unless_zero and read need only that the
 * memory stays valid, as it does under the lock of a table that the last put removes it from.
 * Whatever any holder did before its put is visible to the one whose put returns true. The atomic
 * operations carry that ordering themselves, with no separate fence, so TSan sees it.
 *
 * A count that passes IL_REF_MAX stays at IL_REF_SATURATED for good: leaked references leak the
 * object, and never free it early. Zero, and so zeroed memory, means released. A get or put at zero
 * goes to the bug handler, with or without IL_DEBUG.
 *
 * Everything is O(1). A change is one compare-and-swap, retried only if the count has changed.
 */
#ifndef IL_REF_H_
#define IL_REF_H_

#include <inlay/bug.h>

/**
 * define IL_HAVE_REF - 1 if the target has a lock-free 32-bit compare-and-swap.
 *
 * Where it is 0, as on Cortex-M0, this header declares nothing else.
 */
#if __GCC_ATOMIC_INT_LOCK_FREE == 2 && __SIZEOF_INT__ == 4
#define IL_HAVE_REF 1
#else
#define IL_HAVE_REF 0
#endif

#if IL_HAVE_REF

IL_BEGIN_DECLS_

/**
 * struct il_ref - The count to embed.
 * @count_: The number of references. Internal.
 */
struct il_ref {
	unsigned int count_;
};

/**
 * define IL_REF_MAX - The most references that are counted.
 */
#define IL_REF_MAX 0x7fffffffU

/**
 * define IL_REF_SATURATED - What a count reads once it has passed IL_REF_MAX.
 */
#define IL_REF_SATURATED 0xc0000000U

/* clang-format off */
/**
 * define IL_REF_INIT - The initialiser of a count with one reference.
 */
#define IL_REF_INIT { 1 }
/* clang-format on */

static inline unsigned int il_ref_clamp_(unsigned int count)
{
	return count > IL_REF_MAX ? IL_REF_SATURATED : count;
}

/**
 * il_ref_set() - Start a count at any number.
 * @ref: A count that nobody else is using. Its old contents are ignored.
 * @count: The number of references. Above IL_REF_MAX it saturates, and the object is immortal.
 */
static inline void il_ref_set(struct il_ref *ref, unsigned int count)
{
	__atomic_store_n(&ref->count_, il_ref_clamp_(count), __ATOMIC_RELEASE);
}

/**
 * il_ref_init() - Start a count at one reference, the caller's.
 * @ref: A count that nobody else is using. Its old contents are ignored.
 */
static inline void il_ref_init(struct il_ref *ref)
{
	il_ref_set(ref, 1);
}

/**
 * il_ref_read() - Get the number of references.
 * @ref: The count.
 *
 * A holder that reads 1 sees all that the earlier holders did.
 *
 * Return: The number at some moment during the call, or IL_REF_SATURATED.
 */
static inline unsigned int il_ref_read(const struct il_ref *ref)
{
	return __atomic_load_n(&ref->count_, __ATOMIC_ACQUIRE);
}

/* Steps a count up or down, unless it is zero or saturated. Returns what it was. */
static IL_INLINE_ unsigned int il_ref_step_(struct il_ref *ref, bool up)
{
	unsigned int old = __atomic_load_n(&ref->count_, __ATOMIC_RELAXED);

	while (il_likely_(old && old <= IL_REF_MAX))
		if (__atomic_compare_exchange_n(&ref->count_, &old,
						up ? il_ref_clamp_(old + 1) : old - 1, true,
						__ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
			break;
	return old;
}

/**
 * il_ref_get() - Take one more reference.
 * @ref: A count that the caller holds a reference to.
 */
static inline void il_ref_get(struct il_ref *ref)
{
	IL_BUG_ON_(!il_ref_step_(ref, true), "get of a released object", ref);
}

/**
 * il_ref_get_unless_zero() - Take a reference, unless the last one has gone.
 * @ref: A count whose memory stays valid during the call.
 *
 * Return: True if the caller now holds a reference. False if the object is being released.
 */
static inline IL_MUST_CHECK_ bool il_ref_get_unless_zero(struct il_ref *ref)
{
	return il_ref_step_(ref, true) != 0;
}

/**
 * il_ref_put() - Give up a reference.
 * @ref: A count that the caller holds a reference to.
 *
 * Return: True if that was the last: the caller must release the object. After false, another
 * thread may have done so already.
 */
static inline IL_MUST_CHECK_ bool il_ref_put(struct il_ref *ref)
{
	const unsigned int old = il_ref_step_(ref, false);

	IL_BUG_ON_(!old, "put of a released object", ref);
	return old == 1;
}

IL_END_DECLS_

#endif
#endif
