# SPDX-License-Identifier: MIT
test-ldflags-stress-meta += -Xlinker --wrap=il_checker
