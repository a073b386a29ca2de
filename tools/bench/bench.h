/* SPDX-License-Identifier: MIT */
/*
 * What every benchmark program needs, in C or C++. Compile with _GNU_SOURCE.
 *
 * A program measures one contender on one workload and tells the driver on standard output, by
 * bench_result() and bench_version(). If anything is amiss it calls bench_fail(), which ends the
 * whole run: a wrong figure is worse than none.
 */
#ifndef BENCH_H
#define BENCH_H

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define BENCH_WARM_UP_NS 10000000U
#define BENCH_MEASURE_NS 50000000U

#define BENCH_INLINE inline __attribute__((__always_inline__))

__attribute__((__noreturn__, __cold__, __format__(__printf__, 1, 2))) static inline void
bench_fail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	_exit(EXIT_FAILURE);
}

/* @metric is one word. A row reads "time" unless it names another. */
static inline void bench_result(const char *metric, double value)
{
	printf("result %s %.9g\n", metric, value);
}

/* Names the code that was measured, as it reports itself. */
static inline void bench_version(const char *name, const char *version)
{
	printf("version %s %s\n", name, version);
}

/* A decimal command-line argument between @least and @most. */
static inline size_t bench_number(const char *text, size_t least, size_t most)
{
	char *end;
	const unsigned long long value = strtoull(text, &end, 10);

	if (end == text || *end || value < least || value > most)
		bench_fail("'%s' is not a number from %zu to %zu", text, least, most);
	return (size_t)value;
}

/* The compiler must finish every store before this, and load everything anew after it. */
static BENCH_INLINE void bench_barrier(void)
{
	__asm__ __volatile__("" : : : "memory");
}

/* A barrier that also makes the compiler forget where @pointer came from. */
static BENCH_INLINE void *bench_hide(void *pointer)
{
	__asm__ __volatile__("" : "+r"(pointer) : : "memory");
	return pointer;
}

/* Makes the compiler compute @value. */
static BENCH_INLINE void bench_keep(uint64_t value)
{
	__asm__ __volatile__("" : : "r"(value));
}

static inline uint64_t bench_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

/*
 * Calls @batch until @ns have passed, and twice at least. A batch returns how many operations it
 * did, which should be enough to dwarf one reading of the clock. Returns nanoseconds an operation.
 */
static inline double bench_time(size_t (*batch)(void *arg), void *arg, uint64_t ns)
{
	const uint64_t start = bench_now_ns();
	uint64_t operations = batch(arg);
	uint64_t elapsed;

	do {
		operations += batch(arg);
		elapsed = bench_now_ns() - start;
	} while (elapsed < ns);
	return (double)elapsed / (double)operations;
}

/* Below @bound, from any seed, by two multiplications: the top half of a 64-bit LCG, scaled. */
static BENCH_INLINE uint32_t bench_random_below(uint64_t *state, uint32_t bound)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (uint32_t)((*state >> 32) * bound >> 32);
}

/* 64 good bits, for keys (SplitMix64). No value comes twice from one seed. */
static inline uint64_t bench_random(uint64_t *state)
{
	uint64_t bits = *state += 0x9e3779b97f4a7c15ULL;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
	return bits ^ bits >> 31;
}

/* Zeroed, resident memory for the harness, taken from no contender and never given back. */
static inline void *bench_map(size_t bytes)
{
	void *const memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
				  MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (memory == MAP_FAILED)
		bench_fail("cannot map %zu bytes: %s", bytes, strerror(errno));
	return memory;
}

/* Resident anonymous bytes. smaps walks the page tables, where statm only estimates. No malloc. */
static inline size_t bench_resident(void)
{
	static const char path[] = "/proc/self/smaps_rollup";
	static const char key[] = "\nAnonymous:";
	char text[4096] = "";
	const int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0 || read(fd, text, sizeof(text) - 1) < 0)
		bench_fail("%s: %s", path, strerror(errno));
	close(fd);

	const char *const line = strstr(text, key);

	if (!line)
		bench_fail("%s has no count of anonymous memory", path);
	return (size_t)strtoull(line + strlen(key), NULL, 10) * 1024;
}

/* Binds this thread to the @nth of the CPUs that it may use now, wrapping round. */
static inline void bench_pin(unsigned nth)
{
	cpu_set_t cpus;
	size_t cpu = 0;

	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		bench_fail("sched_getaffinity: %s", strerror(errno));
	nth %= (unsigned)CPU_COUNT(&cpus);
	while (!CPU_ISSET(cpu, &cpus) || nth--)
		cpu++;
	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		bench_fail("sched_setaffinity: %s", strerror(errno));
}

#endif
