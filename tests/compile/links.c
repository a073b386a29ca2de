// SPDX-License-Identifier: MIT
#include <inlay/links.h>
#include <inlay/ref.h>

struct conn {
	int fd;
	struct il_ref ref;
	struct il_list_node lru;
	struct il_list_node *cursor;
	struct {
		struct il_timer idle;
	} io;
	struct il_slist queues[16];
};

struct packet {
	char bytes[100];
};

IL_CACHE_DEFINE(conns, struct conn, lru, io.idle, queues[1]);
IL_CACHE_DEFINE(packets, struct packet);
IL_CACHE_DEFINE(most, struct conn, queues[0], queues[1], queues[2], queues[3], queues[4], queues[5],
		queues[6], queues[7], queues[8], queues[9], queues[10], queues[11], queues[12],
		queues[13], queues[14], queues[15]);

int use(struct conns *mine, struct packets *other, struct il_cache *untyped)
{
	struct il_cache_options options = IL_ZERO_INIT_;
	struct conn *conn = conns_alloc(mine);
	struct packet *packet = packets_alloc(other);

	options.links = IL_LINKS(struct conn, lru, io.idle, queues[0]);
	conns_free(mine, conn);
	packets_free(other, packet);
	il_cache_fail_every(conns_cache(mine), conns_alloc_bulk(mine, 1, &conn));
#if FAIL == 1 /* warning: wrong-pointer; another cache */
	conns_free(other, conn);
#elif FAIL == 2	 /* warning: wrong-pointer; another cache's object */
	conns_free(mine, packet);
#elif FAIL == 3	 /* warning: wrong-pointer */
	packet = conns_alloc(mine);
#elif FAIL == 4	 /* warning: wrong-pointer */
	conns_free(untyped, conn);
#elif FAIL == 5	 /* warning: wrong-pointer */
	conns_free_bulk(mine, 1, &packet);
#elif FAIL == 6	 /* warning: ignored-result */
	conns_alloc(mine);
#elif FAIL == 7	 /* error: not-a-link */
	options.links = IL_LINKS(struct conn, lru, fd);
#elif FAIL == 8	 /* error: not-a-link; a pointer to a node is none */
	options.links = IL_LINKS(struct conn, cursor);
#elif FAIL == 9	 /* error: not-a-link; nor is a whole array */
	options.links = IL_LINKS(struct conn, queues);
#elif FAIL == 10 /* error: not-a-link */
	options.links = IL_LINKS(struct conn, ref);
#endif
	return il_cache_destroy(untyped) + conns_destroy(conns_create(&options));
}
