// SPDX-License-Identifier: MIT
/* A shared library that can only be loaded into BYTES of the static TLS. */
#ifndef BYTES
#define BYTES 8
#endif

static __thread __attribute__((__tls_model__("initial-exec"))) char data[BYTES];

char *filler_data(void)
{
	return data;
}
