/* SPDX-License-Identifier: MIT */
/* Finding the copies of the library in the target, by their anchors. */
#ifndef SLABTOP_COPIES_H
#define SLABTOP_COPIES_H

#include "target.h"

#define MAX_COPIES 256U

struct copies {
	uintptr_t registries[MAX_COPIES]; /* of those that can be read, lowest first */
	size_t count;
	size_t others;	/* those that cannot */
	char other[64]; /* what one of them is, to follow "uses" */
};

void copies_find(struct target *target, struct copies *copies);

#endif
