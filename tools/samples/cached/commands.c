// SPDX-License-Identifier: MIT
/* What each command means. */
#include "session.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Clients choose their dialect by this number. */
#define VERSION "1.6.0-inlay"

#define BAD_FORMAT "CLIENT_ERROR bad command line format"
#define NO_MEMORY "SERVER_ERROR out of memory storing object"

/* A longer time is a date. */
#define MAX_RELATIVE_SECONDS ((uint64_t)30 * 24 * 60 * 60)

static bool is(struct text word, const char *string)
{
	return word.length == strlen(string) && !memcmp(word.start, string, word.length);
}

static bool parse_number(struct text word, uint64_t most, uint64_t *number)
{
	*number = 0;
	for (size_t i = 0; i < word.length; i++) {
		const unsigned digit = (unsigned)(word.start[i] - '0');

		if (digit > 9 || *number > (most - digit) / 10)
			return false;
		*number = *number * 10 + digit;
	}
	return word.length > 0;
}

static bool parse_expiry(struct text word, uint64_t *expiry)
{
	const bool past = word.start[0] == '-';
	uint64_t seconds;

	if (!parse_number((struct text){ word.start + past, word.length - past }, UINT32_MAX,
			  &seconds))
		return false;
	*expiry = seconds ? 0 : NEVER;
	if (seconds > MAX_RELATIVE_SECONDS) {
		const uint64_t date = (uint64_t)time(NULL);

		seconds = seconds > date ? seconds - date : 0;
	}
	if (seconds && !past)
		*expiry = store_now() + seconds * 1000;
	return true;
}

size_t command_start_retrieval(struct session *session, const struct words *words)
{
	const struct text name = words->at[0];
	const bool touching = is(name, "gat") || is(name, "gats");
	const size_t used = touching ? 2 : 1;

	session->touch = KEEP_EXPIRY;
	if (words->count <= used || !(touching || is(name, "get") || is(name, "gets")) ||
	    (touching && !parse_expiry(words->at[1], &session->touch)))
		return 0;
	session->with_cas = name.length == 4;
	session->step = step_key;
	return used;
}

/* set, add, replace, append, prepend, cas: KEY FLAGS EXPIRY BYTES [CAS] */
static void run_storage(struct session *session, const struct words *words)
{
	const struct text name = words->at[0], key = words->at[1];
	struct upload *const upload = &session->upload;
	uint64_t flags, length;

	if (!parse_number(words->at[4], INT32_MAX - 2, &length)) {
		reply(session, BAD_FORMAT);
		return;
	}

	/* From here on a refused value is skipped, and so never taken for commands. */
	session->step = step_value;
	*upload = (struct upload){
		.left = (size_t)length + 2,
		.mode = is(name, "set") ? STORE_SET :
			is(name, "add") ? STORE_ADD :
			is(name, "cas") ? STORE_CAS :
					  STORE_REPLACE,
		.joining = is(name, "append")  ? APPENDING :
			   is(name, "prepend") ? PREPENDING :
						 REPLACING,
	};
	if (key.length > MAX_KEY || !parse_number(words->at[2], UINT32_MAX, &flags) ||
	    !parse_expiry(words->at[3], &upload->expiry) ||
	    (upload->mode == STORE_CAS && !parse_number(words->at[5], UINT64_MAX, &upload->cas))) {
		reply(session, BAD_FORMAT);
		return;
	}
	if (length <= MAX_VALUE && (upload->item = store_create_item(key, (uint32_t)length))) {
		upload->item->flags = (uint32_t)flags;
		return;
	}
	/* The value that it was to replace must not go on being served. */
	if (upload->mode == STORE_SET)
		store_delete(key);
	reply(session, length > MAX_VALUE ? "SERVER_ERROR object too large for cache" : NO_MEMORY);
}

/* Replaces @old, unless another thread has, by an item with the value @head + @tail. */
static bool rewrite(const struct item *old, struct text head, struct text tail,
		    enum store_result *result)
{
	const size_t length = head.length + tail.length;
	struct item *const item =
		length > MAX_VALUE ? NULL : store_create_item(item_key(old), (uint32_t)length);

	if (!item)
		return false;
	item->flags = old->flags;
	memcpy(mempcpy(mempcpy(item_value(item), head.start, head.length), tail.start, tail.length),
	       "\r\n", 2);
	*result = store_put(item, STORE_CAS, old->cas, KEEP_EXPIRY);
	item_put(item);
	return true;
}

static struct text value_of(struct item *item)
{
	return (struct text){ item_value(item), item->length };
}

void command_finish_upload(struct session *session, struct item *item)
{
	static const char *const names[] = { "STORED", "NOT_STORED", "EXISTS", "NOT_FOUND" };
	const struct upload *const upload = &session->upload;
	enum store_result result = EXISTS;
	bool fits = true;

	if (upload->joining == REPLACING) {
		reply(session, "%s",
		      names[store_put(item, upload->mode, upload->cas, upload->expiry)]);
		return;
	}
	for (struct item *old;
	     fits && result != STORED && (old = store_touch(item_key(item), KEEP_EXPIRY));
	     item_put(old)) {
		fits = upload->joining == APPENDING ?
			       rewrite(old, value_of(old), value_of(item), &result) :
			       rewrite(old, value_of(item), value_of(old), &result);
	}
	reply(session, !fits ? NO_MEMORY : result == STORED ? "STORED" : "NOT_STORED");
}

static bool check_key(struct session *session, struct text key)
{
	if (key.length > MAX_KEY)
		reply(session, BAD_FORMAT);
	return key.length <= MAX_KEY;
}

