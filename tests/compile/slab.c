// SPDX-License-Identifier: MIT
/* IL_CACHE() compiles cleanly with and without options, and each misuse is diagnosed. */
#include <inlay/slab.h>

struct conn {
	int fd;
};

struct opaque;

int conn_init(void *object, void *arg);
int typed_init(struct conn *conn, void *arg);
void make(struct il_cache **caches);
void use(struct il_cache *cache, const struct conn *fixed);

void make(struct il_cache **caches)
{
#ifdef __cplusplus
	caches[0] = il_cache_create("conn", sizeof(conn), alignof(conn), nullptr);
#else
	caches[0] = IL_CACHE(struct conn);
	caches[1] = IL_CACHE(struct conn, .limit = 1000);
	caches[2] = IL_CACHE(char[40], .flags = IL_CACHE_HWALIGN, .ctor = conn_init, .arg = caches);
#endif
#if FAIL == 1 /* error: incomplete, c-only */
	caches[3] = IL_CACHE(struct opaque);
#endif
#if FAIL == 2 /* error: no-such-option, c-only */
	caches[3] = IL_CACHE(struct conn, .no_such_option = 1);
#endif
#if FAIL == 3 /* warning: wrong-callback, c-only */
	caches[3] = IL_CACHE(struct conn, .ctor = typed_init);
#endif
#if FAIL == 4 /* warning: wrong-callback, c-only */
	caches[3] = IL_CACHE(struct conn, .dtor = conn_init);
#endif
}

void use(struct il_cache *cache, const struct conn *fixed)
{
	struct conn *conn = (struct conn *)il_cache_alloc(cache);
	void *objects[4];

	if (conn)
		conn->fd = fixed->fd;
	il_cache_free(cache, conn);
	il_cache_free_bulk(cache, il_cache_alloc_bulk(cache, 4, objects), objects);
#if FAIL == 5 /* warning: wrong-pointer */
	il_cache_free(conn, cache);
#endif
#if FAIL == 6 /* warning: drops-const */
	il_cache_free(cache, fixed);
#endif
#if FAIL == 7 /* warning: ignored-result */
	il_cache_alloc(cache);
#endif
#if FAIL == 8 /* warning: ignored-result */
	il_cache_alloc_bulk(cache, 4, objects);
#endif
#if FAIL == 9 /* warning: pointer-as-int, warning: int-as-pointer */
	il_cache_free_bulk(cache, objects, 4);
#endif
}
