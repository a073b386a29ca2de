# SPDX-License-Identifier: MIT
"""inlay-slabtop on a terminal: what it draws, its keys, and how it leaves the terminal."""

import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import termios
import time
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import observing
from observing import ENV, HUNG_SECONDS, TOOL, Target, is_plain, running

ENTER, LEAVE = b"\x1b[?1049h", b"\x1b[?25h\x1b[?1049l"
LINE = re.compile(rb"\x1b\[(\d+);1H(?:\x1b\[7m)?(.*?)(?:\x1b\[[Km])?(?=\x1b\[\d+;1H|\x1b\[[m?]|\Z)",
                  re.DOTALL)


def width(line: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(char) == "W") for char in line)


class Terminal:
    def __init__(self, target: Target, *options: str, **env: str) -> None:
        self.master, self.slave = os.openpty()
        self.modes = termios.tcgetattr(self.slave)
        self.output = b""
        self.set_size(12, 100)
        self.tool = subprocess.Popen([TOOL, "-d0.1", *options, target.pid], env=ENV | env,
                                     stdin=self.slave, stdout=self.slave, stderr=self.slave,
                                     preexec_fn=self.become_a_job)

    @staticmethod
    def become_a_job() -> None:
        """An orphaned group cannot be suspended, and a script may be run with signals ignored."""
        os.setpgid(0, 0)
        for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTSTP):
            signal.signal(number, signal.SIG_DFL)

    def set_size(self, lines: int, columns: int) -> None:
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))

    def press(self, keys: str) -> None:
        os.write(self.master, keys.encode())

    def lines(self) -> list[str]:
        """The last frame, of which part may be yet to come."""
        frame = self.output[self.output.rfind(b"\x1b[1;1H"):]
        return [text.decode(errors="ignore") for _, text in LINE.findall(frame)]

    def column(self, index: int) -> list[str]:
        rows = (line.split(None, 9) for line in self.lines()[4:])
        return [row[index] for row in rows if len(row) == 10 and row[0] == "cache"]

    def until(self, holds: Callable[[], object]) -> None:
        deadline = time.monotonic() + HUNG_SECONDS / 3
        while not holds():
            assert time.monotonic() < deadline, "\n".join(map(ascii, self.lines()))
            if select.select([self.master], [], [], 0.05)[0]:
                self.output += os.read(self.master, 1 << 16)

    def shows(self, *names: str) -> None:
        self.until(lambda: tuple(self.column(9)) == names)

    def is_taken(self) -> bool:
        return (self.output.rfind(ENTER) > self.output.rfind(LEAVE) and
                not termios.tcgetattr(self.slave)[3] & (termios.ECHO | termios.ICANON))

    def is_given_back(self) -> bool:
        return (self.output.rfind(LEAVE) > self.output.rfind(ENTER) and
                termios.tcgetattr(self.slave) == self.modes)

    def ends_with(self, status: int) -> None:
        self.until(lambda: self.tool.poll() is not None and self.is_given_back())
        assert self.tool.returncode == status, self.output[-2000:]


@contextmanager
def watching(target: Target, *options: str, **env: str) -> Iterator[Terminal]:
    terminal = Terminal(target, *options, **env)
    try:
        yield terminal
    finally:
        terminal.tool.kill()
        terminal.tool.wait()


def test_keys_sort_by_size_and_by_growth() -> None:
    with running("archive") as target, watching(target) as terminal:
        terminal.until(terminal.is_taken)
        target.make("big", 100000, 0)
        target.make("small", 1000, 1)
        terminal.until(lambda: terminal.column(4) == ["+6.1M", "+62.5K"])
        terminal.press("r")
        terminal.until(lambda: terminal.column(4) == ["0", "0"])
        target.ask("grow 1 10")
        target.ask("grow 0 -1")
        terminal.press("g")
        terminal.until(lambda: terminal.column(4) == ["+640", "-64"])
        terminal.shows("small", "big")
        terminal.press("s")
        terminal.shows("big", "small")
        terminal.press("q")
        terminal.ends_with(0)


