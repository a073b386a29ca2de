// SPDX-License-Identifier: MIT
/* The idr's loops compile cleanly, also nested, and each misuse of a type is diagnosed. */
#include <inlay/idr.h>

struct client {
	struct il_idr streams;
};

uint32_t walk(const struct il_idr *clients);
void misuse(const struct il_idr *fixed, struct client *client);

uint32_t walk(const struct il_idr *clients)
{
	const struct client *client;
	uint32_t id, stream, sum = 0;

	il_idr_for_each_entry(client, id, clients)
		il_idr_for_each(stream, &client->streams)
			sum += id + stream;
	return sum;
}

void misuse(const struct il_idr *fixed, struct client *client)
{
	struct il_idr idr = IL_IDR_INIT;
	uint64_t wide = il_idr_count(fixed);

#if FAIL == 1 /* warning: wrong-pointer */
	il_idr_for_each(wide, fixed)
		il_idr_clear(&idr);
#elif FAIL == 2 /* warning: drops-const */
	il_idr_remove(fixed, 1, NULL);
#elif FAIL == 3 /* warning: ignored-result */
	il_idr_add(&idr, 1, client);
#endif
	if (wide)
		client->streams = idr;
}
