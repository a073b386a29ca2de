// SPDX-License-Identifier: MIT
/*
 * Calls into every portable module: the self-test has most, and this file adds those that need a C
 * library. EXPORTED_LIST names a file with an EXPORTED(name) for each function of the library.
 */
#ifdef _WIN32
#include <windows.h> /* for its macros, such as near and min */
#endif

#include <inlay/inlay.h>

#include <stdio.h>
#include <string.h>

#include "../kmod/selftest.h"

struct word {
	const char *text;
	struct il_htable_node node;
};

IL_HTABLE_DEFINE(words, struct word, node, text);

/* A linker overlooks an undefined name in a function that it drops, so it must keep them all. */
static void (*const volatile exported[])(void) = {
#ifdef EXPORTED_LIST
#define EXPORTED(name) (void (*)(void)) name,
#include EXPORTED_LIST
#endif
	NULL,
};

static bool default_allocator_aligns(void)
{
	for (size_t align = 1; align <= 65536; align *= 2) {
		void *const block = il_allocator_alloc(NULL, 100, align);

		if (!block || (uintptr_t)block % align)
			return false;
		memset(block, 1, 100);
		il_allocator_free(NULL, block, 100);
	}
	return true;
}

static bool typed_table_finds(void)
{
	struct word word = { .text = "inlay" };
	struct words words;

	if (words_init(&words, NULL, NULL) || words_reserve(&words, 10000))
		return false;
	words_add(&words, &word);

	const bool found = words_find(&words, "inlay") == &word && !words_find(&words, "onlay");

	words_destroy(&words);
	return found;
}

static void say(const char *line)
{
	puts(line);
}

int main(void)
{
	return !exported[0] || il_selftest(say) || !default_allocator_aligns() ||
	       !typed_table_finds();
}
