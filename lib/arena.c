// SPDX-License-Identifier: MIT
/*
 * The arena's slow paths: taking blocks from its allocator, rewinding, and giving blocks back.
 *
 * The blocks in use form a stack on top of the caller's buffer, and each records in used_below how
 * many bytes were used below it. So a mark needs only a count of bytes, and even a stale mark
 * cannot point outside the arena.
 *
 * A new block is taken only when no spare one fits, and is as large as all the others together. The
 * largest block is thus half the capacity, and growth stops once that block can hold all that is
 * allocated between two clears.
 *
 * The exception is a "lone" block, which one huge object nearly fills. It says nothing of how many
 * small objects will follow, so arena_next_size() leaves it out when it sizes a block for those.
 */
#include "arena.h"

#include "allocator.h"
#include "bug.h"
#include "checker.h"

#define ARENA_FIRST_BLOCK 4096U
#define ARENA_MAX_BYTES (IL_SIZE_MAX_ / 2)
#define ARENA_MARGIN 16U
#define ARENA_HUGE 65536U
/* An object is "dwarfed" if the lone blocks together are more than this many times its size. */
#define ARENA_DWARFED 8U

struct il_arena_block_ {
	struct il_arena_block_ *next;
	size_t size; /* with this header */
	size_t used_below;
	size_t lone; /* total size of the lone blocks among this one and those below it */
} IL_ALIGNED_(IL_ARENA_ALIGN_);

/* The memory that next_ is in: the newest block's, or else the buffer. */
struct arena_span {
	char *start;
	size_t size;
	size_t used_below;
};

static struct arena_span arena_block_span(struct il_arena_block_ *block)
{
	return (struct arena_span){ (char *)(block + 1), block->size - sizeof(*block),
				    block->used_below };
}

static struct arena_span arena_top(const struct il_arena *arena)
{
	if (arena->blocks_)
		return arena_block_span(arena->blocks_);
	return (struct arena_span){ arena->buffer_, arena->buffer_size_, 0 };
}

static size_t arena_offset(const struct il_arena *arena)
{
	return (uintptr_t)arena->next_ - (uintptr_t)arena_top(arena).start;
}

static void arena_seek(struct il_arena *arena, size_t offset)
{
	const struct arena_span top = arena_top(arena);

	if (!top.start) {
		arena->next_ = NULL;
		arena->limit_ = NULL;
		return;
	}
	arena->next_ = top.start + offset;
	arena->limit_ = il_checker_watches_bytes() ? arena->next_ : top.start + top.size;
}

static void *arena_refuse(void *arg, size_t size, size_t align)
{
	(void)arg;
	(void)size;
	(void)align;
	return NULL;
}

static const struct il_allocator arena_no_source = { .alloc = arena_refuse };

static void arena_setup(struct il_arena *arena, const struct il_allocator *source, void *buffer,
			size_t size)
{
	*arena = (struct il_arena){
		.buffer_ = buffer,
		.buffer_size_ = size,
		.capacity_ = size,
		.source_ = source,
	};
	il_checker_mark(arena, sizeof(*arena), IL_MARK_WRITTEN);
	il_checker_mark(buffer, size, IL_MARK_NO_ACCESS);
	arena_seek(arena, 0);
}

int il_arena_init(struct il_arena *arena, const struct il_arena_options *options)
{
	static const struct il_arena_options defaults;

	if (!options)
		options = &defaults;
	for (size_t i = 0; i < sizeof(options->reserved_) / sizeof(options->reserved_[0]); i++)
		if (options->reserved_[i])
			return -EINVAL;
	if (options->block_size > ARENA_MAX_BYTES || options->buffer_size > ARENA_MAX_BYTES ||
	    (options->buffer_size && !options->buffer) ||
	    (options->allocator && !options->allocator->alloc))
		return -EINVAL;

	arena_setup(arena, options->allocator, options->buffer, options->buffer_size);
	arena->block_size_ = options->block_size;
	return 0;
}

void il_arena_init_fixed(struct il_arena *arena, void *buffer, size_t size)
{
	arena_setup(arena, &arena_no_source, buffer, buffer ? size : 0);
}

