# SPDX-License-Identifier: MIT

fuzz-sources-world := $(inlay-world-objs:.o=.c)
fuzz-runs-world := 15000
