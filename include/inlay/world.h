/* SPDX-License-Identifier: MIT */
/*
 * An unbounded map whose records are stored in the chunks where they stand. Link with inlay-world.
 *
 * There is no table of all records. A region leases a box of chunks, unpacks their records and
 * turns ids into pointers; its end packs the survivors back where they now stand.
 *
 * Operation                     Cost
 * begin, end                    O(chunks of the box + records in it), whatever the world's size
 * find, create, delete, step    O(1), amortised
 * locate by id                  O(records in the one chunk)
 * commit                        O(bytes of the chunks that changed)
 * create a world                O(chunks in its store), to check that they are of one save
 * verify, backup                O(bytes of the world)
 *
 * Any thread may call on a world at any time, except to destroy it. A region belongs to one thread
 * at a time. Regions run in parallel if their boxes are disjoint, or if both only read.
 *
 * A failure is NULL and errno, or a negative errno, and il_world_error() puts it in words. It loses
 * nothing. Beside those named at each call there are ENOMEM, the store's own errors, and:
 *
 * EBADMSG      the store is damaged or truncated, or mixes two saves
 * EMEDIUMTYPE  the store holds something other than a world
 * ENOTSUP      the store, or a record in it, is of a version or type that this program cannot read
 */
#ifndef IL_WORLD_H_
#define IL_WORLD_H_

#include <inlay/allocator.h>
#include <inlay/container_of.h>

IL_BEGIN_DECLS_

/**
 * struct il_world - A map and all of its records. It is opaque.
 */
struct il_world;

/**
 * struct il_region - A lease on a box of chunks, with their records unpacked. It is opaque.
 */
struct il_region;

/**
 * DOC: Limits
 *
 * IL_WORLD_MAX_RECORD is the most bytes in a record, packed or not. IL_WORLD_MAX_TYPES is the most
 * types in a world. A box has at most IL_WORLD_MAX_SIDE chunks on a side, so that a float still
 * resolves 1/8192 of a chunk, and IL_WORLD_MAX_BOX in all.
 */
#define IL_WORLD_MAX_RECORD 65000U
#define IL_WORLD_MAX_TYPES 32768U
#define IL_WORLD_MAX_SIDE 1024U
#define IL_WORLD_MAX_BOX 262144U

/**
 * typedef il_world_id - A record's identity. All-zero is no record.
 * @value: Starts at 1, and is never reused, even after a crash.
 */
typedef struct {
	uint64_t value;
} il_world_id;

/**
 * struct il_world_chunk - Which chunk. Every value is valid.
 * @x: It spans from @x to @x + 1 times the chunk size.
 * @y: Likewise.
 * @z: Likewise.
 */
struct il_world_chunk {
	int32_t x;
	int32_t y;
	int32_t z;
};

/**
 * struct il_world_box - A box of chunks.
 * @min: Its lowest chunk, whose lowest corner is the origin of a region over the box.
 * @max: Its highest chunk, included.
 */
struct il_world_box {
	struct il_world_chunk min;
	struct il_world_chunk max;
};

/**
 * struct il_world_position - An exact position, as it is stored.
 * @chunk: Which chunk.
 * @offset: From that chunk's lowest corner: at least 0, and below the chunk size.
 */
struct il_world_position {
	struct il_world_chunk chunk;
	float offset[3];
};

/**
 * struct il_world_record - A record, while a region has it unpacked.
 * @id: Read only.
 * @data: Your struct. The pointer is read only.
 * @at: The position, from the region's origin. Write it to move the record, also out of the box.
 *      A float is coarse far from the origin, so make a long move with il_region_place().
 * @size: The bytes at @data. Read only.
 * @type: An index into the world's types. Read only.
 * @placed: False for a record with no position; @at then means nothing. You may change it.
 * @live_: Internal.
 */
struct il_world_record {
	il_world_id id;
	void *data;
	float at[3];
	uint32_t size;
	uint16_t type;
	bool placed;
	bool live_;
};

/**
 * struct il_world_ref - A reference to embed in your struct. All-zero refers to nothing.
 * @id: Whom it refers to. It is kept whether or not that record is near, or exists.
 * @target_: Internal.
 *
 * Keep only the id once the region has closed. An id that you write yourself is resolved by
 * il_region_create_end() in a new record, and otherwise by the next region.
 */
struct il_world_ref {
	IL_ALIGNED_(8) il_world_id id;
	struct il_world_record *target_;
};

