/* SPDX-License-Identifier: MIT */
/*
 * A lock-free FIFO queue from any number of producers to one consumer, whose nodes live inside your
 * structs. A push tells whether to wake the consumer.
 *
 * May run at once   push   pop, first   empty
 * push              yes    yes          yes
 * pop, first        yes    no           yes
 *
 * Nodes come out in the order in which their pushes took effect, and what was written before a push
 * is visible after the pop. A producer that stalls in mid-call holds up nobody. A signal handler
 * may push. An empty head and an unlinked node are all-zero; a head with nodes may not be moved.
 *
 * No wake-up is lost if a producer signals whenever its push returns true, the signal is of a kind
 * that is remembered (an eventfd, a semaphore, a flag under a mutex), and the consumer goes round:
 * wait for the signal and clear it, then pop until NULL. It may wake to find the queue empty.
 *
 * Producers stack their nodes up. When the consumer runs out, it takes the whole stack and turns it
 * round. So push is O(1), and retries only if the head has changed; pop and first are O(1)
 * amortised, and at worst linear in the nodes waiting. Nothing allocates. IL_DEBUG reports the push
 * of a node that is linked.
 */
#ifndef IL_MPSC_H_
#define IL_MPSC_H_

#include <inlay/bug.h>
#include <inlay/container_of.h>

/**
 * define IL_HAVE_MPSC - 1 if the target has a lock-free compare-and-swap of a pointer.
 *
 * Where it is 0, as on Cortex-M0, this header declares nothing else.
 */
#if __GCC_ATOMIC_POINTER_LOCK_FREE == 2
#define IL_HAVE_MPSC 1
#else
#define IL_HAVE_MPSC 0
#endif

#if IL_HAVE_MPSC

IL_BEGIN_DECLS_

/**
 * struct il_mpsc_node - The link to embed.
 * @next_: Another node or the queue's end mark, or NULL while unlinked. Internal.
 */
struct il_mpsc_node {
	struct il_mpsc_node *next_;
};

/**
 * struct il_mpsc - The head of a queue.
 * @in_: The producers' stack, newest first. NULL only if the whole queue is empty: while the
 *       consumer's side has all the nodes, it is the end mark. Internal.
 * @out_: Points to the consumer's nodes, oldest first, or is NULL. Its address is the mark that
 *        ends both sides. Internal.
 */
struct il_mpsc {
	struct il_mpsc_node *in_;
	struct il_mpsc_node out_;
};

/* clang-format off */
/**
 * define IL_MPSC_INIT - The initialiser of an empty queue.
 */
#define IL_MPSC_INIT { NULL, { NULL } }

/**
 * define IL_MPSC_NODE_INIT - The initialiser of an unlinked node.
 */
#define IL_MPSC_NODE_INIT { NULL }
/* clang-format on */

/**
 * il_mpsc_node_init() - Mark a node in fresh memory as unlinked.
 * @node: The node. Its old contents are ignored.
 */
static inline void il_mpsc_node_init(struct il_mpsc_node *node)
{
	node->next_ = NULL;
}

/**
 * il_mpsc_init() - Make a head in fresh memory an empty queue.
 * @queue: The head, not yet shared. Its old contents are ignored.
 */
static inline void il_mpsc_init(struct il_mpsc *queue)
{
	queue->in_ = NULL;
	il_mpsc_node_init(&queue->out_);
}

/**
 * il_mpsc_empty() - Test, from any thread, whether a queue has no nodes.
 * @queue: The queue.
 *
 * Return: True if it had none at some moment during the call.
 */
static inline bool il_mpsc_empty(const struct il_mpsc *queue)
{
	return !__atomic_load_n(&queue->in_, __ATOMIC_ACQUIRE);
}

/**
 * il_mpsc_linked() - Test whether a node is on a queue.
 * @node: A node that no other thread can be pushing, and whose queue no other thread consumes.
 *
 * Return: True if it is on any.
 */
static inline bool il_mpsc_linked(const struct il_mpsc_node *node)
{
	return node->next_ != NULL;
}

