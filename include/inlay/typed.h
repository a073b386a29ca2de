/* SPDX-License-Identifier: MIT */
/*
 * Containers of one type: a line binds the type, the node and the key, and every call then takes
 * and returns your own types.
 *
 * Each IL_*_DEFINE(name, ...) makes ``struct name`` and calls name_verb(). The container comes
 * first and the entry or the key second, and a verb means the same in all of them:
 *
 *   init, empty, linked    as the untyped call; linked takes only the entry
 *   add, del, replace      replace takes the old entry and then the new one
 *   first, next, pop       an entry, or NULL; pop also deletes it
 *   last, prev             where there is an order
 *   find, find_many        where there is a key
 *   find_add               adds and returns NULL, or returns the entry that has the key
 *
 * find_many returns how many of its keys it found. All are inline wrappers, so their costs, checks
 * and rules for threads are those of the untyped container. That is the member ``base``, for any
 * call that has no typed form and for IL_LINKS(). All-zero is an empty head. Use the macros at file
 * scope, followed by a semicolon.
 */
#ifndef IL_TYPED_H_
#define IL_TYPED_H_

#include <inlay/heap.h>
#include <inlay/htable.h>
#include <inlay/index_list.h>
#include <inlay/list.h>
#include <inlay/rbtree.h>
#include <inlay/typed_key.h>

/* clang-format off */
/**
 * il_for_each_typed() - Walk the entries of a typed list, index list, tree, table or heap.
 * @name: As given to the container's IL_*_DEFINE().
 * @pos: The cursor: a pointer to the entry's type. NULL once the loop has run to its end.
 * @container: The container, which may be const. The body must not delete @pos, and must leave the
 *             loop if it changes a table or a heap.
 */