/**
 * il_world_ref_get() - Follow a reference.
 * @ref: The reference, in a record of an open region.
 *
 * Return: The record, or NULL if it is outside the region, deleted or not yet finished.
 */
static inline struct il_world_record *il_world_ref_get(const struct il_world_ref *ref)
{
	struct il_world_record *const target = ref->target_;

	return target && target->live_ && target->id.value == ref->id.value ? target : NULL;
}

/**
 * il_world_ref_set() - Point a reference at a record.
 * @ref: The reference. To refer to a record outside the region, write its id instead.
 * @target: A record of the same region, or NULL for none.
 */
static inline void il_world_ref_set(struct il_world_ref *ref, struct il_world_record *target)
{
	ref->id.value = target ? target->id.value : 0;
	ref->target_ = target;
}

/**
 * struct il_world_field - A number, or an array of numbers, in your struct.
 * @offset: Where it starts.
 * @width: The bytes in one number: 1, 2, 4 or 8.
 * @count: How many numbers.
 */
struct il_world_field {
	size_t offset;
	size_t width;
	size_t count;
};

/* clang-format off */
#define IL_WORLD_MEMBER_(type, member) (((type *)0)->member)

/* A size that does not compile unless @condition holds. */
#define IL_WORLD_SIZE_IF_(condition, object) sizeof(char[(condition) ? (int)sizeof(object) : -1])

/* Classes 1 to 4 are the integers, enums and bool, and 8 is floating point. */
#define IL_WORLD_WIDTH_(number)                                  \
	IL_WORLD_SIZE_IF_(__builtin_classify_type(number) <= 4 || \
			  __builtin_classify_type(number) == 8, number)

#ifdef __cplusplus
#define IL_WORLD_IS_POINTER_(array) __is_same(__typeof__(array), __typeof__(&(array)[0]))
#else
#define IL_WORLD_IS_POINTER_(array) \
	__builtin_types_compatible_p(__typeof__(array), __typeof__(&(array)[0]))
#endif

#define IL_WORLD_COUNT_(array) \
	(IL_WORLD_SIZE_IF_(!IL_WORLD_IS_POINTER_(array), array) / (sizeof((array)[0])))

/**
 * IL_WORLD_FIELD() - The initialiser of a struct il_world_field for one number.
 * @type: Your struct.
 * @member: The number's name in it. A pointer, an array or a struct does not compile.
 */
#define IL_WORLD_FIELD(type, member) \
	{ IL_OFFSETOF_(type, member), IL_WORLD_WIDTH_(IL_WORLD_MEMBER_(type, member)), 1 }

/**
 * IL_WORLD_ARRAY() - The initialiser of a struct il_world_field for an array of numbers.
 * @type: Your struct.
 * @member: The array's name in it. A pointer, or an array of other things, does not compile.
 */
#define IL_WORLD_ARRAY(type, member)                                                  \
	{ IL_OFFSETOF_(type, member), IL_WORLD_WIDTH_(IL_WORLD_MEMBER_(type, member)[0]), \
	  IL_WORLD_COUNT_(IL_WORLD_MEMBER_(type, member)) }
/* clang-format on */

/**
 * DOC: Type flags
 *
 * IL_WORLD_TAIL_REFS says that a record's tail is an array of struct il_world_ref.
 *
 * IL_WORLD_INDEXED lets il_world_locate() find the type's records by id. The index takes 14 bytes
 * for each record, and is loaded and evicted as chunks are. If the store has records from before
 * the type asked, il_world_create() reads all of its chunks to index them. Once that is saved, the
 * store keeps the type indexed whether or not a program asks.
 */
#define IL_WORLD_TAIL_REFS 0x1U
#define IL_WORLD_INDEXED 0x2U

/**
 * struct il_world_type - A type of record.
 * @size: Of your struct. A record may have a tail of further bytes after it.
 * @align: A power of two up to 4096, or 0 for enough for any standard type.
 * @flags: Any of the type flags.
 * @version: Stored with each record, up to 65535. Raise it whenever the packed form changes. If
 *           @size, @refs or @fields, or their order, is not what it was when records of this
 *           version were saved, the type's records are refused with ENOTSUP.
 * @refs: The offset of each struct il_world_ref. No two may overlap.
 * @nr_refs: How many.
 * @fields: If given, only these, the references' ids and the tail are stored, little-endian, and
 *          all else comes back as zero. If NULL, the struct's bytes are stored as they are, less
 *          the references' pointers: its padding starts as zero, and must stay so.
 * @nr_fields: How many.
 * @pack: If given, writes the stored form to @out, which has @room bytes, in place of the above.
 *        The references hold only their ids meanwhile. Returns the length or a negative errno.
 * @unpack: Fills the zeroed @data, references' ids included, from what was stored at @version.
 *          Returns 0 or a negative errno. Without @pack it is called only for older versions.
 * @new_tail: If given, is called before @unpack for a record of an older version, whose tail had
 *            @tail bytes. Returns the length that the tail is to have now, or a negative errno.
 * @reserved_: Must be zero.
 *
 * The hooks get the @arg of the world's options, and run on any thread that has a region. Their
 * @in and @out have no particular alignment.
 */