/**
 * il_mpsc_push() - Make a node the last of a queue, from any thread.
 * @node: An unlinked node. The consumer may take and free it before this call returns.
 * @queue: The queue.
 *
 * Return: True if the queue was empty: the consumer may be asleep, and the caller must wake it.
 */
static inline bool il_mpsc_push(struct il_mpsc_node *node, struct il_mpsc *queue)
{
	if (IL_DEBUG_ON_(il_mpsc_linked(node), "node is already linked", node))
		return false;

	struct il_mpsc_node *newest = __atomic_load_n(&queue->in_, __ATOMIC_RELAXED);

	do
		node->next_ = newest ? newest : &queue->out_;
	while (!__atomic_compare_exchange_n(&queue->in_, &newest, node, true, __ATOMIC_RELEASE,
					    __ATOMIC_RELAXED));
	return !newest;
}

/* Moves the producers' stack, which has nodes, to the consumer's side, which has none. */
static inline void il_mpsc_refill_(struct il_mpsc *queue)
{
	struct il_mpsc_node *const end = &queue->out_;
	struct il_mpsc_node *node = __atomic_exchange_n(&queue->in_, end, __ATOMIC_ACQUIRE);
	struct il_mpsc_node *newer = end;

	while (node != end) {
		struct il_mpsc_node *const older = node->next_;

		node->next_ = newer;
		newer = node;
		node = older;
	}
	queue->out_.next_ = newer;
}

/**
 * il_mpsc_first() - Get the oldest node and leave it there. For the consumer only.
 * @queue: The queue.
 *
 * Return: The node that the next pop will give, or NULL if @queue is empty.
 */
static inline struct il_mpsc_node *il_mpsc_first(struct il_mpsc *queue)
{
	if (!queue->out_.next_ && !il_mpsc_empty(queue))
		il_mpsc_refill_(queue);
	return queue->out_.next_;
}

/**
 * il_mpsc_pop() - Take the oldest node. For the consumer only.
 * @queue: The queue.
 *
 * Return: The node, now unlinked, or NULL if @queue is empty. After NULL it is safe to sleep: the
 * next push returns true.
 */
static inline struct il_mpsc_node *il_mpsc_pop(struct il_mpsc *queue)
{
	struct il_mpsc_node *const node = il_mpsc_first(queue);
	struct il_mpsc_node *end = &queue->out_;

	if (!node || IL_DEBUG_ON_(!il_mpsc_linked(node), "corrupt link", node))
		return NULL;
	if (node->next_ != end) {
		queue->out_.next_ = node->next_;
	} else {
		/*
		 * One word decides the race with a push. If that came first, this fails and the
		 * next pop finds its node. If it comes later, it finds NULL and wakes us.
		 */
		queue->out_.next_ = NULL;
		__atomic_compare_exchange_n(&queue->in_, &end, NULL, false, __ATOMIC_RELEASE,
					    __ATOMIC_RELAXED);
	}
	il_mpsc_node_init(node);
	return node;
}

/**
 * il_mpsc_entry() - Get the entry that a node is embedded in.
 * @node: The node, or NULL.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * Return: The entry, const if @node points to const, or NULL if @node is NULL.
 */
#define il_mpsc_entry(node, type, member) IL_NODE_ENTRY_(il_mpsc_node, node, type, member)

/**
 * il_mpsc_first_entry() - Get the oldest entry and leave it there. For the consumer only.
 * @queue: The queue.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * Return: The entry, or NULL if @queue is empty.
 */
#define il_mpsc_first_entry(queue, type, member) \
	il_container_of_or_null(il_mpsc_first(queue), type, member)

/**
 * il_mpsc_pop_entry() - Take the oldest entry. For the consumer only.
 * @queue: The queue.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * Return: The entry, now unlinked, or NULL as for il_mpsc_pop().
 */
#define il_mpsc_pop_entry(queue, type, member) \
	il_container_of_or_null(il_mpsc_pop(queue), type, member)

IL_END_DECLS_

#endif
#endif
