// SPDX-License-Identifier: MIT
/* A cache server that speaks memcached's text protocol. This thread accepts, and keeps house. */
#include "session.h"
#include "worker.h"

#include <arpa/inet.h>
#include <getopt.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#define MAX_THREADS 64
#define MAX_CONNECTIONS 4096U
#define TICK_MS 1000
#define REST_MS 250
#define COMPACT_PAUSE_MS 1 /* between steps, so that the workers get the lock */

static const char usage[] =
	"usage: cached [--port N] [--threads N] [--memory SIZE] [--listen IPV4] [--timeout S]\n"
	"  --port N       0 picks a free one (11211)\n"
	"  --threads N    that serve connections (4)\n"
	"  --memory SIZE  for items, in MiB, or with M or G after it (64)\n"
	"  --listen IPV4  there is no authentication, so think before you change it (127.0.0.1)\n"
	"  --timeout S    drop a client that stalls in mid-request for so many seconds (30)\n";

struct settings {
	struct sockaddr_in address;
	unsigned threads, timeout;
	size_t memory;
};

static _Noreturn void bad_option(const char *option, const char *wanted)
{
	fprintf(stderr, "cached: --%s takes %s, not '%s'\n", option, wanted, optarg);
	exit(2);
}

static _Noreturn void show_usage(bool asked)
{
	fputs(usage, asked ? stdout : stderr);
	exit(asked ? 0 : 2);
}

static unsigned number(const char *option, unsigned least, unsigned most, const char **unit)
{
	char *end, wanted[64];
	const unsigned long long value = strtoull(optarg, &end, 10);

	snprintf(wanted, sizeof(wanted), "a whole number from %u to %u", least, most);
	if (end == optarg || (*end && !unit) || strchr(optarg, '-') || value < least ||
	    value > most)
		bad_option(option, wanted);
	if (unit)
		*unit = end + strspn(end, " ");
	return (unsigned)value;
}

static size_t memory_size(void)
{
	const char *unit;
	const uint64_t count = number("memory", 1, 1U << 20, &unit);
	const uint64_t bytes = count << (*unit == 'G' || *unit == 'g' ? 30 : 20);

	if ((*unit && !strchr("MmGg", *unit)) ||
	    (*unit && unit[1] && strcasecmp(unit + 1, "b") != 0 &&
	     strcasecmp(unit + 1, "ib") != 0) ||
	    bytes > SIZE_MAX / 2)
		bad_option("memory", "a size such as 64, 64M or 2G");
	return (size_t)bytes;
}

static struct settings parse(int argc, char **argv)
{
	static const struct option options[] = {
		{ "port", required_argument, NULL, 'p' },
		{ "threads", required_argument, NULL, 't' },
		{ "memory", required_argument, NULL, 'm' },
		{ "listen", required_argument, NULL, 'l' },
		{ "timeout", required_argument, NULL, 'T' },
		{ "help", no_argument, NULL, 'h' },
		{ NULL, 0, NULL, 0 },
	};
	struct settings settings = {
		.address = { .sin_family = AF_INET,
			     .sin_port = htons(11211),
			     .sin_addr = { htonl(INADDR_LOOPBACK) } },
		.threads = 4,
		.timeout = 30,
		.memory = (size_t)64 << 20,
	};

	for (int option; (option = getopt_long(argc, argv, "p:t:m:l:h", options, NULL)) != -1;) {
		if (option == 'p')
			settings.address.sin_port =
				htons((uint16_t)number("port", 0, UINT16_MAX, NULL));
		else if (option == 't')
			settings.threads = number("threads", 1, MAX_THREADS, NULL);
		else if (option == 'm')
			settings.memory = memory_size();
		else if (option == 'T')
			settings.timeout = number("timeout", 1, 86400, NULL);
		else if (option != 'l')
			show_usage(option == 'h');
		else if (inet_pton(AF_INET, optarg, &settings.address.sin_addr) != 1)
			bad_option("listen", "an IPv4 address");
	}
	if (optind < argc) {
		fprintf(stderr, "cached: unexpected argument '%s'\n%s", argv[optind], usage);
		exit(2);
	}
	return settings;
}

static _Noreturn void die(const char *doing)
{
	fprintf(stderr, "cached: cannot %s: %s\n", doing, strerror(errno));
	exit(1);
}

/* Sets the port in @address, if the system chose it. */
static int listen_on(struct sockaddr_in *address)
{
	const int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), on = 1;
	socklen_t length = sizeof(*address);

	/* Accepted sockets inherit TCP_NODELAY. */
	if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) ||
	    setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)) ||
	    bind(listener, (struct sockaddr *)address, length) || listen(listener, SOMAXCONN) ||
	    getsockname(listener, (struct sockaddr *)address, &length))
		die("listen");
	return listener;
}

/* Before any thread starts, so that they all inherit the mask. */
static int catch_signals(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGINT);
	sigprocmask(SIG_BLOCK, &set, NULL);

	const int signals = signalfd(-1, &set, SFD_CLOEXEC);

	if (signals < 0)
		die("catch signals");
	return signals;
}

static void serve(int signals, int listener, struct worker **workers, unsigned threads)
{
	struct pollfd fds[] = { { signals, POLLIN, 0 }, { listener, POLLIN, 0 } };
	static struct il_timer_wheel wheel;
	static struct il_timer tick;
	bool compacting = false;

	il_timer_arm(&tick, &wheel, store_now());
	for (unsigned turn = 0;;) {
		const int most_ms = compacting ? COMPACT_PAUSE_MS : fds[1].events ? -1 : REST_MS;
		const int timeout =
			il_timer_wheel_timeout_at_most(&wheel, store_now(), 1000, most_ms);

		if (poll(fds, 2, timeout) > 0 && fds[0].revents)
			return;

		const int socket = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

		/* Out of descriptors, the listener would stay ready: rest it for a while. */
		fds[1].events = socket < 0 && errno != EAGAIN ? 0 : POLLIN;
		if (socket >= 0) {
			worker_give(workers[turn], socket);
			turn = turn + 1 < threads ? turn + 1 : 0;
		}
		il_timer_wheel_advance(&wheel, store_now());
		if (il_timer_wheel_pop(&wheel)) {
			il_timer_arm(&tick, &wheel, store_now() + TICK_MS);
			store_tick();
			il_cache_reap_all();
			compacting = true;
		}
		compacting = compacting && store_compact();
	}
}

int main(int argc, char **argv)
{
	struct settings settings = parse(argc, argv);
	const int signals = catch_signals();
	const int listener = listen_on(&settings.address);
	static struct worker *workers[MAX_THREADS];
	bool clean = true;

	stats_settings = (struct stats_settings){
		.port = ntohs(settings.address.sin_port),
		.threads = settings.threads,
		.connections = MAX_CONNECTIONS / settings.threads * settings.threads,
	};
	inet_ntop(AF_INET, &settings.address.sin_addr, stats_settings.address, INET_ADDRSTRLEN);
	if (!store_init(settings.memory))
		die("make the store");
	for (unsigned i = 0; i < settings.threads; i++) {
		workers[i] = worker_start(MAX_CONNECTIONS / settings.threads, settings.timeout);
		if (!workers[i])
			die("start a thread");
	}
	printf("cached: listening on %s:%u\n", stats_settings.address, stats_settings.port);
	fflush(stdout);

	serve(signals, listener, workers, settings.threads);

	close(listener);
	close(signals);
	for (unsigned i = 0; i < settings.threads; i++)
		clean &= worker_stop(workers[i]);
	clean &= store_destroy();
	if (!clean)
		fputs("cached: a cache still has live objects\n", stderr);
	return !clean;
}
