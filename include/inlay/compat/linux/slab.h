/* SPDX-License-Identifier: MIT */
/*
 * The kernel's spelling of the object cache, on top of <inlay/slab.h>: see there for the costs and
 * for what may run at once. kmalloc() and its kin are malloc() and free().
 *
 * Unlike in the kernel, GFP_ATOMIC may block: no call here is async-signal-safe.
 */
#ifndef IL_LINUX_SLAB_H_
#define IL_LINUX_SLAB_H_

#include <inlay/compat/linux/container_of.h>
#include <inlay/compat/parts/kmalloc.h>

/**
 * typedef slab_flags_t - Cache flags.
 *
 * SLAB_HWCACHE_ALIGN, SLAB_POISON and SLAB_RED_ZONE are IL_CACHE_HWALIGN, IL_CACHE_POISON and
 * IL_CACHE_RED_ZONE. Any other IL_CACHE_* flag may be given too. With SLAB_PANIC, a failure to make
 * the cache aborts. SLAB_ACCOUNT and SLAB_RECLAIM_ACCOUNT change nothing.
 */
typedef unsigned int slab_flags_t;

#define SLAB_HWCACHE_ALIGN IL_CACHE_HWALIGN
#define SLAB_POISON IL_CACHE_POISON
#define SLAB_RED_ZONE IL_CACHE_RED_ZONE
#ifndef SLAB_PANIC
#define SLAB_PANIC 0x80000000U
#endif
#ifndef SLAB_ACCOUNT
#define SLAB_ACCOUNT 0x40000000U
#endif
#ifndef SLAB_RECLAIM_ACCOUNT
#define SLAB_RECLAIM_ACCOUNT 0x20000000U
#endif

/**
 * struct kmem_cache_args - What the newer form of kmem_cache_create() takes. Zero is the default.
 * @align: A power of two, or 0.
 * @ctor: The constructor, or NULL.
 */
struct kmem_cache_args {
	unsigned int align;
	void (*ctor)(void *object);
};

/**
 * struct kmem_cache - A cache of objects of one size.
 * @cache_: The native cache. Internal.
 * @size_: The size of an object. Internal.
 * @ctor_: The constructor, or NULL. Internal.
 */
struct kmem_cache {
	struct il_cache *cache_;
	size_t size_;
	void (*ctor_)(void *object);
};

static inline int il_linux_construct_(void *object, void *cache)
{
	((const struct kmem_cache *)cache)->ctor_(object);
	return 0;
}

/* The kernel never aligns to less than 8. Our default is at least that for a multiple of 8. */
static inline size_t il_linux_align_(size_t size, size_t align)
{
	if (!align && size % 8 == 0)
		return 0;
	return align < 8 ? 8 : align;
}

static inline IL_COLD_ struct kmem_cache *il_linux_no_cache_(const char *name, slab_flags_t flags)
{
	if (flags & SLAB_PANIC) {
		(void)fprintf(stderr,
			      "inlay: kmem_cache_create: cannot make %s, which has SLAB_PANIC\n",
			      name ? name : "a cache with no name");
		abort();
	}
	return NULL;
}

/**
 * kmem_cache_create() - Make a cache.
 * @name: Any text, for reports. It is copied.
 * @size: The size of an object.
 * @align: A power of two, or 0. Objects are aligned to at least 8 bytes.
 * @flags: Cache flags.
 * @ctor: NULL, or prepares an object before it is first handed out. It need not run again for an
 *        object that is reused, so free objects in their constructed state.
 *
 * It also has the newer form kmem_cache_create(name, size, args, flags), where args points to a
 * struct kmem_cache_args or is NULL.
 *
 * Return: The cache, or NULL.
 */
static inline IL_MUST_CHECK_ struct kmem_cache *kmem_cache_create(const char *name, size_t size,
								  size_t align, slab_flags_t flags,
								  void (*ctor)(void *object))
{
	struct kmem_cache *const cache = (struct kmem_cache *)malloc(sizeof(*cache));
	struct il_cache_options options = IL_ZERO_INIT_;

	if (!cache)
		return il_linux_no_cache_(name, flags);
	options.flags = flags & ~(slab_flags_t)(SLAB_PANIC | SLAB_ACCOUNT | SLAB_RECLAIM_ACCOUNT);
	options.ctor = ctor ? il_linux_construct_ : NULL;
	options.arg = cache;
	cache->size_ = size;
	cache->ctor_ = ctor;
	cache->cache_ = il_cache_create(name, size, il_linux_align_(size, align), &options);
	if (cache->cache_)
		return cache;
	free(cache);
	return il_linux_no_cache_(name, flags);
}

static inline IL_MUST_CHECK_ struct kmem_cache *
il_linux_cache_create_(const char *name, size_t size, const struct kmem_cache_args *args,
		       slab_flags_t flags)
{
	return kmem_cache_create(name, size, args ? args->align : 0, flags,
				 args ? args->ctor : NULL);
}

