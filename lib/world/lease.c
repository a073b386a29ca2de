// SPDX-License-Identifier: MIT
/*
 * Whether a region may begin, and waiting until it may.
 *
 * A waiter lets conflicting waiters that came before it go first, or a stream of readers could keep
 * a writer out for ever. That would deadlock if one of those were waiting for a region that this
 * thread holds. So a thread that began a region which is still open does not queue. A region can
 * also be handed to another thread without our knowing, so nobody queues for longer than
 * LEASE_QUEUE_SECONDS.
 */
#include "region.h"

#include <time.h>

#define LEASE_QUEUE_SECONDS 1

struct lease_waiter {
	struct il_list_node link;
	const struct il_area *area;
	bool read_only;
};

static bool lease_conflicts(const struct lease_waiter *self, const struct il_area *area,
			    bool read_only)
{
	return !(self->read_only && read_only) && il_areas_overlap(self->area, area);
}

static bool lease_is_taken(const struct il_world *world, const struct lease_waiter *self)
{
	const struct il_region *region;

	il_list_for_each_entry(region, &world->regions, link) {
		if (lease_conflicts(self, &region->area, region->read_only))
			return true;
	}
	return false;
}

static bool lease_must_queue(const struct il_world *world, const struct lease_waiter *self)
{
	const struct lease_waiter *ahead;
	const struct il_region *region;

	il_list_for_each_entry(region, &world->regions, link) {
		if (pthread_equal(region->opener, pthread_self()))
			return false;
	}
	il_list_for_each_entry(ahead, &world->waiters, link) {
		if (ahead == self)
			break;
		if (lease_conflicts(self, ahead->area, ahead->read_only))
			return true;
	}
	return false;
}

static void lease_wait(struct il_world *world, const struct lease_waiter *self)
{
	struct timespec deadline;
	bool queues = true;

	clock_gettime(CLOCK_MONOTONIC, &deadline);
	deadline.tv_sec += LEASE_QUEUE_SECONDS;
	for (;;) {
		if (lease_is_taken(world, self))
			pthread_cond_wait(&world->leases_changed, &world->lock);
		else if (queues && lease_must_queue(world, self))
			queues = !pthread_cond_timedwait(&world->leases_changed, &world->lock,
							 &deadline);
		else
			return;
	}
}

void il_leases_init(struct il_world *world)
{
	pthread_condattr_t monotonic;

	pthread_condattr_init(&monotonic);
	pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
	pthread_cond_init(&world->leases_changed, &monotonic);
	pthread_condattr_destroy(&monotonic);
}

int il_lease_acquire(struct il_world *world, const struct il_area *area, bool read_only, bool wait)
{
	struct lease_waiter self = { .area = area, .read_only = read_only };

	if (!wait)
		return lease_is_taken(world, &self) ?
			       il_world_fail(-EBUSY, "an open region overlaps this one") :
			       0;

	/* Waiting drops world->lock, and whoever takes it meanwhile overwrites cancel_state. */
	const int cancel_state = world->cancel_state;

	il_list_add_tail(&self.link, &world->waiters);
	lease_wait(world, &self);
	il_list_del(&self.link);
	world->cancel_state = cancel_state;

	/* Wake those queued behind us: if our caller fails to make its region, no close will. */
	pthread_cond_broadcast(&world->leases_changed);
	return 0;
}
