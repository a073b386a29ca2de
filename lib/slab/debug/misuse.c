// SPDX-License-Identifier: MIT
/* Working out what kind of bug a bad pointer shows, and writing the detail for the bug handler. */
#include "misuse.h"

#include "../../bug.h"
#include "../../checker.h"
#include "../report/text.h"
#include "guest.h"
#include "record.h"
#include "shadow.h"
#include "stack.h"

#include <stdlib.h>
#include <string.h>

/* Everything that goes into one report. The members after object are optional. */
struct misuse {
	const struct il_cache *cache;
	const char *what;
	const char *where;
	const void *object;
	const struct il_slab *slab; /* the object's slab, to print its place and history */
	const struct il_damage *damage;
	size_t wrong_size; /* the size that the object was freed with, or 0 */
	size_t right_size;
	bool list_links; /* name the links that are in use */
};

static void misuse_raise(const char *what, const char *where, const void *object,
			 const char *detail)
{
	il_bug_report_from(il_caller ? il_caller : __builtin_return_address(0), what, where, object,
			   detail);
}

static void misuse_print_cache(const char *role, const struct il_cache *cache, FILE *out)
{
	fprintf(out, "  %s ", role);
	il_text_quoted(cache->name, strlen(cache->name), out);
	fprintf(out, ", objects of %zu bytes\n", cache->size);
}

static void misuse_print_history(const struct il_stack *allocated, const struct il_stack *freed,
				 FILE *out)
{
	fputs("  allocated at:\n", out);
	il_stack_print(allocated, out);
	if (freed) {
		fputs("  freed at:\n", out);
		il_stack_print(freed, out);
	}
}

static void misuse_print_links(const struct misuse *misuse, FILE *out)
{
	il_links_for_each(link, misuse->cache->links) {
		if (!il_link_in_use(link, misuse->object))
			continue;
		fputs("  member ", out);
		il_text_quoted(link->name, strlen(link->name), out);
		fputs(il_link_is_node(link) ? " is still linked\n" : " is not empty\n", out);
	}
}

static void misuse_print_place(const struct misuse *misuse, FILE *out)
{
	const struct il_slab *const slab = misuse->slab;
	const struct il_cache *const owner = slab->cache;
	const size_t offset = (uintptr_t)misuse->object - (uintptr_t)slab->span.base;
	const size_t index = offset / owner->stride;
	const size_t start = index * owner->stride + owner->margin;

	if (owner != misuse->cache)
		misuse_print_cache("belongs to cache", owner, out);
	if (index >= owner->slab_cells)
		return;
	if (offset != start)
		fprintf(out, "  points to offset %td of object %p\n", (ptrdiff_t)(offset - start),
			(void *)(slab->span.base + start));
	if (owner->checks & IL_CACHE_TRACK) {
		const struct il_record *const record = il_slab_record(slab, index);

		misuse_print_history(__atomic_load_n(&record->allocated, __ATOMIC_ACQUIRE),
				     __atomic_load_n(&record->freed, __ATOMIC_ACQUIRE), out);
	} else if (slab->guest && (slab->guest->freed || il_read(slab->guest->group.marks))) {
		misuse_print_history(slab->guest->allocated, slab->guest->freed, out);
	}
}

static void misuse_report(const struct misuse *misuse)
{
	const struct il_damage *const damage = misuse->damage;
	char *detail = NULL;
	size_t length;
	FILE *const out = open_memstream(&detail, &length);

	/* Without memory, a bare report is better than none. */
	if (out) {
		misuse_print_cache("cache", misuse->cache, out);
		if (damage)
			fprintf(out,
				"  damage at offset %td: 0x%02x for 0x%02x; bytes changed: %zu\n",
				damage->offset, damage->found, damage->expected, damage->bytes);
		if (misuse->wrong_size)
			fprintf(out, "  freed as %zu bytes, but has %zu\n", misuse->wrong_size,
				misuse->right_size);
		if (misuse->list_links)
			misuse_print_links(misuse, out);
		if (misuse->slab)
			misuse_print_place(misuse, out);
		fclose(out);
	}
	misuse_raise(misuse->what, misuse->where, misuse->object, detail ? detail : "");
	free(detail);
}

void il_misuse(const struct il_cache *cache, const char *what, const char *where,
	       const void *object)
{
	misuse_report(
		&(struct misuse){ .cache = cache, .what = what, .where = where, .object = object });
}

void il_misuse_damage(const struct il_cache *cache, const char *what, const void *object,
		      const struct il_damage *damage)
{
	misuse_report(&(struct misuse){ .cache = cache,
					.what = what,
					.where = damage->where,
					.object = object,
					.slab = il_map_find(object),
					.damage = damage });
}

static const struct il_slab *misuse_find_slab(const void *object)
{
	const struct il_slab *const slab = il_map_find(object);

	return slab && (uintptr_t)object - (uintptr_t)slab->span.base < slab->span.bytes ? slab :
											   NULL;
}

void il_misuse_object(const void *object, const char *where)
{
	const struct il_slab *const slab = misuse_find_slab(object);
	const bool is_free = strstr(where, "free");
	const char *const freed = is_free ? "double free" : "use after free";

	if (slab) {
		const struct il_cache *const cache = slab->cache;
		const size_t index = il_slab_index(slab, il_object_cell(cache, object));

		misuse_report(&(struct misuse){
			.cache = cache,
			.what = index < cache->slab_cells ? freed : "interior pointer",
			.where = where,
			.object = object,
			.slab = slab });
	} else if (il_shadow_was_erased(object) && (il_checker() == IL_CHECKER_LSAN ||
						    !il_checker_block_size(il_unconst_(object)))) {
		/* Let the checker report first, since only it has the object's stacks. */
		if (is_free)
			il_checker_complain_of_free(il_unconst_(object));
		misuse_raise(freed, where, object, "");
	} else {
		misuse_raise("foreign pointer", where, object, "");
	}
}

void il_misuse_free(const struct il_cache *cache, const void *object)
{
	const struct il_slab *const slab = misuse_find_slab(object);
	const char *what = "double free";

	if (!slab) {
		what = "free of a foreign pointer";
	} else if (slab->cache != cache) {
		what = "free to the wrong cache";
	} else if (il_slab_index(slab, il_object_cell(cache, object)) >= cache->slab_cells) {
		what = "free of an interior pointer";
	}
	misuse_report(&(struct misuse){ .cache = cache,
					.what = what,
					.where = "il_cache_free",
					.object = object,
					.slab = slab });
}

void il_misuse_cell(const struct il_cache *cache, const void *cell)
{
	il_misuse_free(cache, (const char *)cell + cache->margin);
}

void il_misuse_size(const struct il_cache *cache, const void *object, size_t wrong, size_t right)
{
	misuse_report(&(struct misuse){ .cache = cache,
					.what = "free with the wrong size",
					.where = "il_zone_free",
					.object = object,
					.slab = misuse_find_slab(object),
					.wrong_size = wrong,
					.right_size = right });
}

bool il_misuse_if_linked(const struct il_cache *cache, const char *what, const char *where,
			 const void *object)
{
	if (!cache->links || !il_links_find_used(cache->links, object))
		return false;
	misuse_report(&(struct misuse){ .cache = cache,
					.what = what,
					.where = where,
					.object = object,
					.slab = misuse_find_slab(object),
					.list_links = true });
	return true;
}
