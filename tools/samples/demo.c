/* SPDX-License-Identifier: MIT */
/*
 * A server's connections: each comes from a slab cache, sits on an LRU list through a node inside
 * it, and has a small id from an index free list. When the ids run out, the idlest is closed.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <inlay/freelist.h>
#include <inlay/links.h>
#include <inlay/typed.h>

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

IL_CACHE_DEFINE(conns, struct conn, lru); /* it refuses to free one that is still on the list */
IL_LIST_DEFINE(lru, struct conn, lru);

static struct conns *cache;
static struct lru lru; /* the idlest first; all-zero is an empty list */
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
	il_for_each_typed(lru, each, &lru)
		printf(" %s", each->peer);
	puts(lru_empty(&lru) ? " (none)" : "");
}

static void conn_close(struct conn *conn, const char *action)
{
	lru_del(&lru, conn);
	if (il_freelist_free(&ids, slots, link, conn->id))
		abort();
	show(action, conn);
	conns_free(cache, conn);
}

static uint32_t conn_open(const char *peer)
{
	struct conn *const conn = must(conns_zalloc(cache));

	while ((conn->id = il_freelist_alloc(&ids, slots, link)) == IL_NO_INDEX)
		conn_close(lru_first(&lru), "evict");
	slots[conn->id].conn = conn;
	snprintf(conn->peer, sizeof(conn->peer), "%s", peer);
	lru_add_tail(&lru, conn);
	show("open", conn);
	return conn->id;
}

static void conn_use(uint32_t id)
{
	lru_move_tail(&lru, slots[id].conn);
	show("use", slots[id].conn);
}

/* Nanoseconds for an alloc and a free, in bursts. volatile keeps the compiler from skipping any. */
static double cost(bool cached)
{
	enum {
		BURST = 100,
		BURSTS = 10000
	};
	struct conn *volatile held[BURST];
	const clock_t start = clock();

	for (int burst = 0; burst < BURSTS; burst++) {
		for (uint32_t i = 0; i < BURST; i++) {
			held[i] = must(cached ? conns_alloc(cache) : malloc(sizeof(struct conn)));
			held[i]->id = i;
		}
		for (uint32_t i = 0; i < BURST; i++) {
			if (cached)
				conns_free(cache, held[i]);
			else
				free(held[i]);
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
	struct conn *conn;

	cache = must(conns_create(NULL));
	il_freelist_init(&ids, MAX_CONNS);
	printf("A server with room for %d connections:\n", MAX_CONNS);

	const uint32_t alpha = conn_open("alpha");

	conn_open("beta");
	conn_open("gamma");
	conn_use(alpha);
	conn_open("delta"); /* evicts beta, and takes over its id */
	il_for_each_typed_safe(lru, conn, &lru)
		conn_close(conn, "close");

	compare_with_malloc();

	printf("\nShrinking the cache gave back %zu KiB.\n", conns_shrink(cache) / 1024);
	if (conns_destroy(cache)) {
		fputs("demo: a connection leaked\n", stderr);
		return EXIT_FAILURE;
	}
	puts("The cache is destroyed, and nothing leaked.");
	return EXIT_SUCCESS;
}
