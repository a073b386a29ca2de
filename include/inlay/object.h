/* SPDX-License-Identifier: MIT */
/*
 * Calls that need only an object, of any cache or zone: to free it, to ask its size, to move it.
 *
 * Operation     Cost
 * free, size    O(1): a call that looks the address up, with no lock
 * move          O(size); takes the cache's mutex twice, or once if the object stays
 *
 * They may run concurrently with any other call, on different objects. A pointer that is not an
 * object's goes to the bug handler. If a process has several copies of the library, each knows only
 * the objects of its own caches.
 */
#ifndef IL_OBJECT_H_
#define IL_OBJECT_H_

#include <inlay/slab.h>

IL_BEGIN_DECLS_

/**
 * il_free() - Give an object back to the cache or the zone that it came from.
 * @object: The object, or NULL.
 *
 * As il_cache_free() or il_zone_free(), which are faster.
 */
IL_API_ void il_free(void *object);

/**
 * il_usable_size() - Ask how many bytes of an object may be used.
 * @object: A live object, or NULL.
 *
 * Return: The size of its cache, or of its zone's class. Where the end of the object is being
 * watched, exactly the size that was asked for. 0 for NULL, or if the bug handler returned.
 */
IL_API_ size_t il_usable_size(const void *object);

/**
 * il_move() - Move an object out of a slab that is mostly free, so that the slab can empty.
 * @object: A live object that no other thread is using, or NULL.
 * @relink: Called if it moves, once its bytes are at @to and while those at @from can still be
 *          used. It makes every pointer to or into the object point to the new place: usually it
 *          initialises each node of @to, and calls that container's replace function. No lock of
 *          the library is held. NULL if the result is the only pointer.
 * @arg: Passed to @relink.
 *
 * Walk a container of yours, call this on each entry, and then shrink or reap. Objects that move
 * one after the other become neighbours. The fragmented_bytes of the statistics say when a pass is
 * worth making.
 *
 * If the cache has IL_LINKS(), they are already unlinked in @to. One that @relink leaves in use in
 * @from goes to the bug handler, and @from then stays allocated.
 *
 * An object stays if its slab is dense (its pages are four fifths used, counting cached objects),
 * if its cache has a constructor or a destructor (its state may depend on its address), if it has a
 * guard page, or if there is no room for it. Under a checker, or debug checks that take the mutex,
 * no slab counts as dense, so that a forgotten pointer shows; the copy is then an allocation like
 * any other. Leaves errno alone.
 *
 * Outside those checking modes, a move needs no room under a cache's limit. It fills new slabs
 * while there is memory and the budget allows, and then the holes in the fullest slabs.
 *
 * Return: The object's address afterwards.
 */
IL_API_ void *il_move(void *object, void (*relink)(void *from, void *to, void *arg), void *arg);

/*
 * Private to <linux/slab.h>: a realloc() and a free() that take an object of a cache or a zone as
 * well as a malloc() block. @size must not be 0.
 */
IL_API_ void *il_kmalloc_(void *old, size_t size, bool zero);
IL_API_ void il_kfree_(void *object);

IL_END_DECLS_

#endif
