// SPDX-License-Identifier: MIT
/*
 * Two processes exchange messages through memory that each maps at an address of its own. The
 * server answers in the request's slot, until it is killed while holding one. A rebuild gets that
 * slot back.
 */
#include <err.h>
#include <inlay/atomic_freelist.h>
#include <inlay/index_ring.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define SLOTS 8
#define TEXT 60

struct message {
	char text[TEXT];
	struct il_atomic_freelist_node link;
};

/* With an entry for every slot, it is never full. */
struct queue {
	_Alignas(64) struct il_index_ring ring;
	uint32_t entries[SLOTS];
};

struct region {
	struct queue requests, replies;
	struct message slots[SLOTS];
	struct il_atomic_freelist fl;
};

static struct region *map(int fd, const char *who)
{
	struct region *r = mmap(NULL, sizeof(*r), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (r == MAP_FAILED)
		err(1, "mmap");
	printf("%s maps the region at %p\n", who, (void *)r);
	fflush(stdout);
	return r;
}

static void post(struct queue *queue, uint32_t index)
{
	if (il_index_ring_push(&queue->ring, queue->entries, SLOTS, index))
		errx(1, "the ring is damaged");
}

/* Polls, to stay short. A daemon would sleep on an eventfd that the sender writes after its push. */
static uint32_t await(struct queue *queue)
{
	for (int ms = 0; ms < 10000; ms++) {
		uint32_t index;
		int error = il_index_ring_pop(&queue->ring, queue->entries, SLOTS, SLOTS, &index);

		if (!error)
			return index;
		if (error != -EAGAIN)
			errx(1, "cannot receive: %s", strerror(-error));
		usleep(1000);
	}
	errx(1, "the peer is silent");
}

static _Noreturn void serve(struct region *r)
{
	for (;;) {
		const uint32_t i = await(&r->requests);
		char text[TEXT + 1] = "";

		/* Copy before looking: the peer could still change it, or leave out the NUL. */
		memcpy(text, r->slots[i].text, TEXT);
		if (!strcmp(text, "die"))
			raise(SIGKILL);
		snprintf(r->slots[i].text, TEXT, "'%.30s' has %zu bytes", text, strlen(text));
		post(&r->replies, i);
	}
}

static void request(struct region *r, const char *text)
{
	const uint32_t i = il_atomic_freelist_alloc(&r->fl, r->slots, link, SLOTS);

	if (i == IL_NO_INDEX)
		errx(1, "no free slot");
	snprintf(r->slots[i].text, TEXT, "%s", text);
	post(&r->requests, i);
}

/* The client holds no slot, and both queues have been drained. */
static bool keep_none(void *priv, uint32_t index)
{
	(void)priv;
	printf("slot %u died with the server\n", index);
	return false;
}

int main(void)
{
	static const char *const texts[] = { "hello", "no pointers", "and no locks" };
	const size_t nr_texts = sizeof(texts) / sizeof(*texts);
	const int fd = memfd_create("messages", MFD_CLOEXEC);
	struct region *r;
	pid_t server;

	if (fd < 0 || ftruncate(fd, sizeof(*r)))
		err(1, "cannot make the region");
	r = map(fd, "the client");
	il_atomic_freelist_init(&r->fl, SLOTS); /* zeroed rings are ready as they are */
	server = fork();
	if (server < 0)
		err(1, "fork");
	if (!server)
		serve(map(fd, "the server"));

	for (size_t n = 0; n < nr_texts; n++)
		request(r, texts[n]);
	for (size_t n = 0; n < nr_texts; n++) {
		const uint32_t i = await(&r->replies);

		printf("reply in slot %u: %.*s\n", i, TEXT, r->slots[i].text);
		if (il_atomic_freelist_free(&r->fl, r->slots, link, SLOTS, i))
			errx(1, "the server sent a slot that is not in use");
	}

	request(r, "die");
	if (waitpid(server, NULL, 0) < 0)
		err(1, "waitpid");
	il_atomic_freelist_rebuild(&r->fl, r->slots, link, SLOTS, keep_none, NULL);
	printf("%u slots are in use after the rebuild\n",
	       il_atomic_freelist_count(&r->fl, r->slots, link, SLOTS));
	return il_atomic_freelist_check(&r->fl, r->slots, link, SLOTS, NULL) != 0;
}
