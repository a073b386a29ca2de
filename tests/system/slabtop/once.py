# SPDX-License-Identifier: MIT
"""inlay-slabtop as a script uses it."""

import os
import signal
import subprocess
import time
from pathlib import Path

import observing
from observing import ENV, TARGETS, TOOL, Target
from observing import parse_row, parse_table, refuses, run, running, table

HOSTILE_NAMES = {
    b"\x1b[2J\x1b]0;title\x07": r"\x1b[2J\x1b]0;title\x07",
    b"two\nlines\r\t\x7f": r"two\x0alines\x0d\x09\x7f",
    b"c1 \x9b \xc2\x9b.": r"c1 \x9b \xc2\x9b.",
    b"bad \xff\xc0\xaf\xed\xa0\x80\xe2\x80": r"bad \xff\xc0\xaf\xed\xa0\x80\xe2\x80",
    b"beyond \xf4\x90\x80\x80": r"beyond \xf4\x90\x80\x80",
    "bidi \u202e\u2066\u061c".encode(): r"bidi \xe2\x80\xae\xe2\x81\xa6\xd8\x9c",
    "unseen \u200b\u2028".encode(): r"unseen \xe2\x80\x8b\xe2\x80\xa8",
    b" %s%n\\x41 ": r"\x20%s%n\x5cx41\x20",
    "größe 接続".encode(): "größe 接続",
    b"": "-",
    b"\x01" * 1000: r"\x01" * 252 + "...",
}


def agrees_with_stats(target: Target) -> None:
    rows = table(target, "--classes")
    expected = [parse_row(line) for line in target.ask("stats")]
    found = [row._replace(kind="cache") if row.kind == "class" else row for row in rows]
    assert sorted(found) == sorted(expected), set(found) ^ set(expected)
    assert len(rows) > 40 and sum(row.fails for row in rows) > 30
    assert [row.held for row in rows] == sorted((row.held for row in rows), reverse=True)
    assert all((row.kind == "class") == row.name.startswith("strings-16-") for row in rows)
    assert table(target) == [row for row in rows if row.kind != "class"]


def test_figures_are_those_of_the_stats_however_it_is_linked() -> None:
    for program in ("archive", "shared", "static"):
        with running(program, "populate") as target:
            agrees_with_stats(target)


def test_figures_are_those_of_the_stats_in_every_mode() -> None:
    for env in ({"INLAY_CHECKER": "passthrough"}, {"INLAY_DEBUG": "all"}, {"INLAY_DEBUG": "free"},
                {"INLAY_DEBUG": "sample=5"}, {"INLAY_DEBUG": "sample=5,guard"}):
        with running("archive", "populate", **env) as target:
            agrees_with_stats(target)


def test_a_process_with_no_cache_yet_has_an_empty_table() -> None:
    with running("shared") as target:
        assert table(target) == []


def test_a_pipe_gets_one_table() -> None:
    with running("archive", "populate") as target:
        assert parse_table(run(f" {target.pid}\r\n").stdout) == table(target)


def test_a_stopped_process_is_read_and_stays_stopped() -> None:
    with running("archive", "populate") as target:
        before = table(target)
        target.process.send_signal(signal.SIGSTOP)
        os.waitpid(target.process.pid, os.WUNTRACED)
        assert table(target) == before
        assert "\nState:\tT" in Path(f"/proc/{target.pid}/status").read_text()


def test_a_process_outlives_its_first_thread() -> None:
    with running("archive", "populate") as target:
        before = table(target)
        target.ask("end-first-thread")
        while "\nState:\tZ" not in Path(f"/proc/{target.pid}/status").read_text():
            time.sleep(0.01)
        assert table(target) == before


def test_each_copy_of_the_library_is_shown() -> None:
    for program in ("archive", "shared"):
        with running(program, f"load {TARGETS}/plugin.so") as target:
            target.make("hosted", 5, 0)
            rows = table(target)
            assert {(row.name, row.live) for row in rows} == {("hosted", 5), ("plugged", 77)}
            assert {row.id for row in rows} == {"1:0", "2:0"}


