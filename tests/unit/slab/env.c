// SPDX-License-Identifier: MIT
#include "../../../lib/slab/debug/env.h"
#include "../../../lib/slab/debug/warning.h"
#include "fixture.h"

#include <inlay/zone.h>
#include <sys/wait.h>

#define ALL IL_CACHE_DEBUG
#define FREE IL_CACHE_CHECK_FREE
#define RED IL_CACHE_RED_ZONE
#define POISON IL_CACHE_POISON
#define TRACK IL_CACHE_TRACK

static const char *const names[] = { "struct conn", "sock", "rx ring" };

/*
 * Reads @value for each name, and does as at exit. What that printed must be one line that has
 * @complaint, or nothing. A test can draw each warning only once.
 */
static void read_value(const char *value, struct il_env *envs, const char *complaint)
{
	FILE *const real = stderr;
	char said[1024] = "";

	setenv("INLAY_DEBUG", value, 1);
	stderr = fmemopen(said, sizeof(said), "w");
	for (size_t i = 0; i < COUNT_OF(names); i++)
		envs[i] = il_env_read(names[i]);
	il_warn_pending();
	fclose(stderr);
	stderr = real;

	if (!complaint) {
		cr_expect_str_empty(said, "%s: %s", value, said);
		return;
	}
	cr_expect(strstr(said, complaint) && strstr(said, "redzone, poison, track") &&
			  strchr(said, '\n') == said + strlen(said) - 1,
		  "%s: %s", value, said);
}

