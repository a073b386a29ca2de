// SPDX-License-Identifier: MIT
/* A thread that is cancelled in the middle of a write leaves no lock, and no half of a message. */
#include "../../../lib/slab/debug/warning.h"
#include "fixture.h"

struct victim {
	void (*job)(void);
	bool finished;
	char said[16 * KIB];
	size_t length;
};

/* Like write(), a cancellation point. The request arrives just as the stream is being written. */
static ssize_t write_and_be_cancelled(void *cookie, const char *text, size_t bytes)
{
	struct victim *const victim = cookie;

	require(!pthread_cancel(pthread_self()));
	pthread_testcancel();
	require(victim->length + bytes < sizeof(victim->said));
	memcpy(victim->said + victim->length, text, bytes);
	victim->length += bytes;
	return (ssize_t)bytes;
}

static void *run_job(void *arg)
{
	struct victim *const victim = arg;

	victim->job();
	victim->finished = true;
	pthread_testcancel();
	return NULL;
}

/* @job writes to stderr a message that has @text. The thread must die only after it. */
static void cancel_in(void (*job)(void), const char *text)
{
	struct victim victim = { .job = job };
	FILE *const real = stderr;
	FILE *const out = fopencookie(&victim, "w",
				      (cookie_io_functions_t){ .write = write_and_be_cancelled });
	void *result;

	require(out && !setvbuf(out, NULL, _IONBF, 0));
	stderr = out;
	pthread_join(spawn(run_job, &victim), &result);
	stderr = real;
	require(result == PTHREAD_CANCELED, "%s: the request was lost", text);
	require(!ftrylockfile(out), "%s: the stream is still locked", text);
	funlockfile(out);
	require(victim.finished && strstr(victim.said, text), "%s: %s", text, victim.said);
	fclose(out);
}

static void create_a_cache(void)
{
	require(!il_cache_destroy(plain_cache(8)));
}

Test(slab, cancellation_waits_for_a_warning)
{
	setenv("INLAY_DEBUG", "posion:sokc", 1);
	cancel_in(create_a_cache, "\"posion\"; expected");
	cancel_in(il_warn_pending, "\"sokc\"; expected");
}

static void print_slabinfo(void)
{
	require(!il_cache_print_slabinfo(stderr));
}

static void print_prometheus(void)
{
	require(!il_cache_print_prometheus(stderr));
}

Test(slab, cancellation_waits_for_a_report)
{
	struct il_cache *const cache = plain_cache(8);

	cancel_in(print_slabinfo, " : slabdata  ");
	cancel_in(print_prometheus, "cause=\"injected\"");
	require(!il_cache_destroy(cache));
}