def test_growth_puts_the_leak_first_and_the_fall_last() -> None:
    with running("archive") as target:
        names = ["falling", "still", "slow", "fast"]
        for pile, name in enumerate(names):
            target.make(name, 100000 if pile < 2 else 0, pile)
        with subprocess.Popen([TOOL, "-o", "--sort=growth", "-d1.5", target.pid], env=ENV,
                              stdout=subprocess.PIPE, text=True) as tool:
            while tool.poll() is None:
                for change in ("0 -5", "2 1", "3 20"):
                    target.ask(f"grow {change}")
                time.sleep(0.05)
            rows = parse_table(tool.communicate()[0])
        assert [row.name for row in rows] == names[::-1], rows
        assert rows[1].growth > rows[2].growth == 0 > rows[3].growth, rows
        assert [row.name for row in table(target)][2:] == ["fast", "slow"]


def test_names_stay_plain_text() -> None:
    with running("archive", *(f"make-each-kind {name.hex()}" for name in HOSTILE_NAMES)) as target:
        rows = table(target)
        for kind in ("cache", "zone", "budget"):
            assert {row.name for row in rows if row.kind == kind} == set(HOSTILE_NAMES.values())
        names = {row.name for row in table(target, LC_ALL="C")}
        assert all(map(str.isascii, names)) and any(r"gr\xc3\xb6" in name for name in names)


def test_a_busy_process_shows_its_quiet_caches_exactly() -> None:
    with running("archive", "populate") as target:
        quiet = {row for row in table(target) if row.name not in ("shared", "all of it")}
        target.ask("churn")
        for _ in range(30):
            done = run(target.pid)
            assert done.returncode == 0 and quiet <= set(parse_table(done.stdout)), done


def test_no_permission_gets_one_line() -> None:
    without_the_right = ["setpriv", "--bounding-set=-sys_ptrace", "--inh-caps=-sys_ptrace"]
    with running("archive", "forbid") as target:
        done = run(target.pid, through=() if os.geteuid() else without_the_right)
        refuses(done, 1, f"no permission to read process {target.pid}")


def test_no_inlay_gets_one_line() -> None:
    with running("idle") as target:
        refuses(run(target.pid), 1, f"process {target.pid} does not use inlay")

    # The tool holds every text that it searches for.
    refuses(run(through=["sh", "-c", 'exec "$0" $$']), 1, "does not use inlay")


def test_another_release_or_layout_gets_one_line() -> None:
    with running("vandal", "plant release") as target:
        refuses(run(target.pid), 1, "uses another release of inlay (9.")
    with running("vandal", "plant layout") as target:
        refuses(run(target.pid), 1, "uses another build of inlay")


def release_1_0_gets_one_line() -> None:
    for program in ("old-archive", "old-shared"):
        with running(program) as target:
            refuses(run(target.pid), 1, "uses another release of inlay (1.0)")


def test_a_process_that_is_gone_gets_one_line() -> None:
    with running("archive") as target:
        target.process.kill()
        os.waitid(os.P_PID, target.process.pid, os.WEXITED | os.WNOWAIT)
        refuses(run(target.pid), 1, f"process {target.pid} has exited")
    refuses(run(str(2**31 - 1)), 1, f"there is no process {2**31 - 1}")


def test_a_full_disk_gets_one_line() -> None:
    with running("archive") as target:
        done = run(target.pid, through=["sh", "-c", '"$0" "$@" >/dev/full'])
        refuses(done, 1, "cannot write the table: No space")


def test_a_wrong_command_line_gets_one_line() -> None:
    with running("idle") as target:
        pid = target.pid
        for text in ("", "0", "+5", "1.0", "0x10", "12 34", "cached", str(2**32 + 1), "9" * 30):
            refuses(run(text), 2, f"expected one process id, not '{text}'")
        for text in ("", "0", "-1", "nan", "1,5", "1s", "1.2.3", "1e1", "86401"):
            refuses(run("--delay", text, pid), 2, f"seconds from 0.1 to 86400, not '{text}'")
        refuses(run(), 2, "expected a process id")
        refuses(run(pid, pid), 2, "there is also")
        refuses(run("--sort=name", pid), 2, "size or growth, not 'name'")
        refuses(run(pid, "--sort"), 2, "a value must follow '--sort'")
        refuses(run("--once=1", pid), 2, "no value is allowed in '--once=1'")
        refuses(run("-xo", pid), 2, "no option '-x'")
        refuses(run("--\x1b[2J", pid), 2, r"no option '--\x1b[2J'")


observing.main(globals())
