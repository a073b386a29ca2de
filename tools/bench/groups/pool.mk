# SPDX-License-Identifier: MIT
# NDEBUG, or the colony would be timed with its assertions.
$(eval $(call bench-cxx-program,pool,tools/bench/groups/pool.cpp,-DNDEBUG,$(bench-inlay-ldflags)))
bench-programs-pool += $(bench-dir)/pool
