/* SPDX-License-Identifier: MIT */
/*
 * memcached's text protocol, from bytes in to bytes out; it knows nothing of sockets.
 *
 * A session takes no more memory than its two buffers and two items, whatever the client does:
 * values and lists of keys pass through a piece at a time, and it stops when its output is full.
 *
 * A value is never read as commands. A refused one is skipped, and where its end is in doubt the
 * session hangs up.
 */
#ifndef SESSION_H
#define SESSION_H

#include "store.h"

#include <netinet/in.h>
#include <string.h>

/* Clients choose their dialect by this number. */
#define VERSION "1.6.0-inlay"

#define BUFFER_BYTES 16384U

struct buffer {
	size_t start, end; /* of what is waiting */
	char bytes[BUFFER_BYTES];
};

/* A storage command whose value is still arriving. */
struct upload {
	struct item *item; /* NULL if the value is to be skipped */
	size_t left;	   /* bytes of the value */
	unsigned ended;	   /* bytes seen of the "\r\n" after it */
	enum store_mode mode;
	enum {
		REPLACING,
		APPENDING,
		PREPENDING
	} joining;
	uint64_t cas, expiry;
};

struct session {
	/* Takes one step of the present command. False if it needs more input. */
	bool (*step)(struct session *session);
	bool closing; /* once the output is sent */
	bool quiet;   /* the command said "noreply" */
	struct upload upload;

	/* A retrieval. */
	bool with_cas;
	uint64_t touch;
	unsigned shown; /* size classes, by "stats" */
	struct item *download;
	size_t downloaded;

	struct buffer in, out;
};

void session_init(struct session *session);
void session_destroy(struct session *session);

/* Works until the input is used up or the output is full. Leaves the input at its buffer's start. */
void session_run(struct session *session);

/* Is it between requests, with nothing to send? */
bool session_idle(const struct session *session);

/* For commands.c and stats.c. */

/* One line, and "\r\n". Each step has room for 512 bytes. */
__attribute__((__format__(__printf__, 2, 3))) void reply(struct session *session,
							 const char *format, ...);

/* The last reply, in spite of "noreply", when there is no telling where the next command starts. */
void hang_up(struct session *session, const char *answer);

bool step_command(struct session *session);
bool step_value(struct session *session);
bool step_key(struct session *session);

/* commands.c */

#define MAX_WORDS 20U

struct words {
	struct text line;
	size_t count; /* one more than fit, if there are too many */
	struct text at[MAX_WORDS];
};

static inline bool is(struct text word, const char *string)
{
	return word.length == strlen(string) && !memcmp(word.start, string, word.length);
}

/* Starts a retrieval, whose keys need not all have arrived. Returns the words it used, or 0. */
size_t command_start_retrieval(struct session *session, const struct words *words);
void command_run(struct session *session, struct words *words);
void command_finish_upload(struct session *session, struct item *item);

/* stats.c */

/* What "stats settings" shows. Filled in before the first session starts. */
extern struct stats_settings {
	char address[INET_ADDRSTRLEN];
	unsigned port, threads, connections;
} stats_settings;

void stats_run(struct session *session, const struct words *words);

#endif
