// SPDX-License-Identifier: MIT
/* A daemon that churns much, holds some and leaks 25.6 MB, and then prints its heap profile. */
#include <inlay/inlay.h>

#include <string.h>

#include "support/require.h"

#define APART __attribute__((__noinline__))

struct session {
	struct il_list_node link;
	char state[112];
};

IL_CACHE_DEFINE(sessions, struct session, link);

static struct sessions *sessions;
static struct il_cache *packets;
static struct il_zone *strings;

static APART void serve_request(void)
{
	void *const packet = il_cache_alloc(packets);

	require(packet);
	il_cache_free(packets, memset(packet, 0, 1500));
}

static APART void hold_string(size_t size)
{
	require(il_zone_alloc(strings, size));
}

static APART void hold_packet(void)
{
	require(il_cache_alloc(packets));
}

static APART void leak_session(void)
{
	require(sessions_alloc(sessions));
}

/* Without an argument, it leaves sampling to INLAY_DEBUG. */
int main(int argc, char **argv)
{
	(void)argv;
	sessions = sessions_create(NULL);
	packets = IL_CACHE(char[1500]);
	strings = il_zone_create("strings", NULL);
	require(sessions && packets && strings);
	if (argc > 1)
		require(!il_cache_sample(NULL, 100, IL_SAMPLE_GUARD));
	for (size_t i = 0; i < 1000000; i++) {
		serve_request();
		if (i % 5 == 0)
			leak_session();
		if (i % 20 == 0)
			hold_string(1 + i % 200);
		if (i % 250 == 0)
			hold_packet();
	}
	return il_cache_print_profile(stdout) != 0;
}
