# SPDX-License-Identifier: MIT
"""Starts targets, runs inlay-slabtop on them, and reads its table."""

import os
import subprocess
import sys
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

HUNG_SECONDS = 60
HEADING = "KIND ID HELD USED GROWTH LIVE SIZE LIMIT FAILS NAME".split()
TOOL = os.environ["SLABTOP"]
TARGETS = os.environ["TARGETS"]
ENV = {name: value for name, value in os.environ.items() if not name.startswith("INLAY_")}
ENV |= {"LC_ALL": "C.UTF-8", "TERM": "xterm", "ASAN_OPTIONS": "exitcode=99"}


class Row(NamedTuple):
    kind: str
    id: str
    held: int
    used: int
    growth: int
    live: int
    size: int
    limit: int
    fails: int
    name: str


def parse_row(line: str) -> Row:
    kind, number, *figures, name = line.split(None, len(HEADING) - 1)
    held, used, growth, live, size, limit, fails = (0 if x == "-" else int(x) for x in figures)
    return Row(kind, number, held, used, growth, live, size, limit, fails, name)


def is_plain(line: str) -> bool:
    return not any(unicodedata.category(char) in ("Cc", "Cf", "Zl", "Zp") for char in line)


def parse_table(output: str) -> list[Row]:
    """Also holds the table to being plain text, with its columns in line."""
    heading, *lines = output.removesuffix("\n").split("\n")
    assert heading.split() == HEADING, output
    ends = [heading.index(word + " ") + len(word) for word in HEADING[2:-1]]
    for line in lines:
        assert is_plain(line), ascii(line)
        assert all(line[end] == " " != line[end - 1] for end in ends), output
        assert line[heading.index("NAME")] != " ", output
    return [parse_row(line) for line in lines]


class Target:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process
        self.pid = str(process.pid)
        self.answer()

    def answer(self) -> list[str]:
        assert self.process.stdout
        lines = []
        while (line := self.process.stdout.readline()) != "ok\n":
            assert line, "the target has died"
            lines.append(line.removesuffix("\n"))
        return lines

    def ask(self, command: str) -> list[str]:
        print(command, file=self.process.stdin, flush=True)
        return self.answer()

    def make(self, name: str, objects: int, pile: int) -> None:
        """`pile` is the number of caches made before it."""
        self.ask(f"make {name.encode().hex()}")
        self.ask(f"grow {pile} {objects}")


@contextmanager
def running(program: str, *commands: str, **env: str) -> Iterator[Target]:
    with subprocess.Popen([f"{TARGETS}/{program}"], env=ENV | env, text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            target = Target(process)
            for command in commands:
                target.ask(command)
            yield target
        finally:
            process.kill()


def run(*words: str, through: Sequence[str] = (), **env: str) -> "subprocess.CompletedProcess[str]":
    """Invalid UTF-8 in what it prints raises an error."""
    return subprocess.run([*through, TOOL, *words], env=ENV | env, stdin=subprocess.DEVNULL,
                          capture_output=True, encoding="utf-8", timeout=HUNG_SECONDS)


def table(target: Target, *options: str, warning: str = "", **env: str) -> list[Row]:
    done = run("--once", *options, target.pid, **env)
    assert done.returncode == 0, done
    assert warning in done.stderr and done.stderr.count("\n") == bool(warning), done.stderr
    return parse_table(done.stdout)


def refuses(done: "subprocess.CompletedProcess[str]", status: int, text: str) -> None:
    """With one plain line, and no table."""
    assert done.returncode == status and not done.stdout, done
    assert done.stderr.startswith("inlay-slabtop: ") and text in done.stderr, done.stderr
    assert done.stderr.endswith("\n") and is_plain(done.stderr[:-1]), ascii(done.stderr)


def main(names: dict[str, Callable[..., None]]) -> None:
    """Runs the test that the command line names, or else lists them."""
    if sys.argv[1:]:
        names[sys.argv[1]]()
    else:
        print(*(name for name in names if name.startswith("test_")))
