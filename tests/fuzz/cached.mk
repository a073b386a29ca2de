# SPDX-License-Identifier: MIT

fuzz-sources-cached := $(addprefix tools/samples/cached/,commands.c item.c session.c stats.c store.c)
fuzz-runs-cached := 3000