def test_keys_scroll_and_show_classes() -> None:
    names = [f"n{n:02}" for n in range(20)]
    with running("archive", *(f"make {name.encode().hex()}" for name in names)) as target, \
            watching(target) as terminal:
        terminal.shows(*names[:7])

        # The last of these is the keypad's 1, which must not be taken for a q.
        for keys, top in (("\x1b[B", 1), ("\x1b[6~", 8), ("\x1b[6~", 13), ("\x1bOA", 12),
                          ("\x1b[5~", 5), ("kkj", 4), ("\x1bOqj", 5)):
            terminal.press(keys)
            terminal.shows(*names[top:top + 7])
        target.ask(f"make-each-kind {b'z'.hex()}")
        terminal.press("cs")
        terminal.until(lambda: any(re.match("class .* z-16$", x) for x in terminal.lines()))


def test_it_fits_the_terminal_as_that_changes() -> None:
    name = "\x1b[31m\u202e\n" + "接続" * 30
    with running("archive", f"make-each-kind {name.encode().hex()}") as target, \
            watching(target, "-d1000") as terminal:
        terminal.until(terminal.is_taken)
        for lines, columns in ((30, 101), (9, 102), (6, 20), (1, 1), (24, 80)):
            terminal.set_size(lines, columns)
            terminal.tool.send_signal(signal.SIGWINCH)
            terminal.until(lambda: len(terminal.lines()) == lines and
                           max(map(width, terminal.lines())) == columns)
            assert all(map(is_plain, terminal.lines())), terminal.lines()
        assert terminal.lines()[4].endswith(">")


def test_a_narrow_terminal_loses_figures_before_names() -> None:
    with running("archive") as target, watching(target) as terminal:
        target.make("struct session", 3, 0)
        terminal.set_size(12, 40)
        terminal.until(lambda: any(re.fullmatch(r"cache +\S+ +\S+ struct session", line)
                                   for line in terminal.lines()))


def test_a_signal_gives_the_terminal_back() -> None:
    with running("archive") as target:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            with watching(target) as terminal:
                terminal.until(terminal.is_taken)
                terminal.tool.send_signal(number)
                terminal.ends_with(-number)


def test_suspending_gives_the_terminal_back_for_the_time() -> None:
    with running("archive") as target, watching(target) as terminal:
        for _ in range(2):
            terminal.until(terminal.is_taken)
            terminal.tool.send_signal(signal.SIGTSTP)
            terminal.until(lambda: os.waitid(os.P_PID, terminal.tool.pid, os.WSTOPPED | os.WNOHANG))
            terminal.until(terminal.is_given_back)
            terminal.tool.send_signal(signal.SIGCONT)
        terminal.until(terminal.is_taken)
        terminal.press("q")
        terminal.ends_with(0)


def test_it_ends_when_the_terminal_does() -> None:
    with running("archive") as target, watching(target) as terminal:
        terminal.until(terminal.is_taken)
        os.close(terminal.master)
        assert terminal.tool.wait(HUNG_SECONDS) in (0, 1)


def test_the_exit_of_the_target_gets_one_line() -> None:
    with running("archive") as target, watching(target) as terminal:
        terminal.until(terminal.is_taken)
        target.process.kill()
        terminal.ends_with(1)
        line = f"inlay-slabtop: process {target.pid} has exited\r\n"
        terminal.until(lambda: terminal.output.endswith(LEAVE + line.encode()))


def test_a_dumb_terminal_gets_one_table() -> None:
    with running("archive", "populate") as target, watching(target, TERM="dumb") as terminal:
        expected = observing.run(target.pid).stdout.replace("\n", "\r\n").encode()
        terminal.until(lambda: terminal.tool.poll() == 0 and terminal.output == expected)


observing.main(globals())
