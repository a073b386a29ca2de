// SPDX-License-Identifier: MIT
/* The thread-local variable that caller.h describes. */
#include "caller.h"

__thread const void *il_caller;
