// SPDX-License-Identifier: MIT
#include "options.h"

#include <inlay/inlay.h>

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define MIN_DELAY 0.1
#define MAX_DELAY 86400.0

/* What ps and a file of the process id leave around the number. */
#define BLANKS " \t\r\n"

static const char help[] =
	"Usage: inlay-slabtop [OPTION]... PID\n"
	"Show the caches, zones and budgets of a running process that uses inlay.\n"
	"\n"
	"  -o, --once           print one table with exact figures, and exit\n"
	"  -s, --sort=ORDER     size (the default) or growth\n"
	"  -d, --delay=SECONDS  the time between two readings (1)\n"
	"  -c, --classes        also list the size classes of each zone\n"
	"  -h, --help           print this text\n"
	"  -V, --version        print the release of inlay that it can read\n"
	"\n"
	"Keys: s size, g growth, r restart growth, c classes, arrows scroll, q quit.\n";

static const struct option long_options[] = {
	{ "once", no_argument, NULL, 'o' },
	{ "sort", required_argument, NULL, 's' },
	{ "delay", required_argument, NULL, 'd' },
	{ "classes", no_argument, NULL, 'c' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{ 0 },
};

static _Noreturn void refuse(const char *what, const char *word)
{
	complain("%s '%.80s'; see --help", what, word);
	exit(2);
}

/* Is @text one run of @allowed characters, between blanks, and does that run stop at @end? */
static bool is_only(const char *text, const char *allowed, const char *end)
{
	text += strspn(text, BLANKS);
	return text + strspn(text, allowed) == end && !end[strspn(end, BLANKS)];
}

static pid_t parse_pid(const char *text)
{
	char *end;
	const long long pid = strtoll(text, &end, 10);

	if (!is_only(text, "0123456789", end) || pid < 1 || pid > INT_MAX)
		refuse("expected one process id, not", text);
	return (pid_t)pid;
}

static double parse_delay(const char *text)
{
	char *end;
	const double delay = strtod(text, &end);

	if (!is_only(text, "0123456789.", end) || delay < MIN_DELAY || delay > MAX_DELAY)
		refuse("the delay is a number of seconds from 0.1 to 86400, not", text);
	return delay;
}

static enum order parse_order(const char *text)
{
	if (!strcasecmp(text, "size"))
		return BY_SIZE;
	if (!strcasecmp(text, "growth"))
		return BY_GROWTH;
	refuse("the order is size or growth, not", text);
}

/* optopt is 0 for an unknown long option, and one of ours if it got a value that it cannot take. */
static _Noreturn void refuse_option(const char *last_word)
{
	if (!optopt)
		refuse("there is no option", last_word);
	for (const struct option *option = long_options; option->name; option++) {
		if (option->val == optopt)
			refuse("no value is allowed in", last_word);
	}
	refuse("there is no option", (const char[]){ '-', (char)optopt, '\0' });
}

struct options options_parse(int argc, char **argv)
{
	struct options options = { .delay = 1 };

	for (int letter;
	     (letter = getopt_long(argc, argv, ":os:d:chV", long_options, NULL)) != -1;) {
		switch (letter) {
		case 'o':
			options.once = true;
			break;
		case 's':
			options.view.order = parse_order(optarg);
			break;
		case 'd':
			options.delay = parse_delay(optarg);
			break;
		case 'c':
			options.view.classes = true;
			break;
		case 'h':
			fputs(help, stdout);
			exit(0);
		case 'V':
			printf("inlay-slabtop %d.%d.%d\n", IL_VERSION_MAJOR, IL_VERSION_MINOR,
			       IL_VERSION_PATCH);
			exit(0);
		case ':':
			refuse("a value must follow", argv[optind - 1]);
		default:
			refuse_option(argv[optind - 1]);
		}
	}
	if (optind >= argc) {
		complain("expected a process id; see --help");
		exit(2);
	}
	options.pid = parse_pid(argv[optind]);
	if (optind + 1 < argc)
		refuse("expected one process id, but there is also", argv[optind + 1]);
	return options;
}
