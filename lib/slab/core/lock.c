// SPDX-License-Identifier: MIT
/* Waiting under a lock, noticing that the process is a new child, and chains. */
#include "lock.h"

#include <sched.h>
#include <unistd.h>

#ifdef IL_PARK_POINTS
void (*il_park_hook)(const char *point);
#endif

unsigned il_forks;
unsigned il_generation;

/* Both are written before il_forks goes up. */
static pid_t fork_parent_pid;
static void (*fork_mend)(void);

/*
 * The id of the process in which a thread is repairing, or 0. Another fork handler may have started
 * threads in the child, so this is a lock; but one that a grandchild never finds held.
 */
static pid_t fork_repairer;

static bool fork_is_child(void)
{
	return getpid() != il_read(fork_parent_pid);
}

/*
 * Runs fork_mend() once in a child. The child's own handler passes @certain, since in a new PID
 * namespace a child can have the id of its parent, and fork_is_child() is then wrong.
 */
static void fork_repair(bool certain)
{
	const pid_t self = getpid();

	while (__atomic_exchange_n(&fork_repairer, self, __ATOMIC_ACQUIRE) == self)
		sched_yield();
	if (__atomic_load_n(&il_forks, __ATOMIC_ACQUIRE) && (certain || fork_is_child())) {
		il_generation++;
		il_read(fork_mend)();
		__atomic_store_n(&il_forks, 0, __ATOMIC_RELEASE);
	}
	__atomic_store_n(&fork_repairer, 0, __ATOMIC_RELEASE);
}

void il_fork_check(void)
{
	if (fork_is_child())
		fork_repair(false);
}

void il_fork_prepare(void (*mend)(void))
{
	/* An earlier handler may fork again, in a child that is not repaired yet. */
	if (__atomic_load_n(&il_forks, __ATOMIC_ACQUIRE))
		il_fork_check();
	il_write(fork_mend, mend);
	il_write(fork_parent_pid, getpid());
	__atomic_add_fetch(&il_forks, 1, __ATOMIC_RELEASE);
}

void il_fork_parent(void)
{
	__atomic_sub_fetch(&il_forks, 1, __ATOMIC_RELEASE);
}

void il_fork_child(void)
{
	fork_repair(true);
}

bool il_lock_recover(struct il_lock *lock)
{
	const bool was_held = pthread_mutex_trylock(&lock->mutex) != 0;

	if (was_held) {
		*lock = (struct il_lock)IL_LOCK_INIT;
		pthread_mutex_lock(&lock->mutex);
	}
	il_lock_set_owner(lock, true);
	return was_held;
}

void il_cond_init(pthread_cond_t *cond)
{
	pthread_condattr_t attr;

	pthread_condattr_init(&attr);
	pthread_condattr_setclock(&attr, CLOCK_MONOTONIC);
	pthread_cond_init(cond, &attr);
	pthread_condattr_destroy(&attr);
}

bool il_lock_wait(struct il_lock *lock, pthread_cond_t *cond, const struct timespec *deadline)
{
	int cancel_state;

	il_assert_locked(lock);
	il_park("wait");
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	il_lock_set_owner(lock, false);

	const int err = deadline ? pthread_cond_timedwait(cond, &lock->mutex, deadline) :
				   pthread_cond_wait(cond, &lock->mutex);

	il_lock_set_owner(lock, true);
	pthread_setcancelstate(cancel_state, NULL);
	return !err;
}

void il_chain_add(struct il_hlist_node *node, struct il_hlist *chain)
{
	*node = (struct il_hlist_node){ chain->first_, &chain->first_ };
	il_fork_order();
	chain->first_ = node;
	il_park("chain-add");
	if (node->next)
		node->next->pprev = &node->next;
}

void il_chain_del(struct il_hlist_node *node)
{
	*node->pprev = node->next;
	il_fork_order();
	il_park("chain-del");
	if (node->next)
		node->next->pprev = node->pprev;
	il_hlist_node_init(node);
}

void il_chain_mend(struct il_hlist *chain)
{
	for (struct il_hlist_node **link = &chain->first_; *link; link = &(*link)->next)
		(*link)->pprev = link;
}
