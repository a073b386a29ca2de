#!/usr/bin/python3 -B
# SPDX-License-Identifier: MIT
"""Holds the manual to what it shows. docs/dev/contributing.md says what each tag means."""

import argparse
import difflib
import os
import re
import shlex
import shutil
import signal
import sqlite3
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pages
from pages import Block, Page

ROOT = Path.cwd()
SHOWN_ONLY = ("text", "cmake", "make")
PIECE = re.compile(r"c (\w+\.c)")  # the tag of a block that is added to a file
ADDRESS = re.compile(r"0x[0-9a-f]{4,}")
HUNG_SECONDS = 120
MAKE = os.environ.get("MAKE", "make")
# A checker's settings, or the library's own, would change what an example does.
ENV = {name: value for name, value in os.environ.items()
       if not name.startswith("INLAY_") and not name.endswith("SAN_OPTIONS")}
ENV["MAKEFLAGS"] = re.sub(r"(?<!\S)(--jobserver-\S+|-j\d*)", "", ENV.get("MAKEFLAGS", ""))


def run(command: list[str], folder: Path = ROOT, text: str = "", statuses: int = 1) -> str:
    """Returns what a command prints, if it exits with a status below `statuses`."""
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=folder, env=ENV, stdin=pipe, stdout=pipe, stderr=pipe,
                          text=True, errors="replace", start_new_session=True) as child:
        try:
            out, err = child.communicate(text, HUNG_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            raise AssertionError(f"{command[0]} did not end")
    assert 0 <= child.returncode < statuses, (
        f"{command[0]} exited with {child.returncode}\n{out[-2000:]}{err[:4000]}")
    return out


def shows(shown: str, printed: str) -> bool:
    """An address stands for any other, and a line of "..." for any lines."""
    lines = [r"(?:.*\n)*" if line.strip() == "..."
             else ADDRESS.sub(ADDRESS.pattern, re.escape(line))
             for line in shown.splitlines(True)]
    return bool(re.fullmatch("".join(lines), printed))


def compare(block: Block, printed: str) -> None:
    if block.output is not None and not shows(block.output, printed):
        raise AssertionError("the output differs\n" + "".join(difflib.unified_diff(
            block.output.splitlines(True), printed.splitlines(True), "shown", "printed")))


def check_link(page: Page, link: str) -> None:
    fault = pages.link_fault(page, link)
    assert not fault, fault


def make_goals(script: str) -> Iterator[str]:
    """The goals of each call of our Makefile. NAME and the like stand for any."""
    script = re.sub(r"(^|\s)#.*", "", script.replace("\\\n", " "))
    for call in re.findall(r"(?:^|[;&|(]|\bsudo )\s*(?:\w+=\S* +)*make +([^;&|<>\n]*)", script,
                           re.MULTILINE):
        words = re.sub(r"""'[^']*'|"[^"]*"|\$\([^)]*\)""", "X", call).split()
        if not any(word.startswith(("-C", "-f")) for word in words):
            yield from (word for word in words if re.fullmatch(r"[a-z][a-z0-9_-]*", word))


class Manual:
    def __init__(self, build: Path, work: Path, flags: str, libs: str) -> None:
        self.build, self.work = build, work
        self.flags, self.libs = shlex.split(flags), shlex.split(libs)
        self.make = [MAKE, "-C", str(ROOT), f"O={build}"]
        database = run([*self.make, "-pq", "FORCE"], statuses=2)
        self.targets = set(re.findall(r"^([\w-]+):(?![=:])", database, re.MULTILINE))

    def folder(self, page: Page, block: Block) -> Path:
        folder = self.work / f"{page.path}-{block.line}".replace("/", "-")
        folder.mkdir()
        return folder

    def compile(self, page: Page, block: Block, program: Path, checked: bool) -> None:
        compiler, language, standard = (("CC", "c", "c11") if block.tag == "c"
                                        else ("CXX", "c++", "c++17"))
        libraries = self.build / "asan" if checked else self.build
        command = [*shlex.split(ENV[compiler]), f"-std={standard}", "-Wall", "-Wextra", "-Werror",
                   "-Iinclude", "-pthread", *(self.flags if checked else [])]
        links = [str(libraries / "libinlay.a")]
        if "<linux/" in block.text:
            command.append("-Iinclude/inlay/compat")
        if "<inlay/world" in block.text:
            links = [str(libraries / "libinlay-world.a"), *links, *self.libs]
        if "<urcu" in block.text:
            links.append("-lurcu")
        run([*command, "-o", str(program), "-x", language, "-", "-x", "none", *links],
            text=f'#line {block.line + 1} "{page.path}"\n{block.text}')

    def run_program(self, page: Page, block: Block) -> None:
        folder = self.folder(page, block)
        self.compile(page, block, folder / "example", checked=True)
        compare(block, run(["./example"], folder))

    def shell_folder(self, page: Page, block: Block) -> Path:
        """Makes a folder that has what a reader would have to hand."""
        folder = self.folder(page, block)
        (folder / "build").symlink_to(self.build.resolve())
        (folder / "docs/world").mkdir(parents=True)
        if example := next((b for b in page.blocks if b.tag == "c"), None):
            (folder / "app.c").write_text(example.text, encoding="utf-8")
            if "./daemon" in block.text:
                self.compile(page, example, folder / "daemon", checked=False)
        return folder

    def run_shell(self, block: Block, folder: Path) -> None:
        make = shlex.join(self.make)
        script = f'make() {{ command {make} -s "$@"; }}\n'
        installed = (folder / "usr").exists()
        if "pkg-config" in block.text and not installed:
            script += ('make install DESTDIR= PREFIX="$PWD/usr" LIBDIR="$PWD/usr/lib" '
                       'INCLUDEDIR="$PWD/usr/include" DATADIR="$PWD/usr/share" >/dev/null\n')
        if "pkg-config" in block.text or installed:
            script += ('export PKG_CONFIG_PATH=$PWD/usr/lib/pkgconfig '
                       'LD_LIBRARY_PATH=$PWD/usr/lib\n')
        compare(block, run(["bash", "-eo", "pipefail", "-c", script + block.text], folder))

    def follow(self, page: Page, steps: list[Block]) -> None:
        """Takes the steps in order and in one folder, as a reader would."""
        folder = self.shell_folder(page, steps[0])
        for block in steps:
            if piece := PIECE.fullmatch(block.tag):
                with (folder / piece[1]).open("a", encoding="utf-8") as file:
                    file.write(block.text + "\n")
                continue
            try:
                self.run_shell(block, folder)
            except AssertionError as fault:
                raise AssertionError(f"at line {block.line}: {fault}")
        assert steps[-1].tag == "sh run", f"nothing builds the code at line {steps[-1].line}"

    def check_goals(self, script: str) -> None:
        missing = [goal for goal in make_goals(script) if goal not in self.targets]
        assert not missing, f"the Makefile has no target {', '.join(missing)}"

    def check_block(self, page: Page, block: Block) -> None:
        if block.tag == "sh run":
            self.run_shell(block, self.shell_folder(page, block))
        elif block.tag in pages.RUNNABLE:
            self.run_program(page, block)
        elif block.tag == "sh":
            run(["bash", "-n"], text=block.text)
            self.check_goals(block.text)
        elif block.tag == "sql":
            sqlite3.connect(":memory:").executescript(block.text)
        elif block.tag == "output":
            raise AssertionError("an output block must follow a block that is run")
        else:
            assert block.tag, "a block without a tag"
            raise AssertionError(f"unknown tag '{block.tag}'")

    def checks(self, page: Page) -> Iterator[tuple[str, Callable[[], None]]]:
        steps: list[Block] = []
        if any(PIECE.fullmatch(block.tag) for block in page.blocks):
            steps = [b for b in page.blocks if b.tag == "sh run" or PIECE.fullmatch(b.tag)]
            yield str(page.path), partial(self.follow, page, steps)
        for block in page.blocks:
            if block.tag not in SHOWN_ONLY and block not in steps:
                yield f"{page.path}:{block.line}", partial(self.check_block, page, block)
        for line, span in page.spans:
            if any(make_goals(span)):
                yield f"{page.path}:{line}", partial(self.check_goals, span)
        for line, link in page.links:
            yield f"{page.path}:{line}", partial(check_link, page, link)


def passes(check: tuple[str, Callable[[], None]]) -> bool:
    place, call = check
    try:
        call()
    except (AssertionError, OSError, sqlite3.Error) as fault:
        sys.stderr.write(f"FAIL {place}: {fault}\n")
        return False
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--build", type=Path, required=True, help="where the libraries are")
    parser.add_argument("--flags", default="", help="those of the sanitized build")
    parser.add_argument("--libs", default="", help="what libinlay-world needs")
    parser.add_argument("result", type=Path, help="gets the counts, for tally")
    parser.add_argument("pages", type=Path, nargs="+")
    args = parser.parse_args()

    work = Path(f"{args.result}.logs").resolve()
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir(parents=True)
    manual = Manual(args.build, work, args.flags, args.libs)
    checks = [check for path in args.pages for check in manual.checks(pages.read(path))]
    with ThreadPoolExecutor(args.jobs) as pool:
        failed = list(pool.map(passes, checks)).count(False)
    args.result.write_text(f"{len(checks) - failed} {failed} 0\n")
    print(f"  {'FAILED' if failed else 'ok':8} docs ({len(checks)})")


if __name__ == "__main__":
    main()
