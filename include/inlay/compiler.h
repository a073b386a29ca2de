/* SPDX-License-Identifier: MIT */
/*
 * What the other headers need from the compiler and the environment.
 *
 * This is the only freestanding header that includes system headers. It supplies size_t, bool,
 * the fixed-width integers, offsetof() and the errno values that inlay returns, whether the code
 * is built for a hosted program, for bare metal or for the Linux kernel.
 *
 * Nothing here costs anything at run time or holds any state.
 */
#ifndef IL_COMPILER_H_
#define IL_COMPILER_H_

/**
 * DOC: Environment
 *
 * IL_HOSTED is 1 where there is a C library, and 0 on bare metal and in the kernel.
 * IL_KERNEL is 1 in the Linux kernel, and 0 elsewhere.
 */
#if defined(__KERNEL__)
#define IL_HOSTED 0
#define IL_KERNEL 1
#include <linux/errno.h>
#include <linux/stddef.h>
#include <linux/types.h>
#else
#define IL_HOSTED __STDC_HOSTED__
#define IL_KERNEL 0
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#if IL_HOSTED || __has_include(<errno.h>)
#include <errno.h>
#endif
#endif

/* Bare metal may have no <errno.h>. Linux and newlib agree on every one of these values. */
#ifndef EINVAL
#define ENOENT 2
#define EAGAIN 11
#define ENOMEM 12
#define EBUSY 16
#define EEXIST 17
#define EINVAL 22
#define ENOSPC 28
#define ERANGE 34
#endif

/* The kernel has no UINT32_MAX, and not every version of it agrees on where SIZE_MAX is. */
#define IL_U32_MAX_ 0xffffffffU
#define IL_SIZE_MAX_ (~(size_t)0)

#ifdef __cplusplus
#define IL_BEGIN_DECLS_ extern "C" {
#define IL_END_DECLS_ }
#define IL_STATIC_ASSERT_(condition, message) static_assert(condition, message)
#define IL_ALIGNOF_(type) alignof(type)
#else
#define IL_BEGIN_DECLS_
#define IL_END_DECLS_
#define IL_STATIC_ASSERT_(condition, message) _Static_assert(condition, message)
#define IL_ALIGNOF_(type) _Alignof(type)
#endif

/* Zeroes any struct, without a warning in either language. */
/* clang-format off */
#ifdef __cplusplus
#define IL_ZERO_INIT_ {}
#else
#define IL_ZERO_INIT_ { 0 }
#endif
/* clang-format on */

#if IL_HOSTED
#define IL_API_ __attribute__((__visibility__("default")))
#else
#define IL_API_
#endif

#define IL_INLINE_ inline __attribute__((__always_inline__))
#define IL_COLD_ __attribute__((__cold__))
#define IL_MUST_CHECK_ __attribute__((__warn_unused_result__))
#define IL_MAY_ALIAS_ __attribute__((__may_alias__))
#define IL_ALIGNED_(bytes) __attribute__((__aligned__(bytes)))

/* Parameter @n is used only as an address. Otherwise gcc takes a pointer to const to be read. */
#if __GNUC__ >= 11 && !defined(__clang__)
#define IL_ADDRESS_ONLY_(n) __attribute__((__access__(__none__, n)))
#else
#define IL_ADDRESS_ONLY_(n)
#endif

#define il_likely_(condition) __builtin_expect(!!(condition), 1)
#define il_unlikely_(condition) __builtin_expect(!!(condition), 0)

#define IL_PASTE2_(a, b) a##b
#define IL_PASTE_(a, b) IL_PASTE2_(a, b)

/* A name for a macro's own variable that no other expansion shadows. See the end of this file. */
#define IL_UNIQUE_(stem) IL_PASTE_(stem, IL_PASTE_(IL_SERIAL_, _))
#define IL_SERIAL_ __LINE__

/* An expression of type void that does not compile unless the constant @condition holds. */
#define IL_REQUIRE_(condition) ((void)sizeof(char[(condition) ? 1 : -1]))

/*
 * The back link of a retired node: see <inlay/rculist.h>. Programs carry the value in their code.
 */
#define IL_RETIRED_ ((uintptr_t)1)

/*
 * The two ends of a pointer that is followed without a lock. For a core with no compare-and-swap,
 * clang turns even an atomic load into a library call.
 */
#if __GCC_ATOMIC_POINTER_LOCK_FREE == 2
#define IL_FOLLOW_(link) __atomic_load_n(link, __ATOMIC_ACQUIRE)
#define IL_PUBLISH_(link, value) __atomic_store_n(link, value, __ATOMIC_RELEASE)
#else
#define IL_FOLLOW_(link)                                                                          \
	__extension__({                                                                           \
		__typeof__(*(link)) il_followed_ = *(const volatile __typeof__(*(link)) *)(link); \
		__atomic_thread_fence(__ATOMIC_ACQUIRE);                                          \
		il_followed_;                                                                     \
	})
#define IL_PUBLISH_(link, value)                  \
	(__atomic_thread_fence(__ATOMIC_RELEASE), \
	 (void)(*(volatile __typeof__(*(link)) *)(link) = (value)))
#endif

static inline size_t il_size_min_(size_t a, size_t b)
{
	return a < b ? a : b;
}

static inline size_t il_size_max_(size_t a, size_t b)
{
	return a > b ? a : b;
}

/* Drops const for a caller that puts it back in the type of its own result. */
static inline IL_ADDRESS_ONLY_(1) void *il_unconst_(const void *pointer)
{
	union {
		const void *in;
		void *out;
	} same = { pointer };

	return same.out;
}

/*
 * System tail: the pragma holds to the end of the file, so this is last, in the amalgamation too.
 *
 * A program may nest two loops on one line, as a macro of its own would, and only __COUNTER__ tells
 * those apart. Before C2y, clang's -Wpedantic accepts it only if a system header spelled it.
 */
#if defined(__clang__) && __INCLUDE_LEVEL__
#pragma GCC system_header
#endif
#undef IL_SERIAL_
#define IL_SERIAL_ __COUNTER__

#endif
