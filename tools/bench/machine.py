# SPDX-License-Identifier: MIT
"""What the figures were measured on."""

import os
import platform
import re
import shlex
import subprocess
from pathlib import Path


def find(path: str, pattern: str) -> str:
    """The first group of `pattern` in a file that not every system has."""
    try:
        found = re.search(pattern, Path(path).read_text(encoding="utf-8"), re.MULTILINE)
    except OSError:
        found = None
    return found[1] if found else "unknown"


def first_line(command: list[str]) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return "unknown"
    return done.stdout.partition("\n")[0]


def describe(compiler: str, flags: str, versions: set[str]) -> str:
    """A Markdown list."""
    cpu = find("/proc/cpuinfo", r"^model name\s*: (.*)")
    virtual = find("/proc/cpuinfo", r"\b(hypervisor)\b") == "hypervisor"
    cpus = f"{len(os.sched_getaffinity(0))} {'virtual ' if virtual else ''}CPUs"
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    system = find("/etc/os-release", r'^PRETTY_NAME="?([^"\n]*)')
    kernel = ".".join(platform.release().split(".")[:2])
    huge = find("/sys/kernel/mm/transparent_hugepage/enabled", r"\[(\w+)\]")
    facts = {
        "Hardware": f"{cpu} ({platform.machine()}), {cpus}, {memory:.0f} GiB",
        "System": f"{system}, Linux {kernel}, transparent huge pages: {huge}",
        "Compiler": f"{first_line([*shlex.split(compiler), '--version'])}, `{flags}`",
        "Peers": ", ".join(sorted(versions)),
    }
    return "".join(f"- {name}: {text}\n" for name, text in facts.items() if text)
