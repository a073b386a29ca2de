# SPDX-License-Identifier: MIT
"""inlay-slabtop on a process whose memory is wrong. The target prints its seed."""

import observing
from observing import Target, parse_table, run, running, table

ROUNDS = 200


def survives(target: Target) -> str:
    """Returns what the tool printed, which must be a table and at most a warning."""
    done = run("--classes", target.pid)
    assert done.returncode == 0, done.stderr
    assert not done.stderr or done.stderr.startswith("inlay-slabtop: incomplete: "), done.stderr
    assert done.stderr.count("\n") <= 1, done.stderr
    parse_table(done.stdout)
    return done.stdout


def test_a_cycle_loses_no_row_and_repeats_none() -> None:
    for cycle in ("magazine-cycle", "budget-cycle"):
        with running("vandal") as target:
            before = table(target)
            target.ask(f"plant {cycle}")
            assert table(target, warning="damaged") == before


def test_an_endless_table_is_given_up() -> None:
    with running("vandal", "plant endless-table") as target:
        assert [row.kind for row in table(target, warning="too much")] == ["budget", "budget"]


def test_a_name_is_read_up_to_the_end_of_its_mapping() -> None:
    with running("vandal", "plant name-at-the-edge") as target:
        rows = table(target)
        assert "edge" in [row.name for row in rows]
        target.ask("plant name-over-the-edge")
        assert len(table(target, warning="damaged")) == len(rows) - 1


def test_a_copy_of_the_registry_is_not_taken_for_it() -> None:
    with running("vandal") as target:
        before = table(target)
        target.ask("plant decoy")
        assert table(target) == before


def test_scribbles_never_crash_it() -> None:
    with running("vandal") as target:
        whole, seen = survives(target), set()
        for _ in range(ROUNDS):
            target.ask("scribble")
            seen.add(survives(target))
        assert len(seen) > ROUNDS / 3, "the scribbles miss what the tool reads"
        target.ask("mend")
        assert survives(target) == whole


def test_scribbles_while_it_reads_never_crash_it() -> None:
    with running("vandal", "storm") as target:
        assert len({survives(target) for _ in range(ROUNDS)}) > 1


observing.main(globals())
