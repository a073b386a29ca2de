// SPDX-License-Identifier: MIT
/* The user-space half of module.c. It runs in the guest. */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "shared.h"
#include "support/require.h"

static void queue(struct shared *shared, uint32_t index)
{
	require(!il_index_ring_push(&shared->ring, shared->entries, NR_SLOTS, index),
		"the ring has room");
}

int main(void)
{
	const int fd = open("/dev/inlay", O_RDWR);
	struct shared *shared;

	require(fd >= 0, "/dev/inlay opens (errno %d)", errno);
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	require(shared != MAP_FAILED, "/dev/inlay maps (errno %d)", errno);

	for (uint32_t batch = 1; batch <= NR_SLOTS; batch++) {
		for (uint32_t value = 1; value <= batch; value++) {
			const uint32_t index = il_atomic_freelist_alloc(
				&shared->free, shared->slots, link, NR_SLOTS);

			require(index != IL_NO_INDEX, "the driver gives slots back");
			shared->slots[index].value = value;
			queue(shared, index);
		}
		require(ioctl(fd, SHARED_DRAIN) == (int)(batch * (batch + 1) / 2),
			"the driver sees every value (errno %d)", errno);
	}

	queue(shared, 0);
	require(ioctl(fd, SHARED_DRAIN) < 0 && errno == EINVAL, "a free slot is refused (errno %d)",
		errno);
	queue(shared, NR_SLOTS);
	require(ioctl(fd, SHARED_DRAIN) < 0 && errno == ERANGE, "a bad index is refused (errno %d)",
		errno);
	require(!il_atomic_freelist_check(&shared->free, shared->slots, link, NR_SLOTS, NULL) &&
			!il_atomic_freelist_count(&shared->free, shared->slots, link, NR_SLOTS),
		"the free list ends sound, with no slot in use");
	return 0;
}
