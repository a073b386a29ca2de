// SPDX-License-Identifier: MIT
/* What each command means. */
#include "session.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define BAD_FORMAT "CLIENT_ERROR bad command line format"
#define NO_MEMORY "SERVER_ERROR out of memory storing object"

/* A longer time is a date. */
#define MAX_RELATIVE_SECONDS ((uint64_t)30 * 24 * 60 * 60)

/* As is(), in either case. */
static bool resembles(struct text word, const char *string)
{
	return word.length == strlen(string) && !strncasecmp(word.start, string, word.length);
}

static bool is_blank(char byte)
{
	return !byte || isspace((unsigned char)byte);
}

/* Digits, perhaps after a "+". A tab or a stray "\r" may follow them. */
static bool parse_number(struct text word, uint64_t most, uint64_t *number)
{
	while (word.length && is_blank(word.start[word.length - 1]))
		word.length--;
	*number = 0;
	for (size_t i = word.length > 1 && word.start[0] == '+'; i < word.length; i++) {
		const unsigned digit = (unsigned)(word.start[i] - '0');

		if (digit > 9 || *number > (most - digit) / 10)
			return false;
		*number = *number * 10 + digit;
	}
	return word.length > 0;
}

/* The first word of a value, which white space may pad on either side. */
static bool parse_counter(struct text value, uint64_t *number)
{
	size_t start = 0, end;

	while (start < value.length && isspace((unsigned char)value.start[start]))
		start++;
	for (end = start; end < value.length && !is_blank(value.start[end]);)
		end++;
	return parse_number((struct text){ value.start + start, end - start }, UINT64_MAX, number);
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

/* Takes the value that follows out of the commands' way: it is skipped unless it gets an item. */
static bool expect_value(struct session *session, struct text length_word, uint64_t *length)
{
	if (!parse_number(length_word, INT32_MAX - 2, length))
		return false;
	session->upload = (struct upload){ .left = (size_t)*length };
	session->step = step_value;
	return true;
}

/*
 * set, add, replace, append, prepend, cas: KEY FLAGS EXPIRY BYTES [CAS] [noreply]
 *
 * Old clients send one spare word in place of "noreply". A key with a space in it also adds a word,
 * and moves BYTES, so a line with a spare word is believed only if all the rest is right.
 */
static void run_storage(struct session *session, const struct words *words)
{
	const struct text name = words->at[0], key = words->at[1];
	const size_t needed = resembles(name, "cas") ? 6 : 5;
	const bool noreply =
		words->count <= MAX_WORDS && is(words->at[words->count - 1], "noreply");
	const bool spare = !noreply && words->count == needed + 1;
	const bool known = is(name, "set") || is(name, "add") || is(name, "replace") ||
			   is(name, "append") || is(name, "prepend") || is(name, "cas");
	const char *const refusal = known ? BAD_FORMAT : "ERROR";
	struct upload *const upload = &session->upload;
	uint64_t flags, length;

	if (words->count - noreply - spare != needed) {
		hang_up(session, "ERROR");
		return;
	}
	if (!expect_value(session, words->at[4], &length)) {
		hang_up(session, refusal);
		return;
	}
	session->quiet = known && noreply;
	upload->mode = is(name, "set") ? STORE_SET :
		       is(name, "add") ? STORE_ADD :
		       is(name, "cas") ? STORE_CAS :
					 STORE_REPLACE;
	upload->joining = is(name, "append")  ? APPENDING :
			  is(name, "prepend") ? PREPENDING :
						REPLACING;
	if (!known || key.length > MAX_KEY || !parse_number(words->at[2], UINT32_MAX, &flags) ||
	    !parse_expiry(words->at[3], &upload->expiry) ||
	    (upload->mode == STORE_CAS && !parse_number(words->at[5], UINT64_MAX, &upload->cas))) {
		if (spare)
			hang_up(session, refusal);
		else
			reply(session, "%s", refusal);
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

/* ms: KEY BYTES FLAG..., which is refused. A flag starts with a letter, unlike a moved BYTES. */
static void run_meta_set(struct session *session, const struct words *words)
{
	bool believed = words->count >= 3 && words->count <= MAX_WORDS;
	uint64_t length;

	for (size_t i = 3; believed && i < words->count; i++)
		believed = isalpha((unsigned char)words->at[i].start[0]);
	if (believed && expect_value(session, words->at[2], &length))
		reply(session, "ERROR");
	else
		hang_up(session, "ERROR");
}

/*
 * Replaces @old, unless another thread has, by an item with the value @head + @tail, which spaces
 * pad to the length of the old one. False if there is no memory.
 */
static bool rewrite(const struct item *old, struct text head, struct text tail,
		    enum store_result *result)
{
	const size_t used = head.length + tail.length;
	const uint32_t length = used > old->length ? (uint32_t)used : old->length;
	struct item *const item = store_create_item(item_key(old), length);

	if (!item)
		return false;
	item->flags = old->flags;
	memset(mempcpy(mempcpy(item_value(item), head.start, head.length), tail.start, tail.length),
	       ' ', length - used);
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
	for (struct item *old; fits && result != STORED && result != NOT_STORED &&
			       (old = store_touch(item_key(item), KEEP_EXPIRY));
	     item_put(old)) {
		if (old->length + item->length > MAX_VALUE)
			result = NOT_STORED;
		else if (upload->joining == APPENDING)
			fits = rewrite(old, value_of(old), value_of(item), &result);
		else
			fits = rewrite(old, value_of(item), value_of(old), &result);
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
		} else if (!parse_counter(value_of(old), &number)) {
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

/* The commands that carry no value. */
static const struct command {
	const char *name;
	size_t least, most; /* words, with the name and without "noreply" */
	bool may_be_quiet;
	void (*run)(struct session *session, const struct words *words);
} commands[] = {
	{ "incr", 3, 3, true, run_arithmetic },
	{ "decr", 3, 3, true, run_arithmetic },
	{ "delete", 2, 3, true, run_delete },
	{ "touch", 3, 3, true, run_touch },
	{ "flush_all", 1, 2, true, run_flush },
	{ "verbosity", 1, 2, true, run_verbosity },
	{ "stats", 1, MAX_WORDS, false, stats_run },
	{ "version", 1, MAX_WORDS, false, run_version },
	{ "quit", 1, MAX_WORDS, false, run_quit },
};

static const char *const storage_names[] = { "set",	"add", "replace", "append",
					     "prepend", "cas", NULL };

/* No value follows these either: retrievals that did not start, and what only memcached has. */
static const char *const other_names[] = {
	"get",	    "gets", "gat",   "gats", "mg",	    "md",    "ma",
	"me",	    "mn",   "slabs", "lru",  "lru_crawler", "watch", "cache_memlimit",
	"shutdown", NULL
};

static bool resembles_any(struct text word, const char *const *names)
{
	while (*names && !resembles(word, *names))
		names++;
	return *names != NULL;
}

static void run_simple(struct session *session, const struct command *command, struct words *words)
{
	const bool quiet = command->may_be_quiet && words->count > command->least &&
			   words->count <= MAX_WORDS && is(words->at[words->count - 1], "noreply");

	words->count -= quiet;
	if (!is(words->at[0], command->name) || words->count < command->least ||
	    words->count > command->most) {
		reply(session, "ERROR");
		return;
	}
	session->quiet = quiet;
	command->run(session, words);
}

static const struct command *find_simple(struct text name)
{
	for (size_t i = 0; i < sizeof(commands) / sizeof(*commands); i++) {
		if (resembles(name, commands[i].name))
			return &commands[i];
	}
	return NULL;
}

static bool has_digit(struct text line)
{
	for (size_t i = 0; i < line.length; i++) {
		if (isdigit((unsigned char)line.start[i]))
			return true;
	}
	return false;
}

void command_run(struct session *session, struct words *words)
{
	const struct text name = words->at[0];
	const struct command *const simple = find_simple(name);

	if (simple)
		run_simple(session, simple, words);
	else if (resembles_any(name, storage_names))
		run_storage(session, words);
	else if (resembles(name, "ms"))
		run_meta_set(session, words);
	else if (resembles_any(name, other_names) || !has_digit(words->line))
		reply(session, "ERROR");
	else /* The number may be the length of a value. */
		hang_up(session, "ERROR");
}
