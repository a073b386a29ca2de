// SPDX-License-Identifier: MIT
/*
 * Blocks of bookkeeping are cut from sheets. A sheet is a small mapping, aligned to its size, that
 * starts with a header and holds blocks of one size class. An empty sheet may change its class. A
 * large block has a sheet of its own, which is on no list and is unmapped with it.
 *
 * Under a checker every block comes from calloc(), so that the checker watches it.
 */
#include "meta.h"

#include "../../checker.h"
#include "pages.h"

#include <stdlib.h>
#include <string.h>

/* Every class is a multiple of this, so on most machines no two blocks share a cache line. */
#define META_GRAIN 64U

/*
 * Nine classes a grain apart, and then four for each doubling up to IL_META_MAX_SHARED. Those have
 * extra grains, since many blocks are just over a power of two: a magazine's array by one word, and
 * the description of a slab with many cells by the fields before its bitmap.
 */
#define META_CLASSES 29U
#define META_LARGE META_CLASSES

#define META_WORTH_A_TRIM ((size_t)256 << 10)
#define META_FIRST_BLOCK 256U
#define META_WORDS (IL_UNIT / META_GRAIN / 64)

struct meta_sheet {
	struct il_hlist_node link;     /* in meta_sheets */
	struct il_list_node room_link; /* in meta_index.partial or .empty; unlinked if it is full */
	struct il_list_node trim_link; /* in meta_index.untrimmed */
	struct il_mapping mapping;
	unsigned size_class;
	unsigned nr_used;
	uint64_t used[META_WORDS]; /* a bit for each block */
};

_Static_assert(sizeof(struct meta_sheet) <= META_FIRST_BLOCK, "the header must end before a block");

static struct il_lock meta_lock = IL_LOCK_INIT;

/* A chain of all sheets. */
static struct il_hlist meta_sheets;

/* The child of a fork() rebuilds these from meta_sheets. */
static struct {
	struct il_list partial[META_CLASSES];
	struct il_list empty;
	size_t nr_sheets;
	struct il_list untrimmed; /* the sheets that have had a block back since the last trim */
	size_t freed;		  /* the bytes of those blocks */
} meta_index;

static size_t meta_class_bytes(unsigned size_class)
{
	if (size_class < 9)
		return (size_t)(size_class + 1) * META_GRAIN;

	const unsigned step = size_class - 9;
	const size_t grains = (size_t)(step % 4 + 5) << (step / 4 + 1);

	return (grains + (grains < 16 ? 1 : 3)) * META_GRAIN;
}

static unsigned meta_class_of(size_t bytes)
{
	unsigned size_class = 0;

	while (meta_class_bytes(size_class) < bytes)
		size_class++;
	return size_class;
}

/* Sheets are whole units, so that they abut and the system keeps them as one mapping. */
static struct meta_sheet *meta_map(size_t bytes)
{
	const size_t unit = il_size_max_(IL_UNIT, il_page_size());
	struct il_mapping mapping;
	struct meta_sheet *const sheet =
		il_mapping_create(&mapping, (bytes + unit - 1) & -unit, unit);

	if (sheet)
		sheet->mapping = mapping;
	return sheet;
}

static size_t meta_capacity(const struct meta_sheet *sheet)
{
	return (IL_UNIT - META_FIRST_BLOCK) / meta_class_bytes(sheet->size_class);
}

/* Puts @sheet on the list that suits its nr_used. */
static void meta_file(struct meta_sheet *sheet)
{
	il_assert_locked(&meta_lock);
	il_list_del(&sheet->room_link);
	il_park("meta-file");
	if (!sheet->nr_used)
		il_list_add(&sheet->room_link, &meta_index.empty);
	else if (sheet->nr_used < meta_capacity(sheet))
		il_list_add(&sheet->room_link, &meta_index.partial[sheet->size_class]);
}

/* A sheet with room for a block of @size_class, or NULL. Drops the lock to map one. */
static struct meta_sheet *meta_find_sheet(unsigned size_class)
{
	struct meta_sheet *sheet =
		il_list_first_entry(&meta_index.partial[size_class], struct meta_sheet, room_link);

	if (!sheet)
		sheet = il_list_first_entry(&meta_index.empty, struct meta_sheet, room_link);
	if (!sheet) {
		il_unlock(&meta_lock);
		sheet = meta_map(IL_UNIT);
		il_lock(&meta_lock);
		if (!sheet)
			return NULL;
		il_chain_add(&sheet->link, &meta_sheets);
		meta_index.nr_sheets++;
	}
	if (!sheet->nr_used)
		sheet->size_class = size_class;
	il_fork_order();
	return sheet;
}

/* Takes the lowest free block of a sheet that has one. */
static void *meta_take(struct meta_sheet *sheet)
{
	size_t word = 0;

	while (sheet->used[word] == UINT64_MAX)
		word++;

	const size_t index = word * 64 + (size_t)__builtin_ctzll(~sheet->used[word]);

	sheet->used[word] |= (uint64_t)1 << index % 64;
	sheet->nr_used++;
	meta_file(sheet);
	return (char *)sheet + META_FIRST_BLOCK + index * meta_class_bytes(sheet->size_class);
}

static void *meta_alloc_large(size_t bytes)
{
	struct meta_sheet *const sheet = meta_map(META_FIRST_BLOCK + bytes);

	if (!sheet)
		return NULL;
	sheet->size_class = META_LARGE;
	return (char *)sheet + META_FIRST_BLOCK;
}

