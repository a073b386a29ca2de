/* SPDX-License-Identifier: MIT */
/* A shared library that knows nothing of inlay, and guards its lock with fork handlers. */
#ifndef TEST_LOGGER_H
#define TEST_LOGGER_H

/* Takes the lock, waits until a fork() wants it, and only then calls @sink and unlocks. */
void logger_call_during_fork(void (*sink)(void));

/* Returns once another thread's logger_call_during_fork() has the lock. */
void logger_wait_until_held(void);

/* Has each of the three handlers call @sink, under the lock. */
void logger_call_from_handlers(void (*sink)(void));

#endif
