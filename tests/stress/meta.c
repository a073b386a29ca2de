// SPDX-License-Identifier: MIT
/* Threads pass blocks of the slab cache's bookkeeping to each other, and trim the sheets. */
#include <pthread.h>
#include <stdatomic.h>

#include "../../lib/checker.h"
#include "../../lib/slab/os/meta.h"
#include "support/random.h"
#include "support/require.h"

enum {
	THREADS = 4,
	STEPS = 5000
};

static char *_Atomic boxes[128];

/* meta.mk puts this in the place of il_checker(), or the blocks would come from calloc(). */
enum il_checker no_checker(void) __asm__("__wrap_il_checker");

enum il_checker no_checker(void)
{
	return IL_CHECKER_NONE;
}

static void *pass_blocks(void *seed)
{
	uint64_t random = *(uint64_t *)seed;

	for (size_t step = 0; step < STEPS; step++) {
		const size_t bytes = 2 + test_below(&random, (size_t)8 << test_below(&random, 13));
		char *block = il_meta_alloc(bytes);

		require(block && !block[0] && !block[bytes - 1]);
		block[0] = block[bytes - 1] = 1;
		block = atomic_exchange(&boxes[test_below(&random, 128)], block);
		require(!block || block[0]++ == 1);
		il_meta_free(block);
		if (step % 50 == 0)
			il_meta_trim();
	}
	return NULL;
}

int main(void)
{
	pthread_t threads[THREADS];
	uint64_t seeds[THREADS], random = test_seed();

	for (size_t i = 0; i < THREADS; i++) {
		seeds[i] = test_random(&random);
		require(!pthread_create(&threads[i], NULL, pass_blocks, &seeds[i]));
	}
	for (size_t i = 0; i < THREADS; i++)
		require(!pthread_join(threads[i], NULL));
	return 0;
}
