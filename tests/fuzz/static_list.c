// SPDX-License-Identifier: MIT
/* The input's first bytes are the list, and the rest are calls on it. */
#include "support/require.h"
#include "support/static_list_calls.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void run(struct subject *list, const uint8_t *calls, size_t size)
{
	const char *broken = subject_run(list, calls, size);

	require(!broken, "%s", broken);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct subject list = IL_STATIC_LIST_INIT;

	/* Few byte strings are a sound list, so also run each input on one that is. */
	run(&list, data, size);
	if (size >= sizeof(list)) {
		memcpy(&list, data, sizeof(list));
		run(&list, data + sizeof(list), size - sizeof(list));
	}
	return 0;
}
