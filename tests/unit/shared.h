/* SPDX-License-Identifier: MIT */
/* Memory that two real processes map at different addresses. Any failure aborts. */
#ifndef TEST_SHARED_H
#define TEST_SHARED_H

#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/require.h"

struct test_shared {
	void *base;
	size_t size;
	int fd;
	pid_t peer;
};

static inline void *test_shared_map(const struct test_shared *shared)
{
	void *base = mmap(NULL, shared->size, PROT_READ | PROT_WRITE, MAP_SHARED, shared->fd, 0);

	require(base != MAP_FAILED);
	return base;
}

/* Returns @size zeroed bytes. */
static inline void *test_shared_open(struct test_shared *shared, size_t size)
{
	shared->size = size;
	shared->fd = memfd_create("inlay-test", 0);
	require(shared->fd >= 0 && !ftruncate(shared->fd, (off_t)size));
	shared->base = test_shared_map(shared);
	return shared->base;
}

/* Runs @body in a peer, in which the parent's address is not mapped. */
static inline void test_shared_fork(struct test_shared *shared, bool (*body)(void *base))
{
	void *base;

	shared->peer = fork();
	require(shared->peer >= 0);
	if (shared->peer)
		return;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	base = test_shared_map(shared);
	munmap(shared->base, shared->size);
	_exit(!body(base));
}

/* Whether the peer was still running. */
static inline bool test_shared_kill(const struct test_shared *shared)
{
	int status;

	return !kill(shared->peer, SIGKILL) && waitpid(shared->peer, &status, 0) == shared->peer &&
	       WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
}

static inline void test_shared_close(const struct test_shared *shared)
{
	munmap(shared->base, shared->size);
	close(shared->fd);
}

#endif
