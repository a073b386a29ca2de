# SPDX-License-Identifier: MIT
# NDEBUG, or Boost would be timed with its assertions.
$(eval $(call bench-cxx-program,list,tools/bench/groups/list.cpp,-DNDEBUG,$(bench-inlay-ldflags)))
bench-programs-list += $(bench-dir)/list