struct il_world_type {
	size_t size;
	size_t align;
	unsigned flags;
	unsigned version;
	const size_t *refs;
	size_t nr_refs;
	const struct il_world_field *fields;
	size_t nr_fields;
	ptrdiff_t (*pack)(const void *data, size_t size, void *out, size_t room, void *arg);
	int (*unpack)(void *data, size_t size, const void *in, size_t bytes, unsigned version,
		      void *arg);
	ptrdiff_t (*new_tail)(size_t tail, const void *in, size_t bytes, unsigned version,
			      void *arg);
	uintptr_t reserved_[3];
};

/**
 * struct il_world_key - The name of a value in a store.
 * @bytes: Opaque to the store.
 */
struct il_world_key {
	unsigned char bytes[13];
};

/**
 * struct il_world_store - Keeps a world's chunks. Embed it in your own struct to write a store.
 * @get: Calls @take with the value of @key and returns its result. If there is certainly no such
 *       key, returns 0 without calling.
 * @list: Calls @take with each key, until that returns other than 0, and returns that.
 * @begin: Starts a transaction. @put and @del are called only inside one.
 * @put: Sets the value of @key.
 * @del: Removes @key, if it is there.
 * @commit: Ends the transaction. After a crash, all of it or none of it has happened.
 * @rollback: Ends the transaction after @put, @del or @commit has failed, or when il_world_backup()
 *            cannot finish its copy to this store.
 * @reserved_: Must be zero.
 *
 * Each returns 0 or a negative errno, and may explain that with il_world_fail(). A world makes one
 * call at a time, from any thread. A store serves one world at a time.
 */
struct il_world_store {
	int (*get)(struct il_world_store *store, const struct il_world_key *key,
		   int (*take)(const void *value, size_t bytes, void *arg), void *arg);
	int (*list)(struct il_world_store *store,
		    int (*take)(const struct il_world_key *key, void *arg), void *arg);
	int (*begin)(struct il_world_store *store);
	int (*put)(struct il_world_store *store, const struct il_world_key *key, const void *value,
		   size_t bytes);
	int (*del)(struct il_world_store *store, const struct il_world_key *key);
	int (*commit)(struct il_world_store *store);
	void (*rollback)(struct il_world_store *store);
	uintptr_t reserved_[4];
};

/**
 * DOC: World flags
 *
 * IL_WORLD_REPAIR opens a store that has lost chunks, or whose ledger or index is damaged. It reads
 * every chunk and rebuilds those two in memory, for the next commit or backup to save. A lost chunk
 * becomes a damaged one, which il_world_verify() names. A store that mixes two saves is still
 * refused, unless a page of the ledger and one of its chunks are both damaged, in which case a
 * mixture cannot be detected.
 */
#define IL_WORLD_REPAIR 0x10U

/**
 * struct il_world_options - How a world behaves. All-zero means the defaults.
 * @chunk_size: The side of a chunk, from 1e-6 to 1e9. 0 means what the store has, or else 16.
 * @store: Where chunks are saved. It must outlive the world. NULL keeps them in memory alone.
 * @budget: The bytes of chunks to keep in memory, or 0 for no limit. It needs a store. Beginning a
 *          region commits, if evicting clean chunks is not enough. Leased chunks always stay.
 * @allocator: For all but chunks and their blocks, which come from slab caches. Any thread may
 *             call it.
 * @moved: Told at a region's end of each record that is new, or in another chunk: @to, which is
 *         NULL for no position.
 * @deleted: Told at a region's end of each record that existed before it and is now gone.
 * @arg: Passed to these and to the types' hooks.
 * @flags: IL_WORLD_REPAIR or 0.
 * @reserved_: Must be zero.
 *
 * @moved and @deleted run one at a time, in the order in which regions end, under the world's lock:
 * they must not call the world. A region that is aborted, or fails to end, tells nothing.
 *
 * @budget counts chunks and their blocks. It does not count the store's own cache, about 600 KiB of
 * the ledger, or the regions' unpacked records; up to 8 closed regions keep at most 16 MiB each for
 * reuse.
 */
