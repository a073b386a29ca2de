# SPDX-License-Identifier: MIT
# NDEBUG, or Boost and Abseil would be timed with their assertions. The shell asks pkg-config, so
# that only a build of this program needs the peers.
bench-table-peers := glib-2.0 absl_flat_hash_map
bench-table-includes = `pkg-config --silence-errors --cflags-only-I glib-2.0 | sed s/-I/-isystem/g`
bench-table-cflags = -DNDEBUG $(bench-table-includes)
bench-table-ldflags = $(bench-inlay-ldflags) `pkg-config --libs $(bench-table-peers)`

$(eval $(call bench-cxx-program,table,tools/bench/groups/table.cpp,$(bench-table-cflags),\
	$(bench-table-ldflags)))
bench-programs-table += $(bench-dir)/table
lint-cflags += $(bench-table-includes)
