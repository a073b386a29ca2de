/* SPDX-License-Identifier: MIT */
/*
 * The kernel's spelling of the reference count, on top of <inlay/ref.h>: see there for the costs
 * and for what may run at once.
 *
 * As in the kernel, an overflow, a get at zero and a put at zero each leave the count saturated, so
 * that the object is not released again. The last two go to the bug handler.
 */
#ifndef IL_LINUX_KREF_H_
#define IL_LINUX_KREF_H_

#include <inlay/compat/linux/container_of.h>
#include <inlay/ref.h>

/**
 * struct kref - The count to embed.
 * @refcount: The number of references. Use kref_read().
 */
struct kref {
	struct il_ref refcount;
};

/* clang-format off */
/**
 * KREF_INIT() - The initialiser of a count.
 * @n: The number of references.
 */
#define KREF_INIT(n) { { (unsigned int)(n) } }
/* clang-format on */

/**
 * kref_init() - Start a count at one reference.
 * @kref: The count.
 */
static inline void kref_init(struct kref *kref)
{
	il_ref_init(&kref->refcount);
}

/**
 * kref_read() - Get the number of references.
 * @kref: The count.
 *
 * Return: The number at some moment during the call.
 */
static inline unsigned int kref_read(const struct kref *kref)
{
	return il_ref_read(&kref->refcount);
}

/**
 * kref_get_unless_zero() - Take a reference, unless the last one has gone.
 * @kref: A count whose memory stays valid during the call.
 *
 * Return: 1 if the caller now holds a reference, or 0.
 */
static inline IL_MUST_CHECK_ int kref_get_unless_zero(struct kref *kref)
{
	return il_ref_get_unless_zero(&kref->refcount);
}

/**
 * kref_get() - Take one more reference.
 * @kref: A count that the caller holds a reference to.
 */
static inline void kref_get(struct kref *kref)
{
	if (IL_BUG_ON_(!kref_get_unless_zero(kref), "get of a released object", kref))
		il_ref_set(&kref->refcount, IL_REF_SATURATED);
}

/**
 * kref_put() - Give up a reference, and release the object if that was the last.
 * @kref: A count that the caller holds a reference to.
 * @release: Called with @kref to release the object.
 *
 * Return: 1 if this call released the object, or 0.
 */
static inline int kref_put(struct kref *kref, void (*release)(struct kref *kref))
{
	const unsigned int old = il_ref_step_(&kref->refcount, false);

	if (IL_BUG_ON_(!old, "put of a released object", kref))
		il_ref_set(&kref->refcount, IL_REF_SATURATED);
	if (old != 1)
		return 0;
	release(kref);
	return 1;
}

#endif
