# SPDX-License-Identifier: MIT
bench-programs-daemon := $(O)/samples/cached $(bench-dir)/memcached

$(bench-dir)/memcached:
	$(call say,UNPACK,$@)tools/scripts/unpack-program $@ memcached
