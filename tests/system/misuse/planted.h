/* SPDX-License-Identifier: MIT */
#ifndef MISUSE_PLANTED_H
#define MISUSE_PLANTED_H

#include <stdio.h>
#include <stdlib.h>

#include <inlay/slab.h>

#include "support/require.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Does all that is allowed and might look like a bug. */
void correct_program(void);

#endif
