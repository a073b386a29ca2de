// SPDX-License-Identifier: MIT
#include "caller.h"

__thread const void *il_caller;
