// SPDX-License-Identifier: MIT
/* The "stats" command. */
#include "session.h"

#include <inttypes.h>
#include <unistd.h>

struct stats_settings stats_settings;

static bool step_classes(struct session *session)
{
	struct il_cache_info info;

	if (!items_class_stats(session->shown++, &info)) {
		reply(session, "END");
		session->step = step_command;
	} else if (info.peak) {
		reply(session, "STAT cache:%s:live %zu", info.name, info.live);
		reply(session, "STAT cache:%s:cached %zu", info.name, info.cached);
		reply(session, "STAT cache:%s:peak %zu", info.name, info.peak);
		reply(session, "STAT cache:%s:bytes %zu", info.name, info.bytes);
	}
	return true;
}

static void show_classes(struct session *session)
{
	session->shown = 0;
	session->step = step_classes;
}

static void show_general(struct session *session)
{
	const struct store_counts counts = store_count();

	reply(session, "STAT pid %d\r\nSTAT version " VERSION, (int)getpid());
	reply(session, "STAT curr_items %" PRIu64, counts.items);
	reply(session, "STAT total_items %" PRIu64, counts.total_items);
	reply(session, "STAT get_hits %" PRIu64, counts.hits);
	reply(session, "STAT get_misses %" PRIu64, counts.misses);
	reply(session, "STAT evictions %" PRIu64, counts.evictions);
	reply(session, "STAT moves %" PRIu64, counts.moves);
	reply(session, "STAT bytes %zu", items_stats().live_bytes);
	reply(session, "STAT limit_maxbytes %zu", items_limit());
	show_classes(session);
}

/* memcached reports on each eviction order that holds an item. The store has only one. */
static void show_items(struct session *session)
{
	const struct store_counts counts = store_count();

	if (counts.items) {
		reply(session, "STAT items:1:number %" PRIu64, counts.items);
		reply(session, "STAT items:1:mem_requested %" PRIu64, counts.item_bytes);
		reply(session, "STAT items:1:evicted %" PRIu64, counts.evictions);
		reply(session, "STAT items:1:evicted_nonzero %" PRIu64, counts.expiring_evictions);
		reply(session, "STAT items:1:outofmemory %" PRIu64, counts.refusals);
	}
	reply(session, "END");
}

static void show_settings(struct session *session)
{
	reply(session, "STAT maxbytes %zu", items_limit());
	reply(session, "STAT maxconns %u", stats_settings.connections);
	reply(session, "STAT tcpport %u", stats_settings.port);
	reply(session, "STAT udpport 0");
	reply(session, "STAT inter %s", stats_settings.address);
	reply(session, "STAT verbosity 0");
	reply(session, "STAT evictions on");
	reply(session, "STAT num_threads %u", stats_settings.threads);
	reply(session, "STAT cas_enabled yes");
	reply(session, "STAT binding_protocol ascii");
	reply(session, "STAT auth_enabled_sasl no");
	reply(session, "STAT item_size_max %u", MAX_VALUE);
	reply(session, "STAT flush_enabled yes");
	reply(session, "STAT idle_timeout 0");
	reply(session, "END");
}

/* [slabs | items | settings | reset] */
void stats_run(struct session *session, const struct words *words)
{
	if (words->count == 1) {
		show_general(session);
	} else if (is(words->at[1], "slabs")) {
		show_classes(session);
	} else if (is(words->at[1], "items")) {
		show_items(session);
	} else if (is(words->at[1], "settings")) {
		show_settings(session);
	} else if (is(words->at[1], "reset")) {
		store_reset_counts();
		reply(session, "RESET");
	} else {
		reply(session, "ERROR");
	}
}