void *il_meta_alloc(size_t bytes)
{
	if (il_checker() != IL_CHECKER_NONE)
		return calloc(1, bytes);
	if (bytes > IL_META_MAX_SHARED)
		return meta_alloc_large(bytes);

	const unsigned size_class = meta_class_of(bytes);

	il_lock(&meta_lock);

	struct meta_sheet *const sheet = meta_find_sheet(size_class);
	void *const block = sheet ? meta_take(sheet) : NULL;

	il_unlock(&meta_lock);
	return block ? memset(block, 0, bytes) : NULL;
}

static void meta_free_large(const struct meta_sheet *sheet)
{
	const struct il_mapping mapping = sheet->mapping;

	if (!il_mapping_destroy(&mapping))
		il_mapping_release(mapping.start, mapping.bytes);
}

static void meta_give(struct meta_sheet *sheet, size_t offset)
{
	const size_t index = (offset - META_FIRST_BLOCK) / meta_class_bytes(sheet->size_class);

	il_lock(&meta_lock);
	sheet->used[index / 64] &= ~((uint64_t)1 << index % 64);
	sheet->nr_used--;
	meta_index.freed += meta_class_bytes(sheet->size_class);
	meta_file(sheet);
	il_list_move_tail(&sheet->trim_link, &meta_index.untrimmed);
	il_unlock(&meta_lock);
}

void il_meta_free(void *block)
{
	if (!block || il_checker() != IL_CHECKER_NONE) {
		free(block);
		return;
	}

	const size_t offset = (uintptr_t)block % IL_UNIT;
	struct meta_sheet *const sheet = (void *)((char *)block - offset);

	if (sheet->size_class == META_LARGE)
		meta_free_large(sheet);
	else
		meta_give(sheet, offset);
}

/* Releases the whole pages between two offsets in @sheet. False if the system refuses. */
static bool meta_release(struct meta_sheet *sheet, size_t from, size_t to, size_t page)
{
	from = (from + page - 1) & -page;
	to &= -page;
	return from >= to || il_mapping_release((char *)sheet + from, to - from);
}

/* It keeps the lock during madvise(), or a block could be handed out and then zeroed. */
static bool meta_release_gaps(struct meta_sheet *sheet)
{
	const size_t bytes = meta_class_bytes(sheet->size_class);
	const size_t page = il_page_size();
	size_t gap = META_FIRST_BLOCK;

	for (size_t word = 0; word < META_WORDS; word++) {
		for (uint64_t used = sheet->used[word]; used; used &= used - 1) {
			const size_t index = word * 64 + (size_t)__builtin_ctzll(used);

			if (!meta_release(sheet, gap, META_FIRST_BLOCK + index * bytes, page))
				return false;
			gap = META_FIRST_BLOCK + (index + 1) * bytes;
		}
	}
	return meta_release(sheet, gap, IL_UNIT, page);
}

/* Unmaps an empty sheet. If the system refuses, releases its pages instead and returns false. */
static bool meta_unmap(struct meta_sheet *sheet)
{
	const struct il_mapping mapping = sheet->mapping;

	il_list_del(&sheet->room_link);
	il_chain_del(&sheet->link);
	if (il_mapping_destroy(&mapping)) {
		meta_index.nr_sheets--;
		return true;
	}
	il_chain_add(&sheet->link, &meta_sheets);
	meta_file(sheet);
	meta_release_gaps(sheet);
	return false;
}

/* Trims the oldest untrimmed sheet. If the system refuses, keeps it listed and returns false. */
static bool meta_trim_first(void)
{
	struct meta_sheet *const sheet =
		il_list_pop_entry(&meta_index.untrimmed, struct meta_sheet, trim_link);

	if (sheet->nr_used ? meta_release_gaps(sheet) : meta_unmap(sheet))
		return true;
	il_list_add_tail(&sheet->trim_link, &meta_index.untrimmed);
	return false;
}

/* Visits no more sheets than there are, since other threads keep adding to the list. */
static void meta_trim(size_t least_freed)
{
	struct il_list *const list = &meta_index.untrimmed;

	il_lock(&meta_lock);
	if (meta_index.freed >= least_freed) {
		meta_index.freed = 0;
		for (size_t n = meta_index.nr_sheets; n && !il_list_empty(list); n--) {
			if (!meta_trim_first())
				break;
			il_unlock(&meta_lock);
			il_lock(&meta_lock);
		}
	}
	il_unlock(&meta_lock);
}

void il_meta_trim(void)
{
	meta_trim(0);
}

void il_meta_trim_if_worthwhile(void)
{
	meta_trim(META_WORTH_A_TRIM);
}

void il_meta_mend(void)
{
	struct meta_sheet *sheet;

	if (il_lock_recover(&meta_lock)) {
		il_chain_mend(&meta_sheets);
		memset(&meta_index, 0, sizeof(meta_index));
		il_hlist_for_each_entry(sheet, &meta_sheets, link) {
			meta_index.nr_sheets++;
			sheet->nr_used = 0;
			for (size_t word = 0; word < META_WORDS; word++)
				sheet->nr_used += (unsigned)__builtin_popcountll(sheet->used[word]);
			il_list_node_init(&sheet->room_link);
			il_list_node_init(&sheet->trim_link);
			il_list_add(&sheet->trim_link, &meta_index.untrimmed);
			meta_file(sheet);
		}
	}
	il_unlock(&meta_lock);
}