#define il_for_each_typed(name, pos, container)                                                    \
	IL_DEF_LOOP_(IL_UNIQUE_(il_walk), name, pos, name##_begin_(container))

/**
 * il_for_each_typed_reverse() - Walk the entries of a typed list, index list or tree, backwards.
 * @name: As given to the container's IL_*_DEFINE().
 * @pos: The cursor: a pointer to the entry's type.
 * @container: The container, which may be const.
 */
#define il_for_each_typed_reverse(name, pos, container)                                            \
	IL_DEF_LOOP_(IL_UNIQUE_(il_walk), name, pos, name##_begin_reverse_(container))

/**
 * il_for_each_typed_safe() - Walk a typed container while deleting from it.
 * @name: As given to the container's IL_*_DEFINE().
 * @pos: The cursor: a pointer to the entry's type. The body may delete and free it.
 * @container: A list, an index list, a tree or a table. To empty a heap, pop.
 *
 * For a table, the rules are those of il_htable_for_each_entry_safe().
 */
#define il_for_each_typed_safe(name, pos, container)                                               \
	IL_DEF_SAFE_LOOP_(IL_UNIQUE_(il_walk), name, pos, container)

/**
 * IL_LIST_DEFINE() - Define a list of one type.
 * @name: Makes ``struct name``, and name_init(), _empty(), _linked(), _add(), _del(), _replace(),
 *        _first(), _next(), _last(), _prev() and _pop(). Also _add_tail(), _pop_tail(), _move() and
 *        _move_tail(); _add_before() and _add_after(), which take the new entry and then its
 *        neighbour; and _splice() and _splice_tail(), which take the list that gains first.
 * @type: The type of the entries.
 * @member: Their struct il_list_node.
 *
 * name_del(), name_replace(), name_add_before() and name_add_after() accept NULL for the list.
 */
#define IL_LIST_DEFINE(name, type, member)                                                         \
	struct name { struct il_list base; };                                                      \
	IL_DEF_ENTRY_(name, type, member, il_list_node, il_list_linked)                            \
	IL_DEF_HEAD_(name, il_list_init, il_list_empty)                                            \
	IL_DEF_GET_(name, first, const, il_list_first(&il_c->base))                                \
	IL_DEF_GET_(name, last, const, il_list_last(&il_c->base))                                  \
	IL_DEF_GET_(name, pop, , il_list_pop(&il_c->base))                                         \
	IL_DEF_GET_(name, pop_tail, , il_list_pop_tail(&il_c->base))                               \
	IL_DEF_STEP_(name, next, il_list_next(&il_e->member, &il_c->base))                         \
	IL_DEF_STEP_(name, prev, il_list_prev(&il_e->member, &il_c->base))                         \
	IL_DEF_PUT_(name, add, il_list_add(&il_e->member, &il_c->base))                            \
	IL_DEF_PUT_(name, add_tail, il_list_add_tail(&il_e->member, &il_c->base))                  \
	IL_DEF_PUT_(name, move, il_list_move(&il_e->member, &il_c->base))                          \
	IL_DEF_PUT_(name, move_tail, il_list_move_tail(&il_e->member, &il_c->base))                \
	IL_DEF_PUT_(name, del, il_list_del(&il_e->member))                                         \
	IL_DEF_PUT2_(name, add_before, il_list_add_before(&il_a->member, &il_b->member))           \
	IL_DEF_PUT2_(name, add_after, il_list_add_after(&il_a->member, &il_b->member))             \
	IL_DEF_PUT2_(name, replace, il_list_replace(&il_a->member, &il_b->member))                 \
	IL_DEF_FN_ void name##_splice(struct name *il_c, struct name *il_from)                     \
	{ il_list_splice(&il_from->base, &il_c->base); }                                           \
	IL_DEF_FN_ void name##_splice_tail(struct name *il_c, struct name *il_from)                \
	{ il_list_splice_tail(&il_from->base, &il_c->base); }                                      \
	typedef struct il_list_walk_ name##_walk_;                                                 \
	IL_DEF_FN_ name##_walk_ name##_start_(const struct name *il_c, bool il_back)               \
	{                                                                                          \
		return il_list_after_(&il_c->base, NULL,                                           \
			IL_NODE_OFFSET_(il_list_node, name##_object_, member), il_back);           \
	}                                                                                          \
	IL_DEF_FN_ name##_object_ *name##_here_(name##_walk_ *il_w)                                \
	{ return il_list_walk_more_(il_w) ? name##_at_(il_w->at) : NULL; }                         \
	IL_DEF_FN_ void name##_past_(name##_walk_ *il_w, const name##_object_ *il_e)               \
	{ il_list_walk_past_(il_w, il_e); }                                                        \
	IL_DEF_BOTH_WAYS_(name)                                                                    \
	struct name

/**
 * IL_RBTREE_DEFINE() - Define a sorted set or multiset of one type.
 * @name: Makes ``struct name``, the type ``name_key``, and name_init(), _empty(), _linked(),
 *        _add(), _del(), _replace(), _first(), _next(), _last(), _prev(), _pop(), _find(),
 *        _find_add() and _find_many(tree, n, keys, found). Also _lower_bound() and _upper_bound().
 * @type: The type of the entries.
 * @member: Their struct il_rb_node.
 * @...: The member that is the key, or IL_KEY_FROM(). Then, unless it is an integer or a string in
 *       its usual order, a function of two keys with a result like strcmp()'s.
 *
 * Keys are passed by value. An array is passed as a pointer to const, and ``char *`` as
 * ``const char *``.
 */
#define IL_RBTREE_DEFINE(name, type, member, ...)                                                  \
	struct name { struct il_rbtree base; };                                                    \
	IL_DEF_ENTRY_(name, type, member, il_rb_node, il_rbtree_linked)                            \
	IL_DEF_HEAD_(name, il_rbtree_init, il_rbtree_empty)                                        \
	IL_DEF_KEY_(name, il_rb_node, __VA_ARGS__)                                                 \
	IL_DEF_FN_ int name##_seek_(const void *il_k, const struct il_rb_node *il_n)               \
	{                                                                                          \
		const name##_key il_a = *(const name##_key *)il_k, il_b = name##_key_at_(il_n);    \
		return IL_ARG2_(__VA_ARGS__, il_key_cmp_, ~)(il_a, il_b);                          \
	}                                                                                          \
	/* A bound asks only whether the order is above 0, or only whether it is below. */         \
	IL_DEF_FN_ int name##_bound_(const void *il_k, const struct il_rb_node *il_n)              \
	{ return name##_order_(name##_key_at_(il_n), *(const name##_key *)il_k) < 0; }             \
	IL_DEF_FN_ int name##_above_(const void *il_k, const struct il_rb_node *il_n)              \
	{ return -(name##_order_(*(const name##_key *)il_k, name##_key_at_(il_n)) < 0); }          \
	IL_DEF_FN_ int name##_rank_(const struct il_rb_node *il_a, const struct il_rb_node *il_b)  \
	{ return name##_order_(name##_key_at_(il_a), name##_key_at_(il_b)); }                      \
	IL_DEF_GET_(name, first, const, il_rbtree_first(&il_c->base))                              \
	IL_DEF_GET_(name, last, const, il_rbtree_last(&il_c->base))                                \
	IL_DEF_STEP_(name, next, il_rbtree_next(&il_e->member))                                    \
	IL_DEF_STEP_(name, prev, il_rbtree_prev(&il_e->member))                                    \
	IL_DEF_PUT_(name, add, il_rbtree_add(&il_e->member, &il_c->base, name##_less_))            \
	IL_DEF_PUT_(name, del, il_rbtree_erase(&il_e->member, &il_c->base))                        \
	IL_DEF_PUT2_(name, replace, il_rbtree_replace(&il_a->member, &il_b->member, &il_c->base))  \
	IL_DEF_FIND_(name, find, il_rbtree_find(&il_k, &il_c->base, name##_seek_))                 \
	IL_DEF_FIND_(name, lower_bound, il_rbtree_lower_bound(&il_k, &il_c->base, name##_bound_))  \
	IL_DEF_FIND_(name, upper_bound, il_rbtree_upper_bound(&il_k, &il_c->base, name##_above_))  \
	IL_DEF_FN_ name##_object_ *name##_find_add(struct name *il_c, name##_object_ *il_e)        \
	{ return name##_of_(il_rbtree_find_add(&il_e->member, &il_c->base, name##_rank_)); }       \
	IL_DEF_FN_ name##_object_ *name##_pop(struct name *il_c)                                   \
	{                                                                                          \
		name##_object_ *const il_e = name##_first(il_c);                                   \
		if (il_e)                                                                          \
			name##_del(il_c, il_e);                                                    \
		return il_e;                                                                       \
	}                                                                                          \
	IL_DEF_FN_ size_t name##_batch_(const struct name *il_c, size_t il_n,                      \
					const name##_key *il_k, struct il_rb_node **il_f)          \
	{                                                                                          \
		return il_rbtree_find_many(il_k, sizeof(*il_k), il_n, &il_c->base, name##_seek_,   \
					   il_f);                                                  \
	}                                                                                          \
	IL_DEF_FIND_MANY_(name, il_rb_node)                                                        \
	IL_DEF_WALK_(name, il_w->back ? name##_prev(il_w->container, il_e) :                       \
					name##_next(il_w->container, il_e))                        \
	IL_DEF_FN_ name##_walk_ name##_start_(const struct name *il_c, bool il_back)               \
	{                                                                                          \
		const name##_walk_ il_w =                                                          \
			{ il_c, il_back ? name##_last(il_c) : name##_first(il_c), il_back };       \
		return il_w;                                                                       \
	}                                                                                          \
	IL_DEF_BOTH_WAYS_(name)                                                                    \
	struct name

/**
 * IL_HTABLE_DEFINE() - Define a hash table of one type.
 * @name: Makes ``struct name``, the type ``name_key``, and name_init(table, secret, options),
 *        _empty(), _linked(), _add(), _del(), _replace(), _first(), _next(), _pop(), _find(),
 *        _find_add() and _find_many(table, n, keys, found). Also _count(), _reserve(), _clear(),
 *        _destroy(), and _find_next(), which gives the next older entry with an entry's key.
 * @type: The type of the entries.
 * @member: Their struct il_htable_node.
 * @...: The key, as for IL_RBTREE_DEFINE(). Then, unless it is an integer or a string, two
 *       functions: one of two keys that returns 0 if they are equal, and one of a key and the
 *       secret that returns the hash, as il_siphash_u64() does.
 *
 * Strings are hashed by il_siphash(), under the secret that name_init() has copied. That is
 * all-zero if it was NULL, or in a table that was only zeroed. Integers are hashed by
 * il_hash_u64(), which has no secret: give the two functions for integers that a peer may choose.
 *
 * An add or a delete may reorder the table, and so ends a walk by name_next(). To delete as you go,
 * use il_for_each_typed_safe().
 */
#define IL_HTABLE_DEFINE(name, type, member, ...)                                                  \
	struct name { struct il_htable base; struct il_siphash_key secret_; };                     \
	IL_DEF_ENTRY_(name, type, member, il_htable_node, il_htable_linked)                        \
	IL_DEF_KEY_(name, il_htable_node, __VA_ARGS__)                                             \
	IL_DEF_FN_ uint64_t name##_hash_(const struct name *il_c, name##_key il_k)                 \
	{                                                                                          \
		return IL_ARG3_(__VA_ARGS__, il_key_hash_is_missing_, il_key_hash_, ~)(il_k,       \
			&il_c->secret_);                                                           \
	}                                                                                          \
	IL_DEF_FN_ bool name##_equal_(const void *il_k, const struct il_htable_node *il_n)         \
	{ return name##_order_(*(const name##_key *)il_k, name##_key_at_(il_n)) == 0; }            \
	IL_DEF_FN_ int name##_init(struct name *il_c, const struct il_siphash_key *il_secret,      \
				   const struct il_htable_options *il_o)                           \
	{ return il_def_htable_init_(&il_c->base, &il_c->secret_, il_secret, il_o); }              \
	IL_DEF_FN_ void name##_destroy(struct name *il_c) { il_htable_destroy(&il_c->base); }      \
	IL_DEF_FN_ void name##_clear(struct name *il_c) { il_htable_clear(&il_c->base); }          \
	IL_DEF_FN_ IL_MUST_CHECK_ int name##_reserve(struct name *il_c, size_t il_n)               \
	{ return il_htable_reserve(&il_c->base, il_n); }                                           \
	IL_DEF_ASK_(name, bool, empty, il_htable_empty)                                            \
	IL_DEF_ASK_(name, size_t, count, il_htable_count)                                          \
	IL_DEF_GET_(name, first, const, il_htable_after_(&il_c->base, NULL))                       \
	IL_DEF_GET_(name, pop, , il_htable_pop(&il_c->base))                                       \
	IL_DEF_STEP_(name, next, il_htable_after_(&il_c->base, &il_e->member))                     \
	IL_DEF_PUT_(name, add, il_htable_add(&il_e->member, &il_c->base,                           \
					     name##_hash_(il_c, name##_key_at_(&il_e->member))))   \
	IL_DEF_PUT_(name, del, il_htable_del(&il_e->member, &il_c->base))                          \
	IL_DEF_PUT2_(name, replace, il_htable_replace(&il_a->member, &il_b->member, &il_c->base))  \
	IL_DEF_FIND_(name, find,                                                                   \
		     il_htable_find(&il_k, &il_c->base, name##_hash_(il_c, il_k), name##_equal_))  \
	IL_DEF_FN_ name##_object_ *name##_find_add(struct name *il_c, name##_object_ *il_e)        \
	{                                                                                          \
		const name##_key il_k = name##_key_at_(&il_e->member);                             \
		return name##_of_(il_htable_find_add(&il_e->member, &il_c->base,                   \
			name##_hash_(il_c, il_k), &il_k, name##_equal_));                          \
	}                                                                                          \
	IL_DEF_FN_ name##_object_ *name##_find_next(const struct name *il_c,                       \
						    const name##_object_ *il_e)                    \
	{                                                                                          \
		const name##_key il_k = name##_key_at_(&il_e->member);                             \
		(void)il_c;                                                                        \
		return name##_of_(il_htable_first_equal_(&il_k,                                    \
			il_htable_next_match_(&il_e->member), name##_equal_));                     \
	}                                                                                          \
	IL_DEF_FN_ size_t name##_batch_(const struct name *il_c, size_t il_n,                      \
					const name##_key *il_k, struct il_htable_node **il_f)      \
	{                                                                                          \
		uint64_t il_h[IL_DEF_BATCH_];                                                      \
		for (size_t il_i = 0; il_i < il_n; il_i++)                                         \
			il_h[il_i] = name##_hash_(il_c, il_k[il_i]);                               \
		return il_htable_find_many(il_k, sizeof(*il_k), il_n, &il_c->base, il_h,           \
					   name##_equal_, il_f);                                   \
	}                                                                                          \
	IL_DEF_FIND_MANY_(name, il_htable_node)                                                    \
	IL_DEF_ONE_WAY_(name)                                                                      \
	typedef struct il_htable_walk_ name##_safe_;                                               \
	IL_DEF_FN_ name##_safe_ name##_safe_begin_(struct name *il_c)                              \
	{ return il_htable_walk_all_(&il_c->base); }                                               \
	IL_DEF_FN_ name##_object_ *name##_safe_step_(name##_safe_ *il_w)                           \
	{ return name##_of_(il_htable_walk_step_(il_w)); }                                         \
	IL_DEF_FN_ void name##_safe_end_(name##_safe_ *il_w) { il_htable_walk_end_(il_w); }        \
	struct name

/**
 * IL_HEAP_DEFINE() - Define a priority queue of one type, with the least key first.
 * @name: Makes ``struct name``, the type ``name_key``, and name_init(), _empty(), _linked(),
 *        _add(), _del(), _replace(), _first(), _next() and _pop(). Also _count(), and _update() for
 *        an entry whose key has changed. name_next() follows no order, and any change ends such a
 *        walk.
 * @type: The type of the entries.
 * @member: Their struct il_heap_node.
 * @...: The key and any function, as for IL_RBTREE_DEFINE().
 */
#define IL_HEAP_DEFINE(name, type, member, ...)                                                    \
	struct name { struct il_heap base; };                                                      \
	IL_DEF_ENTRY_(name, type, member, il_heap_node, il_heap_linked)                            \
	IL_DEF_HEAD_(name, il_heap_init, il_heap_empty)                                            \
	IL_DEF_KEY_(name, il_heap_node, __VA_ARGS__)                                               \
	IL_DEF_ASK_(name, size_t, count, il_heap_count)                                            \
	IL_DEF_GET_(name, first, const, il_heap_first(&il_c->base))                                \
	IL_DEF_GET_(name, pop, , il_heap_pop(&il_c->base, name##_less_))                           \
	IL_DEF_STEP_(name, next, il_heap_next_(&il_e->member))                                     \
	IL_DEF_PUT_(name, add, il_heap_add(&il_e->member, &il_c->base, name##_less_))              \
	IL_DEF_PUT_(name, del, il_heap_del(&il_e->member, &il_c->base, name##_less_))              \
	IL_DEF_PUT_(name, update, il_heap_update(&il_e->member, &il_c->base, name##_less_))        \
	IL_DEF_PUT2_(name, replace, il_heap_replace(&il_a->member, &il_b->member, &il_c->base))    \
	IL_DEF_ONE_WAY_(name)                                                                      \
	struct name

/**
 * IL_INDEX_LIST_DEFINE() - Define an index-linked list of the slots of an array of one type.
 * @name: Makes ``struct name_head``, which has the bytes of a struct il_index_list, and
 *        ``struct name``, which is a head together with its array. name_bind(head, slots, length)
 *        returns one. Its calls are those of IL_LIST_DEFINE(), and name_index() gives an entry's
 *        index. name_move() and name_move_tail() take the list that gains, the list that loses and
 *        the entry, and name_linked() takes the list too.
 * @type: The type of the slots.
 * @member: Their struct il_index_list_node.
 *
 * Store only the head, and bind it again wherever the array now is. A call that changes a list
 * returns 0 or an error, as the untyped one does: -EINVAL for an entry outside the array, or for
 * two lists of different arrays.
 */
#define IL_INDEX_LIST_DEFINE(name, type, member)                                                   \
	typedef __typeof__(type) name##_object_;                                                   \
	struct name##_head { struct il_index_list base; };                                         \
	struct name { struct name##_head *head; name##_object_ *slots; size_t length; };           \
	IL_DEF_FN_ struct name name##_bind(struct name##_head *il_h, name##_object_ *il_s,         \
					   size_t il_n)                                            \
	{ const struct name il_c = { il_h, il_s, il_n }; return il_c; }                            \
	IL_DEF_FN_ struct il_index_list_array_ name##_array_(const struct name *il_c)              \
	{ return IL_INDEX_LIST_WRITE_(il_c->slots, member, il_c->length); }                        \
	IL_DEF_FN_ uint32_t name##_index(const struct name *il_c, const name##_object_ *il_e)      \
	{ return il_index_list_index_(name##_array_(il_c), il_e); }                                \
	IL_DEF_FN_ name##_object_ *name##_of_(void *il_e) { return (name##_object_ *)il_e; }       \
	IL_DEF_FN_ void name##_init(struct name *il_c) { il_index_list_init(&il_c->head->base); }  \
	IL_DEF_FN_ bool name##_empty(const struct name *il_c)                                      \
	{ return il_index_list_empty(&il_c->head->base); }                                         \
	IL_DEF_FN_ bool name##_linked(const struct name *il_c, const name##_object_ *il_e)         \
	{ return il_index_list_linked_(name##_array_(il_c), name##_index(il_c, il_e)); }           \
	IL_DEF_GET_(name, first, const, il_index_list_end_entry_(IL_DEF_BOUND_(name), false))      \
	IL_DEF_GET_(name, last, const, il_index_list_end_entry_(IL_DEF_BOUND_(name), true))        \
	IL_DEF_GET_(name, pop, , il_index_list_pop_entry_(IL_DEF_BOUND_(name), false))             \
	IL_DEF_GET_(name, pop_tail, , il_index_list_pop_entry_(IL_DEF_BOUND_(name), true))         \
	IL_DEF_STEP_(name, next, il_index_list_step_entry_(name##_array_(il_c), il_e, false))      \
	IL_DEF_STEP_(name, prev, il_index_list_step_entry_(name##_array_(il_c), il_e, true))       \
	IL_DEF_FN_ int name##_del(struct name *il_c, name##_object_ *il_e)                         \
	{ return il_index_list_del_(IL_DEF_BOUND_(name), name##_index(il_c, il_e)); }              \
	IL_DEF_FN_ int name##_replace(struct name *il_c, name##_object_ *il_a,                     \
				      name##_object_ *il_b)                                        \
	{                                                                                          \
		return il_index_list_replace_(IL_DEF_BOUND_(name), name##_index(il_c, il_a),       \
					      name##_index(il_c, il_b));                           \
	}                                                                                          \
	IL_DEF_INDEX_END_(name, add, add_after, move, splice, false)                               \
	IL_DEF_INDEX_END_(name, add_tail, add_before, move_tail, splice_tail, true)                \
	typedef struct il_index_list_walk_ name##_walk_;                                           \
	IL_DEF_FN_ name##_walk_ name##_start_(const struct name *il_c, bool il_back)               \
	{ return il_index_list_start_(IL_DEF_BOUND_(name), IL_NO_INDEX, false, il_back); }         \
	IL_DEF_FN_ name##_object_ *name##_here_(name##_walk_ *il_w)                                \
	{ return name##_of_(il_index_list_entry_(il_w->array, il_index_list_visit_(il_w))); }      \
	IL_DEF_FN_ void name##_past_(name##_walk_ *il_w, const name##_object_ *il_e)               \
	{ (void)il_e; il_w->at = il_index_list_peek_(il_w); }                                      \
	IL_DEF_BOTH_WAYS_(name)                                                                    \
	struct name

/*
 * The parts that the IL_*_DEFINE() macros share. In a call that is passed to one of these, il_c is
 * the container, il_e the entry, il_a and il_b two entries, and il_k the key.
 */
#define IL_DEF_FN_ static inline __attribute__((__unused__))

#define IL_DEF_ENTRY_(name, type, member, tag, is_linked)                                          \
	typedef __typeof__(type) name##_object_;                                                   \
	IL_DEF_FN_ name##_object_ *name##_at_(const struct tag *il_n)                              \
	{                                                                                          \
		return (name##_object_ *)il_def_entry_(il_n,                                       \
			IL_NODE_OFFSET_(tag, name##_object_, member));                             \
	}                                                                                          \
	IL_DEF_FN_ name##_object_ *name##_of_(const struct tag *il_n)                              \
	{ return il_n ? name##_at_(il_n) : NULL; }                                                 \
	IL_DEF_FN_ bool name##_linked(const name##_object_ *il_e)                                  \
	{ return is_linked(&il_e->member); }

#define IL_DEF_HEAD_(name, make_empty, is_empty)                                                   \
	IL_DEF_FN_ void name##_init(struct name *il_c) { make_empty(&il_c->base); }                \
	IL_DEF_ASK_(name, bool, empty, is_empty)

#define IL_DEF_ASK_(name, result, verb, function)                                                  \
	IL_DEF_FN_ result name##_##verb(const struct name *il_c) { return function(&il_c->base); }

#define IL_DEF_GET_(name, verb, qualifier, call)                                                   \
	IL_DEF_FN_ name##_object_ *name##_##verb(qualifier struct name *il_c)                      \
	{ return name##_of_(call); }

#define IL_DEF_STEP_(name, verb, call)                                                             \
	IL_DEF_FN_ name##_object_ *name##_##verb(const struct name *il_c,                          \
						 const name##_object_ *il_e)                       \
	{ (void)il_c; return name##_of_(call); }

#define IL_DEF_FIND_(name, verb, call)                                                             \
	IL_DEF_FN_ name##_object_ *name##_##verb(const struct name *il_c, name##_key il_k)         \
	{ return name##_of_(call); }

#define IL_DEF_PUT_(name, verb, call)                                                              \
	IL_DEF_FN_ void name##_##verb(struct name *il_c, name##_object_ *il_e)                     \
	{ (void)il_c; call; }

#define IL_DEF_PUT2_(name, verb, call)                                                             \
	IL_DEF_FN_ void name##_##verb(struct name *il_c, name##_object_ *il_a,                     \
				      name##_object_ *il_b)                                        \
	{ (void)il_c; call; }

#define IL_DEF_KEY_(name, tag, ...)                                                                \
	typedef IL_KEY_TYPE_(IL_KEY_OF_((const name##_object_ *)0, IL_ARG1_(__VA_ARGS__, ~)))      \
		name##_key;                                                                        \
	IL_DEF_FN_ name##_key name##_key_at_(const struct tag *il_n)                               \
	{                                                                                          \
		const name##_object_ *const il_e = name##_at_(il_n);                               \
		return IL_KEY_OF_(il_e, IL_ARG1_(__VA_ARGS__, ~));                                 \
	}                                                                                          \
	IL_DEF_FN_ int name##_order_(name##_key il_a, name##_key il_b)                             \
	{ return IL_ARG2_(__VA_ARGS__, il_key_order_, ~)(il_a, il_b); }                            \
	IL_DEF_FN_ bool name##_less_(const struct tag *il_a, const struct tag *il_b)               \
	{ return name##_order_(name##_key_at_(il_a), name##_key_at_(il_b)) < 0; }

/* name_find_many() finds this many nodes at a time on the stack, and turns them into entries. */
#define IL_DEF_BATCH_ 32U

#define IL_DEF_FIND_MANY_(name, tag)                                                               \
	IL_DEF_FN_ size_t name##_find_many(const struct name *il_c, size_t il_n,                   \
					   const name##_key *il_k, name##_object_ **il_found)      \
	{                                                                                          \
		struct tag *il_f[IL_DEF_BATCH_];                                                   \
		size_t il_total = 0;                                                               \
		for (size_t il_done = 0; il_done < il_n; il_done += IL_DEF_BATCH_) {               \
			const size_t il_some = il_size_min_(il_n - il_done, IL_DEF_BATCH_);        \
			il_total += name##_batch_(il_c, il_some, il_k + il_done, il_f);            \
			for (size_t il_i = 0; il_i < il_some; il_i++)                              \
				il_found[il_done + il_i] = name##_of_(il_f[il_i]);                 \
		}                                                                                  \
		return il_total;                                                                   \
	}

#define IL_DEF_BOUND_(name) &il_c->head->base, name##_array_(il_c)

/* Defines the calls of an index list for one end: the back if @tail, or else the front. */
#define IL_DEF_INDEX_END_(name, add, add_beside, move, splice, tail)                               \
	IL_DEF_FN_ int name##_##add(struct name *il_c, name##_object_ *il_e)                       \
	{ return il_index_list_add_(IL_DEF_BOUND_(name), name##_index(il_c, il_e), tail); }        \
	IL_DEF_FN_ int name##_##add_beside(struct name *il_c, name##_object_ *il_a,                \
					   name##_object_ *il_b)                                   \
	{                                                                                          \
		return il_index_list_insert_(IL_DEF_BOUND_(name), name##_index(il_c, il_a),        \
					     name##_index(il_c, il_b), tail);                      \
	}                                                                                          \
	IL_DEF_FN_ int name##_##move(struct name *il_c, struct name *il_from,                      \
				     name##_object_ *il_e)                                         \
	{                                                                                          \
		return il_c->slots != il_from->slots ? -EINVAL :                                   \
			il_index_list_move_(&il_c->head->base, &il_from->head->base,               \
					    name##_array_(il_c), name##_index(il_c, il_e), tail);  \
	}                                                                                          \
	IL_DEF_FN_ int name##_##splice(struct name *il_c, struct name *il_from)                    \
	{                                                                                          \
		return il_c->slots != il_from->slots ? -EINVAL :                                   \
			il_index_list_splice_(&il_c->head->base, &il_from->head->base,             \
					      name##_array_(il_c), tail);                          \
	}

#define IL_DEF_WALK_(name, step)                                                                   \
	typedef struct { const struct name *container; name##_object_ *at; bool back; }            \
		name##_walk_;                                                                      \
	IL_DEF_FN_ name##_object_ *name##_here_(const name##_walk_ *il_w) { return il_w->at; }     \
	IL_DEF_FN_ void name##_past_(name##_walk_ *il_w, const name##_object_ *il_e)               \
	{ il_w->at = step; }

#define IL_DEF_ONE_WAY_(name)                                                                      \
	IL_DEF_WALK_(name, name##_next(il_w->container, il_e))                                     \
	IL_DEF_FN_ name##_walk_ name##_begin_(const struct name *il_c)                             \
	{ const name##_walk_ il_w = { il_c, name##_first(il_c), false }; return il_w; }

/* For a container with an order. Its safe loop keeps one step ahead. */
#define IL_DEF_BOTH_WAYS_(name)                                                                    \
	IL_DEF_FN_ name##_walk_ name##_begin_(const struct name *il_c)                             \
	{ return name##_start_(il_c, false); }                                                     \
	IL_DEF_FN_ name##_walk_ name##_begin_reverse_(const struct name *il_c)                     \
	{ return name##_start_(il_c, true); }                                                      \
	typedef name##_walk_ name##_safe_;                                                         \
	IL_DEF_FN_ name##_safe_ name##_safe_begin_(struct name *il_c)                              \
	{ return name##_begin_(il_c); }                                                            \
	IL_DEF_FN_ name##_object_ *name##_safe_step_(name##_safe_ *il_w)                           \
	{                                                                                          \
		name##_object_ *const il_e = name##_here_(il_w);                                   \
		if (il_e)                                                                          \
			name##_past_(il_w, il_e);                                                  \
		return il_e;                                                                       \
	}                                                                                          \
	IL_DEF_FN_ void name##_safe_end_(const name##_safe_ *il_w) { (void)il_w; }

/* A loop asks name_here_() for its entry, or NULL at the end, and then calls name_past_(). */
#define IL_DEF_LOOP_(walk, name, pos, begin)                                                       \
	for (name##_walk_ walk = begin; ((pos) = name##_here_(&(walk))) != NULL;                   \
	     name##_past_(&(walk), pos))

#define IL_DEF_SAFE_LOOP_(walk, name, pos, container)                                              \
	for (name##_safe_ walk __attribute__((__cleanup__(name##_safe_end_))) =                    \
		name##_safe_begin_(container); ((pos) = name##_safe_step_(&(walk))) != NULL;)
/* clang-format on */

/*
 * Gets the entry of a node that is not NULL. Telling the compiler that the entry is not NULL either
 * lets it merge the caller's test of the entry with our test of the node.
 */
static IL_INLINE_ void *il_def_entry_(const void *node, size_t offset)
{
	void *const entry = il_container_(node, offset);

	if (!entry)
		__builtin_unreachable();
	return entry;
}

static inline int il_def_htable_init_(struct il_htable *table, struct il_siphash_key *own,
				      const struct il_siphash_key *secret,
				      const struct il_htable_options *options)
{
	const int err = il_htable_init(table, options);

	for (size_t i = 0; !err && i < sizeof(own->bytes); i++)
		own->bytes[i] = secret ? secret->bytes[i] : 0;
	return err;
}

#endif
