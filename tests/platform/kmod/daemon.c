// SPDX-License-Identifier: MIT
/* The user-space half of module.c. It runs in the guest. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "shared.h"

static void expect(bool holds, const char *promise)
{
	if (holds)
		return;
	fprintf(stderr, "not so: %s (errno %d)\n", promise, errno);
	exit(1);
}

static void queue(struct shared *shared, uint32_t index)
{
	expect(!il_index_ring_push(&shared->ring, shared->entries, NR_SLOTS, index),
	       "the ring has room");
}

int main(void)
{
	const int fd = open("/dev/inlay", O_RDWR);
	struct shared *shared;

	expect(fd >= 0, "/dev/inlay opens");
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	expect(shared != MAP_FAILED, "/dev/inlay maps");

	for (uint32_t batch = 1; batch <= NR_SLOTS; batch++) {
		for (uint32_t value = 1; value <= batch; value++) {
			const uint32_t index = il_atomic_freelist_alloc(
				&shared->free, shared->slots, link, NR_SLOTS);

			expect(index != IL_NO_INDEX, "the driver gives slots back");
			shared->slots[index].value = value;
			queue(shared, index);
		}
		expect(ioctl(fd, SHARED_DRAIN) == (int)(batch * (batch + 1) / 2),
		       "the driver sees every value");
	}

	queue(shared, 0);
	expect(ioctl(fd, SHARED_DRAIN) < 0 && errno == EINVAL, "a free slot is refused");
	queue(shared, NR_SLOTS);
	expect(ioctl(fd, SHARED_DRAIN) < 0 && errno == ERANGE, "a bad index is refused");
	expect(!il_atomic_freelist_check(&shared->free, shared->slots, link, NR_SLOTS, NULL) &&
		       !il_atomic_freelist_count(&shared->free, shared->slots, link, NR_SLOTS),
	       "the free list ends sound, with no slot in use");
	return 0;
}
