/* SPDX-License-Identifier: MIT */
/* A side is a host or a plugin. Its cache is private: only its own code passes it to inlay. */
#ifndef TEST_SIDE_H
#define TEST_SIDE_H

#include <stddef.h>

struct side {
	size_t size; /* of an object */
	void (*create)(void);
	void *(*alloc)(void);
	void (*free)(void *object);
	void (*expect_live)(size_t live); /* aborts unless the statistics agree */
};

/* side.c defines the first under -DHOST, and otherwise the second. */
extern const struct side host_side, plugin_side;

#endif