int il_arena_init_sub(struct il_arena *arena, struct il_arena *parent, size_t size)
{
	void *const piece = il_arena_alloc(parent, size, 0);

	if (!piece)
		return -ENOMEM;
	il_arena_init_fixed(arena, piece, size);
	return 0;
}

/* The offset in @span, from @offset on, for an object. IL_SIZE_MAX_ if it does not fit. */
static size_t arena_place(struct arena_span span, size_t offset, size_t size, size_t align)
{
	const size_t padding = -((uintptr_t)span.start + offset) & (align - 1);

	if (offset > span.size || padding > span.size - offset ||
	    size > span.size - offset - padding)
		return IL_SIZE_MAX_;
	return offset + padding;
}

static struct il_arena_block_ *arena_take_spare(struct il_arena *arena, size_t margin, size_t size,
						size_t align)
{
	for (struct il_arena_block_ **link = &arena->spares_; *link; link = &(*link)->next) {
		struct il_arena_block_ *const block = *link;

		if (arena_place(arena_block_span(block), margin, size, align) != IL_SIZE_MAX_) {
			*link = block->next;
			return block;
		}
	}
	return NULL;
}

static size_t arena_lone_bytes(const struct il_arena *arena)
{
	return arena->blocks_ ? arena->blocks_->lone : 0;
}

static bool arena_dwarfs(const struct il_arena *arena, size_t size)
{
	return size < arena_lone_bytes(arena) / ARENA_DWARFED;
}

/* The size of the next block, given that it must have at least @least bytes. */
static size_t arena_next_size(const struct il_arena *arena, size_t least)
{
	const size_t first = arena->block_size_ ? arena->block_size_ : ARENA_FIRST_BLOCK;
	const size_t fill = il_arena_used(arena) + least;
	size_t bytes = arena->capacity_;

	if (arena_dwarfs(arena, least))
		bytes -= arena_lone_bytes(arena);
	/* With lone blocks, the capacity can far exceed what is in use. Do not double that. */
	if (bytes / 2 > fill)
		bytes = 2 * fill;
	return il_size_max_(least, il_size_max_(first, bytes));
}

/*
 * Makes @block the newest, for an object of @size bytes. A dwarfed object never makes its block
 * lone: if it did, a run of such objects would get one block each, and blocks would not grow.
 */
static void arena_push(struct il_arena *arena, struct il_arena_block_ *block, size_t size)
{
	const bool lone = size >= ARENA_HUGE && size > block->size - block->size / 4 &&
			  !arena_dwarfs(arena, size);

	block->lone = arena_lone_bytes(arena) + (lone ? block->size : 0);
	block->used_below = il_arena_used(arena);
	block->next = arena->blocks_;
	arena->blocks_ = block;
}

static struct il_arena_block_ *arena_new_block(struct il_arena *arena, size_t margin, size_t size,
					       size_t align)
{
	struct il_arena_block_ *block;
	const size_t overhead =
		sizeof(*block) + margin + (align > IL_ARENA_ALIGN_ ? align - IL_ARENA_ALIGN_ : 0);

	if (arena->source_ == &arena_no_source || overhead > ARENA_MAX_BYTES ||
	    size > ARENA_MAX_BYTES - overhead)
		return NULL;

	const size_t least = overhead + size;
	size_t bytes = arena_next_size(arena, least);

	/* An allocator that is running out may still have enough for this object. */
	while (!(block = il_allocator_alloc(arena->source_, bytes, IL_ARENA_ALIGN_))) {
		if (bytes == least)
			return NULL;
		bytes = il_size_max_(least, bytes / 2);
	}
	*block = (struct il_arena_block_){ .size = bytes };
	arena->capacity_ += bytes;
	il_checker_mark(block + 1, bytes - sizeof(*block), IL_MARK_NO_ACCESS);
	return block;
}