struct il_world_options {
	float chunk_size;
	struct il_world_store *store;
	size_t budget;
	const struct il_allocator *allocator;
	void (*moved)(const struct il_world_record *record, const struct il_world_chunk *to,
		      void *arg);
	void (*deleted)(const struct il_world_record *record, void *arg);
	void *arg;
	uintptr_t flags;
	uintptr_t reserved_[3];
};

/**
 * il_world_create() - Make a world, or resume the one in a store.
 * @types: The types of record, which must outlive the world. A stored record knows its type by
 *         index, so later versions of a program may only append.
 * @nr_types: How many.
 * @options: NULL for the defaults.
 *
 * It writes only to start a world in an empty store. A store of format version 1 is read whole, and
 * the first commit that saves anything migrates it.
 *
 * Return: The world, or NULL and errno: EINVAL for a bad type or option, or a chunk size that is
 * not the store's.
 */
IL_API_ IL_MUST_CHECK_ struct il_world *il_world_create(const struct il_world_type *types,
							size_t nr_types,
							const struct il_world_options *options);

/**
 * il_world_commit() - Save every chunk that has changed, in one transaction.
 * @world: The world. Without a store there is nothing to do.
 *
 * It saves what the regions that have ended did, and nothing of those still open.
 *
 * Return: 0 or a negative errno. The store then holds the previous save or this one, whole, and the
 * call can be repeated.
 */
IL_API_ IL_MUST_CHECK_ int il_world_commit(struct il_world *world);

/**
 * il_world_backup() - Copy the whole world to another store, in one transaction.
 * @world: The world, with or without a store of its own. That is not written to, and stays its
 *         store.
 * @to: An empty store. Afterwards it can be closed, or opened as a world.
 *
 * The copy has what the regions that have ended did, committed or not. Other threads go on
 * meanwhile, but wait if they must load or save.
 *
 * Return: 0, or a negative errno with the world unchanged. -EEXIST: @to is not empty. -EBADMSG: a
 * chunk is damaged, and has not been given up.
 */
IL_API_ IL_MUST_CHECK_ int il_world_backup(struct il_world *world, struct il_world_store *to);

/**
 * il_world_verify() - Read and check everything in a world's store.
 * @world: The world. Other threads may go on using it.
 * @damaged: If given, is called with each damaged chunk, or with NULL for the unplaced records,
 *           while il_world_error() says what is wrong. It may use the world, and returns 0 to go
 *           on.
 * @arg: Passed to @damaged.
 *
 * It skips a chunk that the next commit will replace, such as one that has been given up. If the
 * ledger has been damaged since the world was created, it rebuilds that as IL_WORLD_REPAIR would.
 *
 * Return: 0 if all is whole, -EBADMSG at the end if anything was not, the first other result of
 * @damaged, or another negative errno.
 */
IL_API_ IL_MUST_CHECK_ int
il_world_verify(struct il_world *world,
		int (*damaged)(const struct il_world_chunk *chunk, void *arg), void *arg);

/**
 * il_world_give_up() - Take a damaged chunk for empty, so that regions can begin over it again.
 * @world: The world.
 * @chunk: The chunk, or NULL for the unplaced records.
 *
 * Its records are lost for good at the next commit, and the @deleted hook is not told of them. If
 * the world still has the chunk in memory, nothing is lost: the commit saves that.
 *
 * Return: 0 or a negative errno. -EINVAL: the chunk is not damaged.
 */
IL_API_ IL_MUST_CHECK_ int il_world_give_up(struct il_world *world,
					    const struct il_world_chunk *chunk);

/**
 * il_world_locate() - Find where a record is, by its id.
 * @world: The world.
 * @id: The id of a record whose type has IL_WORLD_INDEXED.
 * @position: Set to where the last region that has ended left it.
 *
 * Another thread may move the record before your region begins there: then ask again.
 *
 * Return: 0 or a negative errno. -ENODATA: it exists, and has no position. -ENOENT: no record of
 * an indexed type has that id. -EINVAL: no type is indexed.
 */
IL_API_ IL_MUST_CHECK_ int il_world_locate(struct il_world *world, il_world_id id,
					   struct il_world_position *position);

/**
 * il_world_destroy() - Free a world, without saving it.
 * @world: The world, or NULL.
 *
 * Return: 0, or -EBUSY if a region is open.
 */