/* incr, decr: KEY DELTA */
static void run_arithmetic(struct session *session, const struct words *words)
{
	const char *answer = NULL;
	uint64_t delta, number;
	char digits[24];

	if (!check_key(session, words->at[1]))
		return;
	if (!parse_number(words->at[2], UINT64_MAX, &delta))
		answer = "CLIENT_ERROR invalid numeric delta argument";
	while (!answer) {
		struct item *const old = store_touch(words->at[1], KEEP_EXPIRY);
		enum store_result result;

		if (!old) {
			answer = "NOT_FOUND";
		} else if (!parse_number(value_of(old), UINT64_MAX, &number)) {
			answer = "CLIENT_ERROR cannot increment or decrement non-numeric value";
		} else {
			number = is(words->at[0], "incr") ? number + delta :
				 number > delta		  ? number - delta :
							    0;
			snprintf(digits, sizeof(digits), "%" PRIu64, number);
			if (!rewrite(old, (struct text){ digits, strlen(digits) },
				     (struct text){ "", 0 }, &result))
				answer = NO_MEMORY;
			else if (result == STORED)
				answer = digits;
		}
		item_put(old);
	}
	reply(session, "%s", answer);
}

/* KEY [0] */
static void run_delete(struct session *session, const struct words *words)
{
	if (words->count == 3 && !is(words->at[2], "0"))
		reply(session, BAD_FORMAT);
	else if (check_key(session, words->at[1]))
		reply(session, store_delete(words->at[1]) ? "DELETED" : "NOT_FOUND");
}

/* KEY EXPIRY */
static void run_touch(struct session *session, const struct words *words)
{
	uint64_t expiry;

	if (!check_key(session, words->at[1]))
		return;
	if (!parse_expiry(words->at[2], &expiry)) {
		reply(session, "CLIENT_ERROR invalid exptime argument");
		return;
	}

	struct item *const item = store_touch(words->at[1], expiry);

	reply(session, item ? "TOUCHED" : "NOT_FOUND");
	item_put(item);
}

/* [DELAY] */
static void run_flush(struct session *session, const struct words *words)
{
	uint64_t when = 0;

	if (words->count == 2 && !parse_expiry(words->at[1], &when)) {
		reply(session, BAD_FORMAT);
		return;
	}
	store_flush(when == NEVER ? 0 : when);
	reply(session, "OK");
}

static bool step_stats(struct session *session)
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

/* [slabs] */
static void run_stats(struct session *session, const struct words *words)
{
	const struct store_counts counts = store_count();

	if (words->count == 2 && !is(words->at[1], "slabs")) {
		reply(session, "ERROR");
		return;
	}
	if (words->count == 1) {
		reply(session, "STAT pid %d\r\nSTAT version " VERSION, (int)getpid());
		reply(session, "STAT curr_items %" PRIu64, counts.items);
		reply(session, "STAT total_items %" PRIu64, counts.total_items);
		reply(session, "STAT get_hits %" PRIu64, counts.hits);
		reply(session, "STAT get_misses %" PRIu64, counts.misses);
		reply(session, "STAT evictions %" PRIu64, counts.evictions);
		reply(session, "STAT moves %" PRIu64, counts.moves);
		reply(session, "STAT bytes %zu\r\nSTAT limit_maxbytes %zu",
		      items_stats().live_bytes, items_limit());
	}
	session->shown = 0;
	session->step = step_stats;
}

static void run_version(struct session *session, const struct words *words)
{
	(void)words;
	reply(session, "VERSION " VERSION);
}

/* LEVEL, which changes nothing: there is no log. */
static void run_verbosity(struct session *session, const struct words *words)
{
	uint64_t level;

	reply(session,
	      words->count == 2 && parse_number(words->at[1], UINT32_MAX, &level) ? "OK" : "ERROR");
}

static void run_quit(struct session *session, const struct words *words)
{
	(void)words;
	session->closing = true;
}

static const struct command {
	const char *name;
	size_t least, most; /* words, with the name and without "noreply" */
	bool may_be_quiet;
	void (*run)(struct session *session, const struct words *words);
} commands[] = {
	{ "set", 5, 5, true, run_storage },	   { "add", 5, 5, true, run_storage },
	{ "replace", 5, 5, true, run_storage },	   { "append", 5, 5, true, run_storage },
	{ "prepend", 5, 5, true, run_storage },	   { "cas", 6, 6, true, run_storage },
	{ "incr", 3, 3, true, run_arithmetic },	   { "decr", 3, 3, true, run_arithmetic },
	{ "delete", 2, 3, true, run_delete },	   { "touch", 3, 3, true, run_touch },
	{ "flush_all", 1, 2, true, run_flush },	   { "verbosity", 1, 2, true, run_verbosity },
	{ "stats", 1, 2, false, run_stats },	   { "version", 1, MAX_WORDS, false, run_version },
	{ "quit", 1, MAX_WORDS, false, run_quit },
};

void command_run(struct session *session, struct words *words)
{
	for (size_t i = 0; i < sizeof(commands) / sizeof(*commands); i++) {
		const struct command *const command = &commands[i];

		if (!is(words->at[0], command->name) || words->count > MAX_WORDS)
			continue;

		const bool quiet = command->may_be_quiet && words->count > command->least &&
				   is(words->at[words->count - 1], "noreply");

		words->count -= quiet;
		if (words->count < command->least || words->count > command->most)
			break;
		session->quiet = quiet;
		command->run(session, words);
		return;
	}
	reply(session, "ERROR");
}
