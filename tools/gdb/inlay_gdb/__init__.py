# SPDX-License-Identifier: MIT
"""inlay's commands for gdb. They only read memory, so a core file serves as well as a process."""