IL_API_ int il_world_destroy(struct il_world *world);

/**
 * il_world_prefetch() - Load a box's records from the store, ahead of a region over it.
 * @world: The world.
 * @box: The box, leased or not.
 *
 * Return: 0 or a negative errno: -EINVAL and -E2BIG as for il_region_begin().
 */
IL_API_ int il_world_prefetch(struct il_world *world, const struct il_world_box *box);

/**
 * il_world_for_each_chunk() - Call a function on each chunk that holds records, stored or not.
 * @world: The world.
 * @visit: Returns 0 to go on. It gets the chunks as they were at the call, by z, then y, then x,
 *         and may use the world.
 * @arg: Passed to @visit.
 *
 * Return: 0, the first other result of @visit, or a negative errno.
 */
IL_API_ int il_world_for_each_chunk(struct il_world *world,
				    int (*visit)(const struct il_world_chunk *chunk, void *arg),
				    void *arg);

/**
 * struct il_world_info - A world's statistics.
 * @chunk_size: The side of a chunk.
 * @chunks: The chunks in memory. A page of the index of ids counts as one.
 * @bytes: The memory that they take; this is what the budget bounds.
 * @regions: The regions that are open.
 * @reserved_: Set to zero.
 */
struct il_world_info {
	float chunk_size;
	size_t chunks;
	size_t bytes;
	size_t regions;
	uintptr_t reserved_[4];
};

/**
 * il_world_stats() - Read a world's statistics.
 * @world: The world.
 * @info: Filled in.
 */
IL_API_ void il_world_stats(struct il_world *world, struct il_world_info *info);

/**
 * il_world_error() - Explain the calling thread's last failure.
 *
 * Return: One line without a newline, valid until this thread's next call.
 */
IL_API_ const char *il_world_error(void);

/**
 * il_world_fail() - For a store or a hook: say why it is about to fail.
 * @err: The negative errno that it will return.
 * @format: As for printf().
 * @...: Its arguments.
 *
 * Return: @err.
 */
IL_API_ IL_COLD_ __attribute__((__format__(__printf__, 2, 3))) int
il_world_fail(int err, const char *format, ...);

/**
 * DOC: Region flags
 *
 * IL_REGION_READ promises to change nothing, so that such regions may overlap. Whatever is written
 * to its records is dropped.
 *
 * IL_REGION_UNPLACED leases the records that have no position too, as if they were one more chunk.
 *
 * IL_REGION_WAIT waits for the regions that overlap to close, in place of failing with EBUSY. Those
 * that wait are served in turn, so that readers do not keep a writer out. To avoid deadlock, a
 * thread whose box is free jumps the queue after a second, or at once if it began a region that is
 * still open. The wait is no cancellation point, and as with a mutex it lasts for ever if the
 * thread itself, or one that waits for it, has the overlapping region.
 */
#define IL_REGION_READ 0x1U
#define IL_REGION_UNPLACED 0x2U
#define IL_REGION_WAIT 0x4U

/**
 * il_region_begin() - Lease a box and unpack its records.
 * @world: The world.
 * @box: The box. With IL_REGION_UNPLACED it may be NULL, and the origin is then the world's.
 * @flags: Any of the IL_REGION_* flags.
 *
 * Return: The region, or NULL and errno. EBUSY: it overlaps an open region. EINVAL: the box is
 * inside out, or a flag is unknown. E2BIG: the box is past the limits.
 */
IL_API_ IL_MUST_CHECK_ struct il_region *
il_region_begin(struct il_world *world, const struct il_world_box *box, unsigned flags);

/**
 * il_region_end() - Pack the records back where they now stand, and close the region.
 * @region: The region.
 *
 * A record that has left the box is delivered, even to a chunk that another region has leased. The
 * next region there sees it. A record that has not moved keeps its position bit for bit, and so
 * does each coordinate that was not changed.
 *
 * After a failure, il_world_error() names a record if its position or its pack hook was at fault,
 * and a chunk if a record was going to one that cannot be read.
 *
 * Return: 0, or a negative errno with the world unchanged and the region still open, to mend and
 * end again or to abort. -ERANGE: a position is NaN, infinite or beyond the last chunk. -E2BIG: a
 * hook's result is past the limit.
 */
IL_API_ IL_MUST_CHECK_ int il_region_end(struct il_region *region);

/**
 * il_region_abort() - Close a region and drop its changes.
 * @region: The region, or NULL.
 */
