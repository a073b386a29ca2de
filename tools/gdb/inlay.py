# SPDX-License-Identifier: MIT
"""Adds the `inlay` commands to gdb: source this file, then try `help inlay`."""

import os
import sys

# Sourced scripts share one namespace, so the code lives in a package beside this file.
sys.path.insert(0, os.path.dirname(os.path.realpath(os.path.expanduser(__file__))))
try:
    import inlay_gdb.commands
finally:
    del sys.path[0]

inlay_gdb.commands.register()
