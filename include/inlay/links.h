/* SPDX-License-Identifier: MIT */
/*
 * Caches that know which members of their objects are links, and caches of one type.
 *
 * Such a cache hands out each object with those members unlinked, and refuses to free one that is
 * still in a container: the bug handler gets the cache's name and the member's.
 *
 * Operation                        Cost
 * alloc, free by IL_CACHE_DEFINE() inline, as a plain cache's, and a store or a load for each link
 * alloc, free by any other call    out of line, with no lock, and O(links)
 *
 * What may run concurrently is as in <inlay/slab.h>.
 */
#ifndef IL_LINKS_H_
#define IL_LINKS_H_

#include <inlay/heap.h>
#include <inlay/hlist.h>
#include <inlay/htable.h>
#include <inlay/interval_tree.h>
#include <inlay/list.h>
#include <inlay/llist.h>
#include <inlay/mpsc.h>
#include <inlay/rbtree.h>
#include <inlay/slab.h>
#include <inlay/slist.h>
#include <inlay/timer_wheel.h>
#include <inlay/trie.h>

IL_BEGIN_DECLS_

/*
 * The types that may be links: each one's kind, its struct tag, and its test for being in use. The
 * kinds are compiled into programs, so they must never change. A node's kind is odd, and its head's
 * kind is one more.
 */
/* clang-format off */
#if IL_HAVE_LLIST && IL_HAVE_MPSC
#define IL_ATOMIC_LINK_TYPES_(X)                                                                   \
	X(17, il_llist_node, il_llist_linked)           X(18, il_llist, !il_llist_empty)           \
	X(19, il_mpsc_node, il_mpsc_linked)             X(20, il_mpsc, !il_mpsc_empty)
#else
#define IL_ATOMIC_LINK_TYPES_(X)
#endif

#define IL_LINK_TYPES_(X)                                                                          \
	X(1, il_list_node, il_list_linked)              X(2, il_list, !il_list_empty)              \
	X(3, il_hlist_node, il_hlist_linked)            X(4, il_hlist, !il_hlist_empty)            \
	X(5, il_slist_node, il_slist_linked)            X(6, il_slist, !il_slist_empty)            \
	X(7, il_rb_node, il_rbtree_linked)              X(8, il_rbtree, !il_rbtree_empty)          \
	X(9, il_interval_node, il_interval_tree_linked)                                            \
	X(10, il_interval_tree, !il_interval_tree_empty)                                           \
	X(11, il_heap_node, il_heap_linked)             X(12, il_heap, !il_heap_empty)             \
	X(13, il_htable_node, il_htable_linked)         X(14, il_htable, !il_htable_empty)         \
	X(15, il_timer, il_timer_pending)                                                          \
	X(16, il_timer_wheel, !il_timer_wheel_empty)                                               \
	X(21, il_trie_node, il_trie_linked)             X(22, il_trie, !il_trie_empty)             \
	IL_ATOMIC_LINK_TYPES_(X)
/* clang-format on */

#define IL_MAX_LINKS_ 16

struct il_link_ {
	const char *name;
	size_t offset;
	unsigned kind; /* 0 after the last */
};

/**
 * struct il_links - The links of a type. IL_LINKS() makes one.
 */
struct il_links {
	/* private: */
	struct il_link_ members_[IL_MAX_LINKS_ + 1];
};

/**
 * IL_LINKS() - Name the links of a type, for the links of struct il_cache_options.
 * @...: The type, then up to 16 of its members, such as ``lru``, ``io.idle`` or ``queues[1]``. Each
 *       is a node or a head of a list, hlist, slist, llist, mpsc, rbtree, interval tree, heap,
 *       trie or htable, a timer, or a timer wheel. Any other type does not compile.
 *
 * A new object has all those members zeroed. If the cache has a constructor, that is done before it
 * runs. Freeing an object with one of the nodes linked, or one of the heads not empty, goes to the
 * bug handler and does nothing. So does il_zone_realloc() of one. The check sees only the object:
 * a loop that throws a whole container away must delete or initialise each node before the free.
 *
 * The objects of a zone must all start with this type. A smaller size is refused with EINVAL.
 *
 * Return: A pointer that lasts to the end of the block. Creating a cache or a zone copies it.
 */
