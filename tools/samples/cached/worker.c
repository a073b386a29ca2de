// SPDX-License-Identifier: MIT
#include "worker.h"

#include "session.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#define MAX_EVENTS 64
#define MAX_SENDS 16 /* for one connection, before the others have a turn */

struct conn {
	int socket;
	uint32_t events;
	bool lingering;
	il_handle handle; /* what epoll holds, so an event for a closed one finds nothing */
	struct il_timer stall;
	struct session *session;
};

struct worker {
	pthread_t thread;
	int epoll;
	int inbox[2]; /* a pipe of new sockets; its end is the order to stop */
	uint64_t patience;
	struct il_pool *conns;
	struct il_cache *sessions;
	struct il_timer_wheel stalls;
};

/* The pool's destructor. */
static void conn_destroy(void *object, void *arg)
{
	const struct worker *const worker = arg;
	struct conn *const conn = object;

	close(conn->socket);
	il_timer_cancel(&conn->stall);
	if (conn->session)
		session_destroy(conn->session);
	il_cache_free(worker->sessions, conn->session);
}

static bool conn_watch(const struct worker *worker, struct conn *conn, uint32_t events)
{
	struct epoll_event event = { .events = events, .data.u64 = conn->handle.bits };
	const uint32_t before = conn->events;

	conn->events = events;
	return events == before || !epoll_ctl(worker->epoll, before ? EPOLL_CTL_MOD : EPOLL_CTL_ADD,
					      conn->socket, &event);
}

static void refuse(int socket)
{
	static const char message[] = "SERVER_ERROR too many open connections\r\n";

	send(socket, message, sizeof(message) - 1, MSG_NOSIGNAL);
	close(socket);
}

static void conn_open(struct worker *worker, int socket)
{
	il_handle handle;
	struct conn *const conn = il_pool_add(worker->conns, &handle);

	if (!conn) {
		refuse(socket);
		return;
	}
	*conn = (struct conn){ .socket = socket, .handle = handle };
	conn->session = il_cache_alloc(worker->sessions);
	if (conn->session)
		session_init(conn->session);
	if (!conn->session || !conn_watch(worker, conn, EPOLLIN))
		il_pool_remove(worker->conns, handle);
}

/*
 * Ends the output, and discards input until the client closes or its time is up. A close() with
 * input unread would reset the connection, and lose the replies that are still on their way.
 */
static bool conn_linger(struct worker *worker, struct conn *conn, uint64_t now)
{
	conn->lingering = true;
	il_timer_arm(&conn->stall, &worker->stalls, now + worker->patience);
	return !shutdown(conn->socket, SHUT_WR) && conn_watch(worker, conn, EPOLLIN);
}

/* False when the connection is over. It reads only once all output is sent: that is the bound. */
static bool conn_serve(struct worker *worker, struct conn *conn, uint64_t now)
{
	struct session *const session = conn->session;
	struct buffer *const in = &session->in, *const out = &session->out;

	if (conn->events == EPOLLIN) {
		const ssize_t got =
			recv(conn->socket, in->bytes + in->end, BUFFER_BYTES - in->end, 0);

		if (got <= 0)
			return got < 0 && errno == EAGAIN;
		if (conn->lingering)
			return true;
		in->end += (size_t)got;
	}
	session_run(session);
	for (int sends = 0; out->end && sends < MAX_SENDS; sends++) {
		const ssize_t sent = send(conn->socket, out->bytes, out->end, MSG_NOSIGNAL);

		if (sent < 0 && errno != EAGAIN)
			return false;
		if (sent < 0)
			break;
		out->start = (size_t)sent;
		session_run(session);
	}
	if (session->closing && !out->end) {
		in->end = 0;
		return conn_linger(worker, conn, now);
	}
	if (session_idle(session))
		il_timer_cancel(&conn->stall);
	else
		il_timer_arm(&conn->stall, &worker->stalls, now + worker->patience);
	return conn_watch(worker, conn, out->end ? EPOLLOUT : EPOLLIN);
}

/* False when it is time to stop. */
static bool worker_handle(struct worker *worker, il_handle handle, uint64_t now)
{
	struct conn *const conn = il_pool_get(worker->conns, handle);
	int socket;

	if (conn && !conn_serve(worker, conn, now))
		il_pool_remove(worker->conns, handle);
	if (handle.bits) /* zero is never a connection's, so it stands for the inbox */
		return true;

	const ssize_t got = read(worker->inbox[0], &socket, sizeof(socket));

	if (got == sizeof(socket))
		conn_open(worker, socket);
	return got != 0;
}

static void *worker_run(void *arg)
{
	struct worker *const worker = arg;
	struct epoll_event events[MAX_EVENTS];
	struct conn *conn;

	for (bool running = true; running;) {
		const int timeout = il_timer_wheel_timeout(&worker->stalls, store_now(), 1000);
		const int count = epoll_wait(worker->epoll, events, MAX_EVENTS, timeout);
		const uint64_t now = store_now();

		for (int i = 0; i < count; i++)
			running &= worker_handle(worker, (il_handle){ events[i].data.u64 }, now);
		il_timer_wheel_for_each_expired_entry(conn, &worker->stalls, now, stall)
			il_pool_remove(worker->conns, conn->handle);
	}
	return NULL;
}

static bool worker_free(struct worker *worker)
{
	il_pool_destroy(worker->conns);
	close(worker->epoll);
	close(worker->inbox[0]);

	const bool clean = il_cache_destroy(worker->sessions) == 0;

	free(worker);
	return clean;
}

struct worker *worker_start(size_t max_connections, unsigned patience)
{
	struct worker *const worker = malloc(sizeof(*worker));
	const struct il_pool_options options = { .limit = max_connections,
						 .dtor = conn_destroy,
						 .arg = worker };
	struct epoll_event event = { .events = EPOLLIN, .data.u64 = 0 };

	if (!worker)
		return NULL;
	*worker = (struct worker){ .epoll = -1,
				   .inbox = { -1, -1 },
				   .patience = patience * UINT64_C(1000) };
	if ((worker->conns = il_pool_create(sizeof(struct conn), 0, &options)) &&
	    (worker->sessions = IL_CACHE(struct session)) &&
	    (worker->epoll = epoll_create1(EPOLL_CLOEXEC)) >= 0 &&
	    !pipe2(worker->inbox, O_CLOEXEC | O_NONBLOCK) &&
	    !epoll_ctl(worker->epoll, EPOLL_CTL_ADD, worker->inbox[0], &event) &&
	    !(errno = pthread_create(&worker->thread, NULL, worker_run, worker)))
		return worker;

	const int error = errno;

	close(worker->inbox[1]);
	worker_free(worker);
	errno = error;
	return NULL;
}

void worker_give(struct worker *worker, int socket)
{
	if (write(worker->inbox[1], &socket, sizeof(socket)) != sizeof(socket))
		refuse(socket);
}

bool worker_stop(struct worker *worker)
{
	close(worker->inbox[1]);
	pthread_join(worker->thread, NULL);
	return worker_free(worker);
}
