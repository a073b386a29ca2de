// SPDX-License-Identifier: MIT
/* A target that only waits. Its link decides whether it has a library, and which. */
#include "serve.h"

int main(void)
{
	serve(&(const struct command){ 0 });
}
