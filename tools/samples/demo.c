/* SPDX-License-Identifier: MIT */
/*
 * A server's connections: each comes from a slab cache, sits on an LRU list through a node inside
 * it, and has a small id from an index free list. When the ids run out, the idlest is closed.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <inlay/freelist.h>
#include <inlay/list.h>
#include <inlay/slab.h>

#define MAX_CONNS 3

struct conn {
	uint32_t id;
	char peer[44];
	struct il_list_node lru;
};

struct slot {
	struct conn *conn;
	struct il_freelist_node link;
};

static struct il_cache *cache;
static struct il_list lru; /* the idlest first; all-zero is an empty list */
static struct slot slots[MAX_CONNS];
static struct il_freelist ids;

static void *must(void *result)
{
	if (!result) {
		perror("demo");
		exit(EXIT_FAILURE);
	}
	return result;
}

static void show(const char *action, const struct conn *conn)
{
	const struct conn *each;

	printf("  %-6s %-6s id %u   idlest first:", action, conn->peer, (unsigned)conn->id);
	il_list_for_each_entry(each, &lru, lru)
		printf(" %s", each->peer);
	puts(il_list_empty(&lru) ? " (none)" : "");
}

static void conn_close(struct conn *conn, const char *action)
{
	il_list_del(&conn->lru);
	if (il_freelist_free(&ids, slots, link, conn->id))
		abort();
	show(action, conn);
	il_cache_free(cache, conn);
}

static uint32_t conn_open(const char *peer)
{
	struct conn *const conn = must(il_cache_zalloc(cache));

	while ((conn->id = il_freelist_alloc(&ids, slots, link)) == IL_NO_INDEX)
		conn_close(il_list_first_entry(&lru, struct conn, lru), "evict");
	slots[conn->id].conn = conn;
	snprintf(conn->peer, sizeof(conn->peer), "%s", peer);
	il_list_add_tail(&conn->lru, &lru);
	show("open", conn);
	return conn->id;
}

static void conn_use(uint32_t id)
{
	il_list_move_tail(&slots[id].conn->lru, &lru);
	show("use", slots[id].conn);
}

/* Nanoseconds for an alloc and a free, in bursts. volatile keeps the compiler from skipping any. */
static double cost(bool cached)
{
	enum {
		BURST = 100,
		BURSTS = 10000
	};
	struct conn *volatile conns[BURST];
	const clock_t start = clock();

	for (int burst = 0; burst < BURSTS; burst++) {
		for (uint32_t i = 0; i < BURST; i++) {
			conns[i] =
				must(cached ? il_cache_alloc(cache) : malloc(sizeof(struct conn)));
			conns[i]->id = i;
		}
		for (uint32_t i = 0; i < BURST; i++) {
			if (cached)
				il_cache_free(cache, conns[i]);
			else
				free(conns[i]);
		}
	}
	return (double)(clock() - start) / CLOCKS_PER_SEC * 1e9 / (BURST * BURSTS);
}

static void compare_with_malloc(void)
{
	double ours = cost(true), theirs = cost(false);

	for (int round = 1; round < 5; round++) {
		const double a = cost(true), b = cost(false);

		ours = a < ours ? a : ours;
		theirs = b < theirs ? b : theirs;
	}
	printf("\nAn alloc and a free of %zu bytes, in bursts of 100, best of 5 rounds:\n",
	       sizeof(struct conn));
	printf("  il_cache %5.1f ns\n  malloc   %5.1f ns, %.1f times as long\n", ours, theirs,
	       theirs / ours);
}

int main(void)
{
	struct conn *conn, *next;

	cache = must(IL_CACHE(struct conn));
	il_freelist_init(&ids, MAX_CONNS);
	printf("A server with room for %d connections:\n", MAX_CONNS);

	const uint32_t alpha = conn_open("alpha");

	conn_open("beta");
	conn_open("gamma");
	conn_use(alpha);
	conn_open("delta"); /* evicts beta, and takes over its id */
	il_list_for_each_entry_safe(conn, next, &lru, lru)
		conn_close(conn, "close");

	compare_with_malloc();

	printf("\nShrinking the cache gave back %zu KiB.\n", il_cache_shrink(cache) / 1024);
	if (il_cache_destroy(cache)) {
		fputs("demo: a connection leaked\n", stderr);
		return EXIT_FAILURE;
	}
	puts("The cache is destroyed, and nothing leaked.");
	return EXIT_SUCCESS;
}
