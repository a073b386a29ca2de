/* SPDX-License-Identifier: MIT */
/*
 * The kernel's fixed-size hash table: an array of hlists. The macros take the array itself, since
 * they learn its size from its type.
 *
 * Adding and deleting are O(1), a look-up walks one chain, and the rest walk all the buckets.
 * Changes need the caller's lock. The _rcu forms are in <linux/rculist.h>.
 */
#ifndef IL_LINUX_HASHTABLE_H_
#define IL_LINUX_HASHTABLE_H_

#include <inlay/compat/linux/hash.h>
#include <inlay/compat/linux/list.h>

/**
 * DECLARE_HASHTABLE() - Declare a table, as a variable or a member, for hash_init() to set up.
 * @name: Its name.
 * @bits: It has 2^@bits buckets.
 */
#define DECLARE_HASHTABLE(name, bits) struct hlist_head name[1 << (bits)]

/**
 * DEFINE_HASHTABLE() - Define an empty table.
 * @name: The variable's name.
 * @bits: It has 2^@bits buckets.
 */
#define DEFINE_HASHTABLE(name, bits) DECLARE_HASHTABLE(name, bits) = { HLIST_HEAD_INIT }

/**
 * DEFINE_READ_MOSTLY_HASHTABLE() - Outside the kernel, the same as DEFINE_HASHTABLE().
 * @name: The variable's name.
 * @bits: It has 2^@bits buckets.
 */
#define DEFINE_READ_MOSTLY_HASHTABLE(name, bits) DEFINE_HASHTABLE(name, bits)

/* The size of one bucket. A pointer in place of the array does not compile. */
#ifdef __cplusplus
#define IL_LINUX_SAME_TYPE_(a, b) __is_same(__typeof__(a), __typeof__(b))
#else
#define IL_LINUX_SAME_TYPE_(a, b) __builtin_types_compatible_p(__typeof__(a), __typeof__(b))
#endif
#define IL_LINUX_BUCKET_SIZE_(name) \
	(sizeof((name)[0]) * sizeof(char[IL_LINUX_SAME_TYPE_(name, &(name)[0]) ? -1 : 1]))

/**
 * HASH_SIZE() - Get a table's number of buckets, as a constant.
 * @name: The table.
 */
#define HASH_SIZE(name) (sizeof(name) / IL_LINUX_BUCKET_SIZE_(name))

/**
 * HASH_BITS() - Get the base 2 logarithm of HASH_SIZE(), as a constant.
 * @name: The table.
 */
#define HASH_BITS(name) (63 - __builtin_clzll(HASH_SIZE(name)))

/**
 * hash_min() - Hash a key with hash_32() if its type fits, and else with hash_long().
 * @val: The key. It is evaluated once.
 * @bits: The width of the result, from 0 to 32.
 */
#define hash_min(val, bits) il_linux_hash_min_((unsigned long)(val), sizeof(val), bits)

static inline uint32_t il_linux_hash_min_(unsigned long val, size_t size, unsigned int bits)
{
	return size <= 4 ? hash_32((uint32_t)val, bits) : hash_long(val, bits);
}

#define IL_LINUX_BUCKET_(name, key) (&(name)[hash_min(key, HASH_BITS(name))])

static inline void il_linux_hash_init_(struct hlist_head *buckets, size_t count)
{
	for (size_t i = 0; i < count; i++)
		INIT_HLIST_HEAD(&buckets[i]);
}

static inline bool il_linux_hash_empty_(const struct hlist_head *buckets, size_t count)
{
	size_t i = 0;

	while (i < count && hlist_empty(&buckets[i]))
		i++;
	return i == count;
}

/**
 * hash_init() - Make a table empty.
 * @hashtable: The table.
 */
#define hash_init(hashtable) il_linux_hash_init_(hashtable, HASH_SIZE(hashtable))

/**
 * hash_empty() - Test whether a table has no entries.
 * @hashtable: The table.
 */
#define hash_empty(hashtable) il_linux_hash_empty_(hashtable, HASH_SIZE(hashtable))

/**
 * hash_add() - Insert a node at the front of its key's bucket.
 * @hashtable: The table.
 * @node: A node that is in no table.
 * @key: An integer. Look-ups must pass a type of the same size.
 */
#define hash_add(hashtable, node, key) hlist_add_head(node, IL_LINUX_BUCKET_(hashtable, key))

/**
 * hash_hashed() - Test whether a node is in a table.
 * @node: A node that was added, zeroed or initialised.
 *
 * Return: True if it is.
 */
static inline bool hash_hashed(const struct hlist_node *node)
{
	return !hlist_unhashed(node);
}