void *il_arena_alloc_slow_(struct il_arena *arena, size_t size, size_t align)
{
	if (align & (align - 1))
		return NULL;
	size = il_size_max_(size, 1);

	/*
	 * Under a memory checker, a margin before each object catches overruns. The caller's buffer
	 * gets none, so that what fits in it without a checker also fits with one.
	 */
	const size_t margin = il_checker_watches_bytes() ? ARENA_MARGIN : 0;
	const size_t block_align = margin ? il_size_max_(align, IL_CHECKER_GRAIN) : align;
	const size_t from = arena_offset(arena);
	size_t offset = arena->blocks_ ?
				arena_place(arena_top(arena), from + margin, size, block_align) :
				arena_place(arena_top(arena), from, size, align);

	if (offset == IL_SIZE_MAX_) {
		struct il_arena_block_ *block = arena_take_spare(arena, margin, size, block_align);

		if (!block)
			block = arena_new_block(arena, margin, size, block_align);
		if (!block)
			return NULL;
		arena_push(arena, block, size);
		offset = arena_place(arena_top(arena), margin, size, block_align);
	}

	char *const object = arena_top(arena).start + offset;

	arena_seek(arena, offset + size);
	il_checker_mark(object, size, IL_MARK_UNDEFINED);
	return object;
}

size_t il_arena_used(const struct il_arena *arena)
{
	return arena_top(arena).used_below + arena_offset(arena);
}

size_t il_arena_end_of(const struct il_arena *arena, const void *object, size_t size)
{
	size_t used = il_arena_used(arena);

	for (struct il_arena_block_ *block = arena->blocks_;; block = block->next) {
		const struct arena_span span =
			block ? arena_block_span(block) :
				(struct arena_span){ arena->buffer_, arena->buffer_size_, 0 };
		const size_t offset = (uintptr_t)object - (uintptr_t)span.start;
		const size_t filled = used - span.used_below;

		if (offset < filled)
			return size <= filled - offset ? span.used_below + offset + size : 0;
		if (!block)
			return 0;
		used = span.used_below;
	}
}

/*
 * Frees all but the first @keep bytes. Emptied blocks go to spares_ newest first, so the arena will
 * take them again in the order in which it first used them.
 */
static void arena_truncate(struct il_arena *arena, size_t keep)
{
	size_t used = il_arena_used(arena);

	if (keep < arena->freed_end_) {
		arena->freed_ = NULL;
		arena->freed_end_ = 0;
	}
	while (arena->blocks_ && arena->blocks_->used_below >= keep) {
		struct il_arena_block_ *const block = arena->blocks_;

		il_checker_mark(block + 1, used - block->used_below, IL_MARK_NO_ACCESS);
		used = block->used_below;
		arena->blocks_ = block->next;
		block->next = arena->spares_;
		arena->spares_ = block;
	}
	arena_seek(arena, keep - arena_top(arena).used_below);
	il_checker_mark(arena->next_, used - keep, IL_MARK_NO_ACCESS);
}

struct il_arena_mark il_arena_get_mark(const struct il_arena *arena)
{
	return (struct il_arena_mark){ arena, arena->epoch_, il_arena_used(arena) };
}

IL_ENTRY void il_arena_rewind(struct il_arena *arena, struct il_arena_mark mark)
{
	if (IL_CALLER_BUG_ON(mark.arena_ != arena, "mark of another arena", arena) ||
	    IL_CALLER_BUG_ON(mark.epoch_ != arena->epoch_ || mark.used_ > il_arena_used(arena),
			     "stale mark", arena))
		return;
	arena_truncate(arena, mark.used_);
}

void il_arena_clear(struct il_arena *arena)
{
	arena_truncate(arena, 0);
	arena->epoch_++;
}

static size_t arena_free_spares(struct il_arena *arena, bool purge)
{
	const size_t before = arena->capacity_;

	while (arena->spares_) {
		struct il_arena_block_ *const block = arena->spares_;
		const size_t size = block->size;

		arena->spares_ = block->next;
		arena->capacity_ -= size;
		il_checker_mark(block, size, IL_MARK_UNDEFINED);
		if (purge)
			il_allocator_purge(arena->source_, block, size);
		il_allocator_free(arena->source_, block, size);
	}
	return before - arena->capacity_;
}

size_t il_arena_shrink(struct il_arena *arena)
{
	return arena_free_spares(arena, true);
}

void il_arena_destroy(struct il_arena *arena)
{
	il_arena_clear(arena);
	arena_free_spares(arena, false);
	il_checker_mark(arena->buffer_, arena->buffer_size_, IL_MARK_DEFINED);
	arena->buffer_ = NULL;
	arena->buffer_size_ = 0;
	arena->capacity_ = 0;
	arena_seek(arena, 0);
}
