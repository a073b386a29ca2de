// SPDX-License-Identifier: MIT
/* Usage: step SUBJECT. The single-stepper, and the search through the states that it finds. */
#include "step.h"

#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_BYTES 1024
#define MOST_STATES 4096

static void *shared;
static unsigned long steps, judged;

/* The distinct states of one proof, in the order of the kills that it takes to reach them. */
static _Alignas(64) unsigned char states[MOST_STATES][MOST_BYTES];
static size_t nr_states;

static void note_state(size_t size)
{
	for (size_t i = nr_states; i--;)
		if (!memcmp(states[i], shared, size))
			return;
	require(nr_states < MOST_STATES);
	memcpy(states[nr_states++], shared, size);
}

static int next_stop(pid_t child)
{
	int status;

	require(waitpid(child, &status, 0) == child && WIFSTOPPED(status), "is ptrace() allowed?");
	return WSTOPSIG(status);
}

static void step_through(void (*function)(void *), const void *from, size_t size)
{
	static unsigned char last[MOST_BYTES];
	pid_t child;
	int stop;

	memcpy(shared, from, size);
	memcpy(last, from, size);
	note_state(size);
	child = fork();
	require(child >= 0);
	if (!child) {
		const pid_t self = getpid();

		if (prctl(PR_SET_PDEATHSIG, SIGKILL) || ptrace(PTRACE_TRACEME, 0, NULL, NULL))
			_exit(1);
		kill(self, SIGSTOP);
		function(shared);
		kill(self, SIGSTOP);
		_exit(1);
	}
	require(next_stop(child) == SIGSTOP);
	do {
		require(!ptrace(PTRACE_SINGLESTEP, child, NULL, NULL));
		stop = next_stop(child);
		steps++;
		if (memcmp(last, shared, size) != 0) {
			memcpy(last, shared, size);
			note_state(size);
		}
	} while (stop == SIGTRAP);
	require(stop == SIGSTOP, "the child got signal %d", stop);
	require(!kill(child, SIGKILL) && waitpid(child, NULL, 0) == child);
}

void prove(const struct proof *proof, const void *before, unsigned int kills, const char *format,
	   ...)
{
	static _Alignas(64) unsigned char copy[MOST_BYTES];
	char name[200];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(name, sizeof(name), format, arguments);
	va_end(arguments);
	require(proof->size <= MOST_BYTES);

	nr_states = 0;
	step_through(proof->call, before, proof->size);
	for (size_t i = 0, round = 1; i < nr_states; round++) {
		for (const size_t end = nr_states; i < end; i++, judged++) {
			const char *broken;

			memcpy(copy, states[i], proof->size);
			proof->recover(copy);
			broken = proof->judge(copy);
			require(!broken, "%s, state %zu, after kill %zu: %s", name, i, round,
				broken);
			if (round < kills)
				step_through(proof->recover, states[i], proof->size);
		}
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} subjects[] = {
		{ "freelists", prove_freelists },   { "index_list", prove_index_list },
		{ "index_ring", prove_index_ring }, { "static_list", prove_static_list },
		{ "sample", prove_sample },
	};
	cpu_set_t here;

	/* Parent and child take turns, which is several times faster on one processor. */
	CPU_ZERO(&here);
	CPU_SET(sched_getcpu(), &here);
	require(!sched_setaffinity(0, sizeof(here), &here));
	shared = mmap(NULL, MOST_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	require(shared != MAP_FAILED);

	for (size_t i = 0; i < sizeof(subjects) / sizeof(*subjects); i++)
		if (argc == 2 && !strcmp(argv[1], subjects[i].name))
			subjects[i].run();
	require(judged, "name one subject");
	printf("%lu instructions, %lu states\n", steps, judged);
	return 0;
}
