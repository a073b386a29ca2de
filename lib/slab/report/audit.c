// SPDX-License-Identifier: MIT
/*
 * il_cache_audit(): finding the live objects that have no node linked.
 *
 * A cell that has left the slabs may be a live object, or may be cached. The audit lists all such
 * cells that have no node linked, lists the ones that are not live, and reports the difference.
 */
#include "../../cancel.h"
#include "../../checker.h"
#include "../core/magazine.h"
#include "../debug/guest.h"
#include "../debug/modes.h"
#include "../debug/shadow.h"

#include <inlay/inspect.h>

#include <stdlib.h>

/* A destructor may want a lock that the caller holds, so the wait for one has to end. */
#define AUDIT_WAIT_MILLISECONDS 1000

struct audit_list {
	void **cells;
	size_t count;
};

/*
 * The suspects are the cells that have left the slabs and have no node linked. The alibis are the
 * cells that have left the slabs but are not live: cached cells, and the stand-ins of guests.
 */
struct audit {
	struct il_cache *cache;
	size_t capacity; /* of each list */
	struct audit_list suspects;
	struct audit_list alibis;
};

static void audit_add(const struct audit *audit, struct audit_list *list, void *cell)
{
	if (list->count < audit->capacity)
		list->cells[list->count++] = cell;
}

/*
 * Adds @object to the suspects if none of its nodes is linked. A mode that knows which objects are
 * live is asked first, because a checker would report a read of any other.
 */
static void audit_consider(void *object, void *arg)
{
	struct audit *const audit = arg;
	const struct il_cache *const cache = audit->cache;

	if (cache->ops->size_of && !cache->ops->size_of(cache, object))
		return;
	il_links_for_each(link, cache->links) {
		if (il_link_is_node(link) && il_link_in_use(link, object))
			return;
	}
	audit_add(audit, &audit->suspects, object);
}

static void audit_slabs(struct audit *audit)
{
	const struct il_cache *const cache = audit->cache;
	const struct il_slab *slab;

	il_hlist_for_each_entry(slab, &cache->slabs.all, link) {
		for (size_t i = 0; i < cache->slab_cells; i++) {
			if (!il_bit_test(slab->bitmap, i))
				audit_consider(slab->span.base + i * cache->stride + cache->margin,
					       audit);
		}
	}
}

/*
 * A guest whose slab->cells is not 0 cannot be closed while cache->lock is held. guest->cache is
 * read twice, since another cache may take the room before guest->state is read.
 */
static void audit_guests(struct audit *audit)
{
	const struct il_guest *const table = il_guests();

	for (size_t i = 0; table && i < IL_GUEST_ROOMS; i++) {
		const struct il_guest *const guest = &table[i];

		if (il_read(guest->cache) != audit->cache ||
		    __atomic_load_n(&guest->state, __ATOMIC_ACQUIRE) != IL_GUEST_OPEN ||
		    il_read(guest->cache) != audit->cache || !il_read(guest->slab->cells))
			continue;
		audit_add(audit, &audit->alibis, guest->stand_in);
		audit_consider(guest->slab->span.base, audit);
	}
}

static void audit_cached(struct audit *audit)
{
	const struct il_cache *const cache = audit->cache;
	const struct il_magazine *magazine;

	for (size_t i = 0; i < cache->depot.count; i++)
		audit_add(audit, &audit->alibis, cache->depot.cells[i]);
	il_hlist_for_each_entry(magazine, &cache->magazines, cache_link) {
		for (size_t i = il_magazine_count(magazine); i--;)
			audit_add(audit, &audit->alibis, magazine->cells[magazine->first + i]);
	}
}

/*
 * Is another thread taking cells down to the slabs? Such a cell is in no magazine, depot or bitmap,
 * and would be mistaken for a live object.
 */
static bool audit_is_spilling(const struct il_cache *cache)
{
	return !cache->ops->size_of && (ptrdiff_t)il_slabs_out(cache) > cache->held;
}

static bool audit_await_spills(struct il_cache *cache)
{
	const int cancel_state = il_cancel_disable();

	for (int i = 0; i < AUDIT_WAIT_MILLISECONDS && audit_is_spilling(cache); i++) {
		il_unlock(&cache->lock);
		il_park("audit-waits");
		nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
		il_lock(&cache->lock);
	}
	il_cancel_restore(cancel_state);
	return !audit_is_spilling(cache);
}

/*
 * Fills both lists, and returns 0, -ENOMEM or -EBUSY. Their capacity is chosen before the lock is
 * dropped for calloc(). It stays enough, since the program must not allocate during an audit.
 */
static int audit_gather(struct audit *audit)
{
	struct il_cache *const cache = audit->cache;

	il_lock(&cache->lock);
	audit->capacity =
		il_size_max_(il_slabs_out(cache), cache->held > 0 ? (size_t)cache->held : 0) +
		(il_guests() ? IL_GUEST_ROOMS : 1);
	il_unlock(&cache->lock);
	audit->suspects.cells = calloc(audit->capacity, 2 * sizeof(void *));
	if (!audit->suspects.cells)
		return -ENOMEM;
	audit->alibis.cells = audit->suspects.cells + audit->capacity;
	if (cache->ops == &il_passthrough_ops) {
		il_shadow_for_each(cache, audit_consider, audit);
		return 0;
	}
	il_lock(&cache->lock);

	const bool at_rest = audit_await_spills(cache);

	if (at_rest) {
		audit_slabs(audit);
		audit_guests(audit);
		audit_cached(audit);
	}
	il_unlock(&cache->lock);
	return at_rest ? 0 : -EBUSY;
}

static int audit_compare(const void *left, const void *right)
{
	const uintptr_t a = (uintptr_t) * (void *const *)left,
			b = (uintptr_t) * (void *const *)right;

	return (a > b) - (a < b);
}

ptrdiff_t il_cache_audit(struct il_cache *cache, void (*visit)(void *object, void *arg), void *arg)
{
	struct audit audit = { .cache = cache };
	ptrdiff_t found = 0;

	if (!il_links_have_node(cache->links))
		return -EINVAL;

	const int err = audit_gather(&audit);

	if (err) {
		free(audit.suspects.cells);
		return err;
	}
	qsort(audit.alibis.cells, audit.alibis.count, sizeof(void *), audit_compare);
	for (size_t i = 0; i < audit.suspects.count; i++) {
		void *const object = audit.suspects.cells[i];

		if (bsearch(&audit.suspects.cells[i], audit.alibis.cells, audit.alibis.count,
			    sizeof(void *), audit_compare))
			continue;
		found++;
		il_checker_before_callback();
		if (visit)
			visit(object, arg);
	}
	free(audit.suspects.cells);
	return found;
}