IL_API_ void il_region_abort(struct il_region *region);

/**
 * il_region_first() - Get the first record of a region.
 * @region: The region.
 *
 * The order is by chunk at the beginning (z, then y, then x, and last the unplaced), and by id in
 * each. Then come the region's own new records, as they were finished.
 *
 * Return: The record, or NULL if there is none.
 */
IL_API_ struct il_world_record *il_region_first(const struct il_region *region);

/**
 * il_region_next() - Get the record after another.
 * @region: The region.
 * @record: One of its records, which may have been deleted since it was reached.
 *
 * Return: The record, or NULL after the last.
 */
IL_API_ struct il_world_record *il_region_next(const struct il_region *region,
					       const struct il_world_record *record);

#define IL_REGION_LOOP_(self, record, region)                                            \
	for (const struct il_region *const                                               \
		     self = (region),                                                    \
		     *IL_PASTE_(self, once_) = ((record) = il_region_first(self), self); \
	     (void)IL_PASTE_(self, once_), (record); (record) = il_region_next(self, record))

/**
 * il_region_for_each() - Walk a region's records. The body may create and delete any.
 * @record: The cursor: a pointer to struct il_world_record. It ends NULL.
 * @region: The region.
 */
#define il_region_for_each(record, region) IL_REGION_LOOP_(IL_UNIQUE_(il_region), record, region)

/**
 * il_region_find() - Look a record up by id.
 * @region: The region.
 * @id: The id.
 *
 * Return: The record, or NULL if it is outside the region, deleted or not yet finished.
 */
IL_API_ struct il_world_record *il_region_find(struct il_region *region, il_world_id id);

/**
 * il_region_create_begin() - Start a new record.
 * @region: The region.
 * @type: An index into the world's types.
 * @tail: How many bytes to add after the type's size.
 *
 * The record has its id, zeroed data, and the region's origin for a position. Until
 * il_region_create_end() nothing finds it, and if the region ends first it is dropped.
 *
 * Return: The record, or NULL and errno. EINVAL: no such type, or a tail that is not whole
 * references. E2BIG: the record is past the limit. EPERM: the region only reads.
 */
IL_API_ IL_MUST_CHECK_ struct il_world_record *il_region_create_begin(struct il_region *region,
								      unsigned type, size_t tail);

/**
 * il_region_create_end() - Finish a new record, which makes it one of the region's.
 * @region: The region.
 * @record: From il_region_create_begin(), filled in. Its references are resolved from their ids.
 *
 * Return: 0, -ERANGE as for il_region_end(), or -EINVAL if it has been finished before.
 */
IL_API_ IL_MUST_CHECK_ int il_region_create_end(struct il_region *region,
						struct il_world_record *record);

/**
 * il_region_resize() - Give a record another length of tail.
 * @region: The region.
 * @record: The record. Its data may move, and any new bytes are zero.
 * @tail: As for il_region_create_begin().
 *
 * Return: 0, or a negative errno as for il_region_create_begin().
 */
IL_API_ IL_MUST_CHECK_ int il_region_resize(struct il_region *region,
					    struct il_world_record *record, size_t tail);

/**
 * il_region_place() - Move a record to an exact position, anywhere in the world.
 * @region: The region.
 * @record: One of its records, finished or not.
 * @position: Where to.
 *
 * It sets the record's @placed, and its @at as nearly as a float can. On each axis the exact
 * position holds until you change @at.
 *
 * Return: 0 or a negative errno. -ERANGE: an offset is not inside the chunk. -EPERM: the region
 * only reads.
 */
IL_API_ IL_MUST_CHECK_ int il_region_place(struct il_region *region, struct il_world_record *record,
					   const struct il_world_position *position);

/**
 * il_region_locate() - Get the exact position of a record.
 * @region: The region.
 * @record: One of its records.
 * @position: Set to what il_region_end() would store now.
 *
 * Return: 0, -ENODATA if the record has no position, or -ERANGE as for il_region_end().
 */
IL_API_ IL_MUST_CHECK_ int il_region_locate(const struct il_region *region,
					    const struct il_world_record *record,
					    struct il_world_position *position);

/**
 * il_region_delete() - Mark a record as gone. Its memory stays valid until the region closes.
 * @region: The region.
 * @record: One of its records.
 *
 * Return: 0, -ENOENT if it is already deleted or not yet finished, or -EPERM if the region only
 * reads.
 */
IL_API_ int il_region_delete(struct il_region *region, struct il_world_record *record);

IL_END_DECLS_

#endif
