/* SPDX-License-Identifier: MIT */
/* What /dev/inlay maps. The daemon takes slots and queues them; the driver adds up and frees. */
#ifndef SHARED_H_
#define SHARED_H_

#include <inlay/atomic_freelist.h>
#include <inlay/index_ring.h>

#define NR_SLOTS 64

/* Takes no argument. Returns the sum of the values that were queued. */
#define SHARED_DRAIN _IO('i', 0xf0)

struct shared {
	struct il_atomic_freelist free;
	struct il_index_ring ring;
	uint32_t entries[NR_SLOTS];
	struct {
		uint32_t value;
		struct il_atomic_freelist_node link;
	} slots[NR_SLOTS];
};

#endif
