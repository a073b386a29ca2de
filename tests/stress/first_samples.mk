# SPDX-License-Identifier: MIT

test-ldflags-stress-first_samples += -Wl,--wrap=calloc
