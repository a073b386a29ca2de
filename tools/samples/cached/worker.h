/* SPDX-License-Identifier: MIT */
/* A thread that serves its own connections from an epoll loop. */
#ifndef WORKER_H
#define WORKER_H

#include <stdbool.h>
#include <stddef.h>

struct worker;

/* It drops a client that stalls in mid-request for @patience seconds. NULL and errno. */
struct worker *worker_start(size_t max_connections, unsigned patience);

/* The worker takes @socket, or closes it. */
void worker_give(struct worker *worker, int socket);

/* Closes its connections and frees it. False if something has leaked. */
bool worker_stop(struct worker *worker);

#endif
