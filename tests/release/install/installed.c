// SPDX-License-Identifier: MIT
/* A user's first program, which check-install builds against the installed library. */
#include <inlay/inlay.h>
#include <stdio.h>

struct conn {
	int fd;
	struct il_list_node link;
};

int main(void)
{
	struct il_cache *cache = IL_CACHE(struct conn);
	struct il_list conns = IL_LIST_INIT;
	struct conn *conn, *next;
	int sum = 0;

	if (!cache)
		return 1;
	for (int fd = 1; fd <= 1000; fd++) {
		conn = il_cache_zalloc(cache);
		if (!conn)
			return 1;
		conn->fd = fd;
		il_list_add_tail(&conn->link, &conns);
	}
	il_list_for_each_entry_safe(conn, next, &conns, link) {
		sum += conn->fd;
		il_list_del(&conn->link);
		il_cache_free(cache, conn);
	}
	if (sum != 500500 || il_cache_destroy(cache))
		return 1;
	printf("%d.%d.%d\n", IL_VERSION_MAJOR, IL_VERSION_MINOR, IL_VERSION_PATCH);
	return 0;
}
