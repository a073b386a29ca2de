/* SPDX-License-Identifier: MIT */
/*
 * The keys of the typed trees, tables and heaps of <inlay/typed.h>: their type, and the order and
 * the hash of those that need no callback.
 *
 * An integer costs O(1), and a string O(length). Nothing here holds any state.
 */
#ifndef IL_TYPED_KEY_H_
#define IL_TYPED_KEY_H_

#include <inlay/hash.h>

/**
 * IL_KEY_FROM() - Stand for the key of a typed container, where that is not one member.
 * @function: Takes a pointer to a const entry, and returns its key. The key may be a struct.
 */
#define IL_KEY_FROM(function) (function)

/* clang-format off */
#define IL_ARG1_(a, ...) a
#define IL_ARG2_(a, b, ...) b
#define IL_ARG3_(a, b, c, ...) c

/* The key of @entry. @key is a member, or else a function in parentheses. */
#define IL_KEY_OF_(entry, key) IL_KEY_CHOOSE_(IL_KEY_IF_PARENS_ key, IL_KEY_MEMBER_, ~)(entry, key)
#define IL_KEY_CHOOSE_(...) IL_ARG2_(__VA_ARGS__)
#define IL_KEY_IF_PARENS_(function) ~, IL_KEY_CALL_
#define IL_KEY_CALL_(entry, function) function(entry)
#define IL_KEY_MEMBER_(entry, member) (entry)->member

/*
 * IL_KEY_TYPE_() is the type of an expression as a parameter, with a string made const.
 * IL_KEY_FN_() names one type's function, and IL_KEY_PICK_() picks the one for a key.
 */
#ifdef __cplusplus
extern "C++" {
template <typename Key> Key il_key_type_(Key key);
const char *il_key_type_(char *key);

#define IL_KEY_TYPE_(key) decltype(il_key_type_(key))
#define IL_KEY_FN_(job, suffix) job##any_
#define IL_KEY_PICK_(job, key) job##any_
#else
#define IL_KEY_TYPE_(key)                                                                          \
	__typeof__(_Generic((key), char *: (const char *)0, default: ((void)0, key)))
#define IL_KEY_FN_(job, suffix) job##suffix
#define IL_KEY_PICK_(job, key)                                                                     \
	_Generic((key) + 0, int: job##i_, long: job##l_, long long: job##ll_,                      \
		 unsigned: job##u_, unsigned long: job##ul_, unsigned long long: job##ull_,        \
		 const char *: job##s_)
#endif

/*
 * Two ways to compute the same order. If the caller tests only for "less" or only for "equal", the
 * compiler reduces il_key_order_() to one comparison. If it tests for both, il_key_cmp_() is
 * better, as it has no branch.
 */
#define IL_KEY_INTEGER_(type, suffix)                                                              \
	static inline int IL_KEY_FN_(il_key_order_, suffix)(type a, type b)                        \
	{ return a < b ? -1 : a != b; }                                                            \
	static inline int IL_KEY_FN_(il_key_cmp_, suffix)(type a, type b)                          \
	{ return (a > b) - (a < b); }                                                              \
	static inline uint64_t IL_KEY_FN_(il_key_hash_, suffix)(type key,                          \
		const struct il_siphash_key *secret)                                               \
	{ (void)secret; return il_hash_u64((uint64_t)key, 0); }

IL_KEY_INTEGER_(int, i_)
IL_KEY_INTEGER_(long, l_)
IL_KEY_INTEGER_(long long, ll_)
IL_KEY_INTEGER_(unsigned, u_)
IL_KEY_INTEGER_(unsigned long, ul_)
IL_KEY_INTEGER_(unsigned long long, ull_)
/* clang-format on */

static inline int IL_KEY_FN_(il_key_cmp_, s_)(const char *a, const char *b)
{
#if IL_HOSTED
	return __builtin_strcmp(a, b);
#else
	while (*a && *a == *b)
		a++, b++;
	return (unsigned char)*a - (unsigned char)*b;
#endif
}

static inline int IL_KEY_FN_(il_key_order_, s_)(const char *a, const char *b)
{
	return IL_KEY_FN_(il_key_cmp_, s_)(a, b);
}

static inline uint64_t IL_KEY_FN_(il_key_hash_, s_)(const char *key,
						    const struct il_siphash_key *secret)
{
#if IL_HOSTED
	const size_t length = __builtin_strlen(key);
#else
	size_t length = 0;

	while (key[length])
		length++;
#endif
	return il_siphash(key, length, secret);
}

#ifdef __cplusplus
}
#endif

#define il_key_order_(a, b) IL_KEY_PICK_(il_key_order_, a)(a, b)
#define il_key_cmp_(a, b) IL_KEY_PICK_(il_key_cmp_, a)(a, b)
#define il_key_hash_(key, secret) IL_KEY_PICK_(il_key_hash_, key)(key, secret)

/* A compile error for a table given a comparison and no hash: the default hash might not agree. */
#define il_key_hash_is_missing_(key, secret) (IL_REQUIRE_(0), (void)(key), (void)(secret), 0U)

#endif