Test(slab, inlay_debug_picks_checks_and_caches_or_says_why_not)
{
	char longest_pattern[400] = "poison:sock,", long_pattern[400] = "";

	memset(longest_pattern + strlen(longest_pattern), '*', 255);
	memset(long_pattern, '*', 256);

	const struct {
		const char *value;
		unsigned checks[COUNT_OF(names)];
		const char *complaint;
	} cases[] = {
		{ "", { 0, 0, 0 }, NULL },
		{ "0", { 0, 0, 0 }, NULL },
		{ "False", { 0, 0, 0 }, NULL },
		{ "1", { ALL, ALL, ALL }, NULL },
		{ "TRUE", { ALL, ALL, ALL }, NULL },
		{ " \"All\"\r\n", { ALL, ALL, ALL }, NULL },
		{ "*", { ALL, ALL, ALL }, NULL },
		{ "on;none;yes:sock", { 0, ALL, 0 }, NULL },
		{ "free:", { FREE, FREE, FREE }, NULL },
		{ "free: ,;off:sock", { FREE, 0, FREE }, NULL },
		{ "RedZone , 'poison', : CONN", { RED | POISON, 0, 0 }, NULL },
		{ "redzone:struct  conn , s?ck,", { RED, RED, 0 }, NULL },
		{ "poison:conn sock", { POISON, POISON, 0 }, NULL },
		{ "poison:\"conn\" \"sock\"", { POISON, POISON, 0 }, NULL },
		{ "poison:conn|sock", { POISON, POISON, 0 }, NULL },
		{ "poison:'rx ring'", { 0, 0, POISON }, NULL },
		{ "poison:rx?ring", { 0, 0, POISON }, NULL },
		{ "poison:rx *", { 0, 0, POISON }, NULL },
		{ "conn*,sock", { ALL, ALL, 0 }, NULL },
		{ "struct c*", { ALL, 0, 0 }, NULL },
		{ "[r]x*", { 0, 0, ALL }, NULL },
		{ ":sock", { 0, ALL, 0 }, NULL },
		{ "track;\npoison:sock;", { TRACK, TRACK | POISON, TRACK }, NULL },
		{ "all;off:sock", { ALL, 0, ALL }, NULL },
		{ longest_pattern, { POISON, POISON, POISON }, NULL },
		{ "sock", { 0, 0, 0 }, "bad number \"sock\"" },
		{ "Posion,track:sock", { 0, TRACK, 0 }, "bad number \"Posion\"" },
		{ "poison+track", { 0, 0, 0 }, "bad number \"poison+track\"" },
		{ "check_free", { 0, 0, 0 }, "bad number \"check_free\"" },
		{ "a\033[2J\n\"\xff:", { 0, 0, 0 }, "\"a\\\\x1b[2J\\n\\\"\\\\xff\"" },
		{ long_pattern, { 0, 0, 0 }, "matched \"***" },
		{ "poison,conn*", { ALL, 0, 0 }, "matched \"poison\"" },
		{ "poison:conn,track", { POISON, 0, 0 }, "matched \"track\"" },
		{ "poison:conn sokc", { POISON, 0, 0 }, "matched \"sokc\"" },
		{ "all;off:packet", { ALL, ALL, ALL }, "matched \"packet\"" },
		{ "all:!conn", { 0, 0, 0 }, "matched \"!conn\"" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct il_env envs[COUNT_OF(names)];

		read_value(cases[i].value, envs, cases[i].complaint);
		for (size_t j = 0; j < COUNT_OF(names); j++)
			cr_expect_eq(envs[j].checks, cases[i].checks[j], "%s gives %s %#x",
				     cases[i].value, names[j], envs[j].checks);
	}
}

Test(slab, inlay_debug_reads_a_number_whole_or_not_at_all)
{
	const struct {
		const char *value;
		struct il_faults faults;
		const char *complaint;
	} cases[] = {
		{ "fail=100", { .every = 100 }, NULL },
		{ "FAIL = 3 : conn", { .every = 3 }, NULL },
		{ "fail=3:sock", { .every = 0 }, NULL },
		{ "fail=3;off", { .every = 0 }, NULL },
		{ "fail=25 %, seed=7", { .chance = IL_FAULT_CERTAIN / 4, .seed = 7 }, NULL },
		{ "fail=.5", { .chance = IL_FAULT_CERTAIN / 2 }, NULL },
		{ "fail=100%", { .chance = IL_FAULT_CERTAIN }, NULL },
		{ "fail=0,1", { .every = 0 }, "\"fail=0,1\"" },
		{ "fail=2,5%", { .every = 0 }, "\"fail=2,5%\"" },
		{ "fail=1,000", { .every = 0 }, "\"fail=1,000\"" },
		{ "fail=.", { .every = 0 }, "\"fail=.\"" },
		{ "fail=0.1.2", { .every = 0 }, "\"fail=0.1.2\"" },
		{ "fail=5%%", { .every = 0 }, "\"fail=5%%\"" },
		{ "seed=.5", { .seed = 0 }, "\"seed=.5\"" },
		{ "fail=1.5", { .every = 0 }, "\"fail=1.5\"" },
		{ "fail=1e3", { .every = 0 }, "\"fail=1e3\"" },
		{ "fail=-1", { .every = 0 }, "\"fail=-1\"" },
		{ "fail=", { .every = 0 }, "\"fail=\"" },
		{ "seed=4294967296", { .seed = 0 }, "\"seed=4294967296\"" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct il_faults *const want = &cases[i].faults;
		struct il_env envs[COUNT_OF(names)];

		read_value(cases[i].value, envs, cases[i].complaint);
		cr_expect(envs->faults.every == want->every &&
				  envs->faults.chance == want->chance &&
				  envs->faults.seed == want->seed && !envs->checks,
			  "%s", cases[i].value);
	}
}

Test(slab, inlay_debug_asks_for_sampling_only_by_name)
{
	static const struct {
		const char *value;
		size_t every;
		bool guard;
		const char *complaint;
	} cases[] = {
		{ "all", 0, false, NULL },
		{ "sample=500", 500, false, NULL },
		{ "sample=500:sock", 0, false, NULL },
		{ "guard", 10000, true, NULL },
		{ "guard,sample=7", 7, true, NULL },
		{ "sample=7;guard:conn", 7, true, NULL },
		{ "sample=0,guard", 0, true, NULL },
		{ "guard;sample=0:conn", 0, true, NULL },
		{ "sample=7,guard;off", 0, false, NULL },
		{ "sample=7;off;guard", 10000, true, NULL },
		{ "sample=1%", 0, false, "\"sample=1%\"" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct il_env envs[COUNT_OF(names)];

		read_value(cases[i].value, envs, cases[i].complaint);
		cr_expect_eq(envs->sampling.every, cases[i].every, "%s", cases[i].value);
		cr_expect_eq(envs->sampling.guard, cases[i].guard, "%s", cases[i].value);
	}
}

Test(slab, inlay_debug_names_at_exit_each_pattern_that_never_matched)
{
	FILE *const log = tmpfile();
	char said[1024] = "";
	int status;

	require(log);

	const pid_t child = fork();

	if (!child) {
		dup2(fileno(log), STDERR_FILENO);
		setenv("INLAY_DEBUG", "poison:early,typo;track:late,typo", 1);
		il_cache_destroy(il_cache_create("early", 8, 0, NULL));
		il_zone_destroy(il_zone_create("late", NULL));
		unsetenv("INLAY_DEBUG");
		fputs("exiting\n", stderr);
		exit(0);
	}
	require(waitpid(child, &status, 0) == child && !status);
	require(pread(fileno(log), said, sizeof(said) - 1, 0) > 0);
	fclose(log);
	cr_expect_str_eq(said,
			 "exiting\ninlay: INLAY_DEBUG: no cache or zone matched \"typo\"; "
			 "expected WORD,...:PATTERN,...;... with the words all, free, redzone, "
			 "poison, track, sample=N, guard, fail=N, fail=P%, seed=N, off\n");
}

Test(slab, inlay_checker_can_ask_for_passthrough)
{
	setenv("INLAY_CHECKER", "passthrough", 1);
	cr_expect_eq(il_env_read("any").checker, IL_WISH_PASSTHROUGH);
	unsetenv("INLAY_CHECKER");
	cr_expect_eq(il_env_read("any").checker, IL_WISH_NONE);
}

Test(slab, inlay_membarrier_is_read_as_typed_and_a_slip_means_off)
{
	static const struct {
		const char *value;
		bool off, complains;
	} cases[] = {
		{ "", false, false },
		{ "on", false, false },
		{ " \"Yes\"\r\n", false, false },
		{ "1", false, false },
		{ "off", true, false },
		{ "OFF\r", true, false },
		{ "'0'", true, false },
		{ "Disabled", true, true },
		{ "of", true, true },
		{ "on, really", true, true },
	};
	FILE *const real = stderr;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char said[256] = "";

		setenv("INLAY_MEMBARRIER", cases[i].value, 1);
		stderr = fmemopen(said, sizeof(said), "w");

		const bool off = il_env_read("any").no_membarrier;

		fclose(stderr);
		stderr = real;
		cr_expect_eq(off, cases[i].off, "%s", cases[i].value);
		cr_expect_eq(strstr(said, "on or off") != NULL, cases[i].complains, "%s", said);
	}
}