/* clang-format off */
#ifdef __cplusplus
extern "C++" {
static inline IL_MUST_CHECK_ struct kmem_cache *
il_linux_cache_create_(const char *name, size_t size, size_t align, slab_flags_t flags,
		       void (*ctor)(void *object))
{
	return kmem_cache_create(name, size, align, flags, ctor);
}
}
#define kmem_cache_create(...) il_linux_cache_create_(__VA_ARGS__)
#else
#define IL_LINUX_CACHE_CREATOR_(name, size, third, ...)                                    \
	(__extension__ _Generic((third), struct kmem_cache_args *: il_linux_cache_create_, \
				const struct kmem_cache_args *: il_linux_cache_create_,    \
				void *: il_linux_cache_create_, default: kmem_cache_create))
#define kmem_cache_create(...) IL_LINUX_CACHE_CREATOR_(__VA_ARGS__)(__VA_ARGS__)
#endif
/* clang-format on */

#ifndef kmem_cache_size
/**
 * kmem_cache_size() - Get the size of a cache's objects.
 * @cache: The cache.
 *
 * Return: The size that it was made with.
 */
static inline unsigned int kmem_cache_size(const struct kmem_cache *cache)
{
	return (unsigned int)cache->size_;
}
#endif

/**
 * KMEM_CACHE() - Make a cache for a struct, and name it after the struct.
 * @struct_name: The struct's tag, without the word "struct".
 * @flags: Cache flags.
 *
 * Return: The cache, or NULL.
 */
#define KMEM_CACHE(struct_name, flags)                              \
	kmem_cache_create(#struct_name, sizeof(struct struct_name), \
			  IL_ALIGNOF_(struct struct_name), flags, NULL)

/**
 * kmem_cache_destroy() - Destroy a cache.
 * @cache: The cache, or NULL. If objects are live, it stays, and a warning goes to stderr.
 */
static inline void kmem_cache_destroy(struct kmem_cache *cache)
{
	struct il_cache_info info;

	if (!cache || !il_cache_destroy(cache->cache_)) {
		free(cache);
		return;
	}
	il_cache_stats(cache->cache_, &info);
	(void)fprintf(stderr, "inlay: kmem_cache_destroy: %s still has %zu live objects\n",
		      info.name, info.live);
}

/**
 * kmem_cache_alloc() - Get an object.
 * @cache: The cache.
 * @gfp: Allocation flags. __GFP_ZERO also wipes what a constructor did.
 *
 * Return: The object, or NULL.
 */
static inline IL_MUST_CHECK_ void *kmem_cache_alloc(struct kmem_cache *cache, unsigned int gfp)
{
	unsigned int failures = 0;
	void *object;

	while (!(object = il_cache_alloc(cache->cache_)))
		if (!il_linux_retry_(gfp, &failures))
			return NULL;
	return gfp & __GFP_ZERO ? __builtin_memset(object, 0, cache->size_) : object;
}

/**
 * kmem_cache_zalloc() - Get an object filled with zeros.
 * @cache: The cache.
 * @gfp: Allocation flags.
 *
 * Return: The object, or NULL.
 */
static inline IL_MUST_CHECK_ void *kmem_cache_zalloc(struct kmem_cache *cache, unsigned int gfp)
{
	void *const object = kmem_cache_alloc(cache, gfp);

	/* Not by __GFP_ZERO, which the project may have defined as 0. */
	return object ? __builtin_memset(object, 0, cache->size_) : NULL;
}

/**
 * kmem_cache_free() - Give an object back, from any thread.
 * @cache: The cache that it came from.
 * @object: The object, or NULL.
 */
static inline void kmem_cache_free(struct kmem_cache *cache, void *object)
{
	il_cache_free(cache->cache_, object);
}

/**
 * kmem_cache_alloc_bulk() - Get many objects, or none.
 * @cache: The cache.
 * @gfp: Allocation flags.
 * @n: How many. More than the result can count is refused.
 * @objects: Room for @n pointers.
 *
 * Return: @n, or 0.
 */
static inline int kmem_cache_alloc_bulk(struct kmem_cache *cache, unsigned int gfp, size_t n,
					void **objects)
{
	unsigned int failures = 0;

	if (!n || n > __INT_MAX__)
		return 0;
	while (!il_cache_alloc_bulk(cache->cache_, n, objects))
		if (!il_linux_retry_(gfp, &failures))
			return 0;
	if (gfp & __GFP_ZERO)
		for (size_t i = 0; i < n; i++)
			__builtin_memset(objects[i], 0, cache->size_);
	return (int)n;
}

/**
 * kmem_cache_free_bulk() - Give many objects back.
 * @cache: The cache that they came from, or NULL for any that kfree() takes.
 * @n: How many.
 * @objects: The objects.
 */
static inline void kmem_cache_free_bulk(struct kmem_cache *cache, size_t n, void **objects)
{
	if (cache)
		il_cache_free_bulk(cache->cache_, n, objects);
	else
		while (n)
			il_linux_free_(objects[--n]);
}

/**
 * kmem_cache_shrink() - Give the system all the memory that a cache can spare now.
 * @cache: The cache.
 *
 * Return: 0, or 1 if live objects keep some of its memory in use.
 */
static inline int kmem_cache_shrink(struct kmem_cache *cache)
{
	struct il_cache_info info;

	il_cache_shrink(cache->cache_);
	il_cache_stats(cache->cache_, &info);
	return info.live != 0;
}

#endif