/**
 * hash_del() - Take a node out of its table, if it is in one.
 * @node: A node that was added, zeroed or initialised.
 */
static inline void hash_del(struct hlist_node *node)
{
	hlist_del_init(node);
}

/* A break in the inner loop leaves @obj set, and that ends this one too. */
#define IL_LINUX_FOR_EACH_BUCKET_(name, bkt, obj) \
	for ((bkt) = 0, (obj) = NULL; !(obj) && (size_t)(bkt) < HASH_SIZE(name); (bkt)++)

/**
 * hash_for_each() - Visit each entry of a table.
 * @...: The table, an integer for the bucket, the cursor, and the name of the link in its struct.
 * Older kernels have a struct hlist_node pointer before the cursor.
 */
#define hash_for_each(...) \
	IL_LINUX_PICK_4_(__VA_ARGS__, IL_LINUX_HASH_OLD_LOOP_, IL_LINUX_HASH_LOOP_, )(__VA_ARGS__)
#define IL_LINUX_HASH_LOOP_(name, bkt, obj, member) \
	IL_LINUX_FOR_EACH_BUCKET_(name, bkt, obj)   \
	IL_LINUX_HLIST_LOOP_(obj, &(name)[bkt], member)
#define IL_LINUX_HASH_OLD_LOOP_(name, bkt, node, obj, member) \
	IL_LINUX_FOR_EACH_BUCKET_(name, bkt, node)            \
	IL_LINUX_HLIST_OLD_LOOP_(obj, node, &(name)[bkt], member)

/**
 * hash_for_each_safe() - Visit each entry of a table; the body may delete the cursor.
 * @...: The table, an integer for the bucket, a struct hlist_node pointer to look ahead with, the
 * cursor, and the name of the link. Older kernels have two such pointers.
 */
#define hash_for_each_safe(...) \
	IL_LINUX_PICK_5_(__VA_ARGS__, IL_LINUX_HASH_OLD_SAFE_, IL_LINUX_HASH_SAFE_, )(__VA_ARGS__)
#define IL_LINUX_HASH_SAFE_(name, bkt, tmp, obj, member) \
	IL_LINUX_FOR_EACH_BUCKET_(name, bkt, obj)        \
	IL_LINUX_HLIST_SAFE_(obj, tmp, &(name)[bkt], member)
#define IL_LINUX_HASH_OLD_SAFE_(name, bkt, node, tmp, obj, member) \
	IL_LINUX_FOR_EACH_BUCKET_(name, bkt, node)                 \
	IL_LINUX_HLIST_OLD_SAFE_(obj, node, tmp, &(name)[bkt], member)

/**
 * hash_for_each_possible() - Visit each entry in a key's bucket, whatever its own key is.
 * @...: The table, the cursor, the name of the link in its struct, and the key. Older kernels have
 * a struct hlist_node pointer after the cursor.
 */
#define hash_for_each_possible(...)                                                       \
	IL_LINUX_PICK_4_(__VA_ARGS__, IL_LINUX_BUCKET_OLD_LOOP_, IL_LINUX_BUCKET_LOOP_, ) \
	(__VA_ARGS__)
#define IL_LINUX_BUCKET_LOOP_(name, obj, member, key) \
	IL_LINUX_HLIST_LOOP_(obj, IL_LINUX_BUCKET_(name, key), member)
#define IL_LINUX_BUCKET_OLD_LOOP_(name, obj, node, member, key) \
	IL_LINUX_HLIST_OLD_LOOP_(obj, node, IL_LINUX_BUCKET_(name, key), member)

/**
 * hash_for_each_possible_safe() - As hash_for_each_possible(); the body may delete the cursor.
 * @...: The table, the cursor, a struct hlist_node pointer to look ahead with, the name of the
 * link, and the key. Older kernels have two such pointers.
 */
#define hash_for_each_possible_safe(...)                                                  \
	IL_LINUX_PICK_5_(__VA_ARGS__, IL_LINUX_BUCKET_OLD_SAFE_, IL_LINUX_BUCKET_SAFE_, ) \
	(__VA_ARGS__)
#define IL_LINUX_BUCKET_SAFE_(name, obj, tmp, member, key) \
	IL_LINUX_HLIST_SAFE_(obj, tmp, IL_LINUX_BUCKET_(name, key), member)
#define IL_LINUX_BUCKET_OLD_SAFE_(name, obj, node, tmp, member, key) \
	IL_LINUX_HLIST_OLD_SAFE_(obj, node, tmp, IL_LINUX_BUCKET_(name, key), member)

#endif
