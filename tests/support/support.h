/* SPDX-License-Identifier: MIT */
/* What every Criterion suite includes. */
#ifndef TEST_SUPPORT_H
#define TEST_SUPPORT_H

#include <criterion/criterion.h>

#include "probes.h"
#include "random.h"
#include "require.h"

/* Only there to end a hang. Criterion mishandles mixed values, so no test sets its own. */
#define TEST_TIMEOUT_SECONDS 120

#define SUITE(name) TestSuite(name, .timeout = TEST_TIMEOUT_SECONDS)

#endif
