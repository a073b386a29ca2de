# SPDX-License-Identifier: MIT
$(eval $(call bench-cxx-program,pool,tools/bench/groups/pool.cpp,,$(bench-inlay-ldflags)))
bench-programs-pool += $(bench-dir)/pool
