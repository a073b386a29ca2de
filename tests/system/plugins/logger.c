// SPDX-License-Identifier: MIT
/* The handlers are registered by a constructor, so the order of linking decides whose are first. */
#include <pthread.h>
#include <semaphore.h>

#include "logger.h"
#include "support/require.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t held, wanted;
static void (*handler_sink)(void);

static void before_fork(void)
{
	sem_post(&wanted);
	pthread_mutex_lock(&lock);
	if (handler_sink)
		handler_sink();
}

static void after_fork(void)
{
	if (handler_sink)
		handler_sink();
	pthread_mutex_unlock(&lock);
}

__attribute__((__constructor__)) static void logger_init(void)
{
	require(!sem_init(&held, 0, 0) && !sem_init(&wanted, 0, 0));
	require(!pthread_atfork(before_fork, after_fork, after_fork));
}

void logger_call_during_fork(void (*sink)(void))
{
	pthread_mutex_lock(&lock);
	sem_post(&held);
	require(!sem_wait(&wanted));
	sink();
	pthread_mutex_unlock(&lock);
}

void logger_wait_until_held(void)
{
	require(!sem_wait(&held));
}

void logger_call_from_handlers(void (*sink)(void))
{
	handler_sink = sink;
}
