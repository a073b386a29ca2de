# SPDX-License-Identifier: MIT
test-cflags-hash = $(shell pkg-config --cflags libcrypto 2>/dev/null)
test-ldflags-hash = $(shell pkg-config --libs libcrypto 2>/dev/null || echo -lcrypto)