#ifdef __cplusplus
#define IL_LINKS(...)                                                            \
	([] {                                                                    \
		static const struct il_links il_l = IL_LINKS_INIT_(__VA_ARGS__); \
		return &il_l;                                                    \
	}())
#else
#define IL_LINKS(...) (&(const struct il_links)IL_LINKS_INIT_(__VA_ARGS__))
#endif

/* clang-format off */
#define IL_LINKS_INIT_(...) { { IL_LINKS_EACH_(IL_LINK_INIT_, __VA_ARGS__) { NULL, 0, 0 } } }
#define IL_LINK_INIT_(type, member) \
	{ #member, IL_OFFSETOF_(type, member), IL_LINK_KIND_(type, member) },

#ifdef __cplusplus
extern "C++" {
template <typename Member> struct il_is_link_;

#define IL_LINK_TRAIT_(number, tag, test) \
	template <> struct il_is_link_<struct tag> { static constexpr unsigned kind = number; };
IL_LINK_TYPES_(IL_LINK_TRAIT_)
}

#define IL_LINK_KIND_(type, member) il_is_link_<__typeof__(((type *)0)->member)>::kind
#else
#define IL_LINK_CHOICE_(number, tag, test) , struct tag *: number##U
#define IL_LINK_KIND_(type, member) _Generic(&((type *)0)->member IL_LINK_TYPES_(IL_LINK_CHOICE_))
#endif

/* IL_LINKS_EACH_(f, type, a, b) is f(type, a) f(type, b). */
#define IL_LINKS_EACH_(f, ...) \
	IL_PASTE_(IL_PASTE_(IL_LINKS_, IL_LINKS_COUNT_(__VA_ARGS__)), _)(f, __VA_ARGS__)
#define IL_LINKS_COUNT_(...) \
	IL_LINKS_PICK_(__VA_ARGS__, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~)
#define IL_LINKS_PICK_(type, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, count, ...) count
#define IL_LINKS_0_(f, type)
#define IL_LINKS_1_(f, type, member) f(type, member)
#define IL_LINKS_2_(f, type, member, ...) f(type, member) IL_LINKS_1_(f, type, __VA_ARGS__)
#define IL_LINKS_3_(f, type, member, ...) f(type, member) IL_LINKS_2_(f, type, __VA_ARGS__)
#define IL_LINKS_4_(f, type, member, ...) f(type, member) IL_LINKS_3_(f, type, __VA_ARGS__)
#define IL_LINKS_5_(f, type, member, ...) f(type, member) IL_LINKS_4_(f, type, __VA_ARGS__)
#define IL_LINKS_6_(f, type, member, ...) f(type, member) IL_LINKS_5_(f, type, __VA_ARGS__)
#define IL_LINKS_7_(f, type, member, ...) f(type, member) IL_LINKS_6_(f, type, __VA_ARGS__)
#define IL_LINKS_8_(f, type, member, ...) f(type, member) IL_LINKS_7_(f, type, __VA_ARGS__)
#define IL_LINKS_9_(f, type, member, ...) f(type, member) IL_LINKS_8_(f, type, __VA_ARGS__)
#define IL_LINKS_10_(f, type, member, ...) f(type, member) IL_LINKS_9_(f, type, __VA_ARGS__)
#define IL_LINKS_11_(f, type, member, ...) f(type, member) IL_LINKS_10_(f, type, __VA_ARGS__)
#define IL_LINKS_12_(f, type, member, ...) f(type, member) IL_LINKS_11_(f, type, __VA_ARGS__)
#define IL_LINKS_13_(f, type, member, ...) f(type, member) IL_LINKS_12_(f, type, __VA_ARGS__)
#define IL_LINKS_14_(f, type, member, ...) f(type, member) IL_LINKS_13_(f, type, __VA_ARGS__)
#define IL_LINKS_15_(f, type, member, ...) f(type, member) IL_LINKS_14_(f, type, __VA_ARGS__)
#define IL_LINKS_16_(f, type, member, ...) f(type, member) IL_LINKS_15_(f, type, __VA_ARGS__)

#define IL_LINK_TEST_CASE_(number, tag, test) \
	case number: return test((const struct tag *)link);
#define IL_LINK_CLEAR_CASE_(number, tag, test) \
	case number: __builtin_memset(link, 0, sizeof(struct tag)); break;
/* clang-format on */

/* With a constant @kind, these two come down to a load and to a store. */
static IL_INLINE_ bool il_link_in_use_(const void *link, unsigned kind)
{
	switch (kind) {
		IL_LINK_TYPES_(IL_LINK_TEST_CASE_)
	default:
		return false;
	}
}

static IL_INLINE_ void il_link_clear_(void *link, unsigned kind)
{
	switch (kind) {
		IL_LINK_TYPES_(IL_LINK_CLEAR_CASE_)
	default:
		break;
	}
}

/* clang-format off */
/**
 * IL_CACHE_DEFINE() - Define a cache type whose calls accept only one type of object.
 * @name: Makes ``struct name`` and, with those types, name_create(options), name_destroy(),
 *        name_alloc(), name_zalloc(), name_free(), name_alloc_bulk(), name_free_bulk(),
 *        name_shrink(), name_set_limit() and name_stats(). name_cache() gives the struct il_cache,
 *        for every other call.
 * @...: The type of the objects, then its links as for IL_LINKS(), if it has any.
 *
 * The cache is named after the type. name_create() fails with EINVAL if the options have links.
 * Use the macro at file scope, followed by a semicolon.
 */
#define IL_CACHE_DEFINE(name, ...)                                                                 \
	struct name;                                                                               \
	typedef __typeof__(IL_TYPED_TYPE_(__VA_ARGS__, ~)) name##_object_;                         \
	IL_TYPED_FN_ struct il_cache *name##_cache(struct name *il_c)                              \
	{ return (struct il_cache *)(void *)il_c; }                                                \
	IL_TYPED_FN_ IL_MUST_CHECK_ struct name *                                                  \
	name##_create(const struct il_cache_options *il_o)                                         \
	{                                                                                          \
		static const struct il_links il_l = IL_LINKS_INIT_(__VA_ARGS__);                   \
		return (struct name *)il_typed_create_(IL_TYPED_NAME_(__VA_ARGS__, ~),             \
			sizeof(name##_object_), IL_ALIGNOF_(name##_object_), il_o, &il_l);         \
	}                                                                                          \
	IL_TYPED_FN_ int name##_destroy(struct name *il_c)                                         \
	{ return il_cache_destroy(name##_cache(il_c)); }                                           \
	IL_TYPED_FN_ IL_MUST_CHECK_ name##_object_ *name##_alloc(struct name *il_c)                \
	{                                                                                          \
		struct il_cache *const il_u = name##_cache(il_c);                                  \
		struct il_cache_thread_v2_ *const il_t = IL_TYPED_TABLE_;                          \
		name##_object_ *const il_o = (name##_object_ *)il_typed_pop_(il_u, il_t);          \
		if (il_unlikely_(!il_o))                                                           \
			return (name##_object_ *)il_typed_alloc_miss_(il_u, il_t);                 \
		if (!il_cache_head_(il_u)->constructs) {                                           \
			IL_LINKS_EACH_(IL_TYPED_CLEAR_, __VA_ARGS__)                               \
		}                                                                                  \
		return il_o;                                                                       \
	}                                                                                          \
	IL_TYPED_FN_ void name##_free(struct name *il_c, name##_object_ *il_o)                     \
	{                                                                                          \
		struct il_cache_thread_v2_ *const il_t = IL_TYPED_TABLE_;                          \
		const size_t il_s = il_typed_slot_offset_(name##_cache(il_c));                     \
		if (il_likely_(il_o) && il_unlikely_(!il_typed_has_slot_(il_t, il_s)               \
		    IL_LINKS_EACH_(IL_TYPED_IN_USE_, __VA_ARGS__) ||                               \
		    !il_cache_slot_push_(il_t, il_s, il_o)))                                       \
			il_typed_free_miss_(name##_cache(il_c), il_o, il_t);                       \
	}                                                                                          \
	IL_TYPED_FN_ IL_MUST_CHECK_ name##_object_ *name##_zalloc(struct name *il_c)               \
	{ return (name##_object_ *)il_cache_zalloc(name##_cache(il_c)); }                          \
	IL_TYPED_FN_ IL_MUST_CHECK_ size_t name##_alloc_bulk(struct name *il_c, size_t il_n,       \
							     name##_object_ **il_v)                \
	{ return il_cache_alloc_bulk(name##_cache(il_c), il_n, (void **)il_v); }                   \
	IL_TYPED_FN_ void name##_free_bulk(struct name *il_c, size_t il_n, name##_object_ **il_v)  \
	{ il_cache_free_bulk(name##_cache(il_c), il_n, (void **)il_v); }                           \
	IL_TYPED_FN_ size_t name##_shrink(struct name *il_c)                                       \
	{ return il_cache_shrink(name##_cache(il_c)); }                                            \
	IL_TYPED_FN_ void name##_set_limit(struct name *il_c, size_t il_n)                         \
	{ il_cache_set_limit(name##_cache(il_c), il_n); }                                          \
	IL_TYPED_FN_ void name##_stats(struct name *il_c, struct il_cache_info *il_i)              \
	{ il_cache_stats(name##_cache(il_c), il_i); }                                              \
	struct name

/* Always inlined, so that reports and stacks start in the function that made the call. */
#define IL_TYPED_FN_ static IL_INLINE_ __attribute__((__unused__))
#define IL_TYPED_TYPE_(type, ...) type
#define IL_TYPED_NAME_(type, ...) #type
#define IL_TYPED_CLEAR_(type, member) il_link_clear_(&il_o->member, IL_LINK_KIND_(type, member));
#define IL_TYPED_IN_USE_(type, member) \
	|| il_link_in_use_(&il_o->member, IL_LINK_KIND_(type, member))
/* clang-format on */

#ifdef IL_CACHE_NO_INLINE
#define IL_TYPED_INLINES_ 0
#define IL_TYPED_TABLE_ NULL
#define il_typed_alloc_miss_(cache, table) il_cache_alloc(cache)
#define il_typed_free_miss_(cache, object, table) il_cache_free(cache, object)
#else
#define IL_TYPED_INLINES_ 1
#define IL_TYPED_TABLE_ il_cache_own_table_()
#define il_typed_alloc_miss_ il_cache_alloc_miss_
#define il_typed_free_miss_ il_cache_free_miss_
#endif

static inline void *il_typed_create_(const char *name, size_t size, size_t align,
				     const struct il_cache_options *options,
				     const struct il_links *links)
{
	struct il_cache_options all = IL_ZERO_INIT_;

	if (options)
		all = *options;
	if (all.links) {
		errno = EINVAL;
		return NULL;
	}
	all.links = links;
	return il_cache_create(name, size, align, &all);
}

static IL_INLINE_ size_t il_typed_slot_offset_(const struct il_cache *cache)
{
	return __atomic_load_n(&il_cache_head_(cache)->typed_slot, __ATOMIC_RELAXED);
}

/*
 * Tested before the links are read. A cache under a checker has no slot, and on a double free the
 * checker would report that read instead of the free.
 */
static IL_INLINE_ bool il_typed_has_slot_(const struct il_cache_thread_v2_ *table, size_t offset)
{
	return IL_TYPED_INLINES_ && offset < table->size;
}

static IL_INLINE_ void *il_typed_pop_(const struct il_cache *cache,
				      const struct il_cache_thread_v2_ *table)
{
	return IL_TYPED_INLINES_ ? il_cache_slot_pop_(table, il_typed_slot_offset_(cache)) : NULL;
}

IL_END_DECLS_

#endif
