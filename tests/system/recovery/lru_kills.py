# SPDX-License-Identifier: MIT
"""Usage: lru_kills.py SAMPLE FILE

Sends the sample SIGKILL in the middle of its work, again and again on one file. Its answers and
what the next process finds are compared with a model.
"""
import os
import random
import signal
import subprocess
import sys

CAPACITY = 100
KILLS = 300
COMMANDS = 2000

Cache = dict[str, str]  # the least recently used first


def apply(cache: Cache, command: list[str]) -> str:
    """Carries out a command on the model, and returns its answer."""
    key = command[1]
    if command[0] == "get":
        if key in cache:
            cache[key] = cache.pop(key)
        return cache.get(key, "not found")
    cache.pop(key, None)
    cache[key] = command[2]
    if len(cache) > CAPACITY:
        del cache[next(iter(cache))]
    return "stored"


def outcomes(cache: Cache, command: list[str]) -> list[list[tuple[str, str]]]:
    """What a killed command may leave: undone, done, or its key as the least recently used."""
    done = dict(cache)
    apply(done, command)
    key = command[1]
    allowed = [cache, done]
    if key in done and len(done) == len(cache | {key: ""}):
        allowed.append({key: done[key]} | done)
    return [list(state.items()) for state in allowed]


def run_and_kill(arguments: list[str], answers_first: int) -> tuple[list[str], bool]:
    """Returns the answers, and whether the signal came in time."""
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout
        lines = [child.stdout.readline() for _ in range(answers_first)]
        child.kill()
        lines += child.stdout.readlines()
    assert child.returncode in (0, -signal.SIGKILL), child.returncode
    return [line.rstrip("\n") for line in lines], child.returncode != 0


def main(sample: str, path: str) -> None:
    seed = int(os.environ.get("TEST_SEED") or "1", 0)
    print(f"TEST_SEED={seed}")
    rng = random.Random(seed)
    cache: Cache = {}
    kills = 0
    for run in range(20 * KILLS):
        commands = [["get", f"k{rng.randrange(150)}"] for _ in range(COMMANDS)]
        for i in range(0, COMMANDS, 2):
            commands[i] = ["put", commands[i][1], f"{run}.{i}.".ljust(83, chr(97 + i % 26))]
        words = [word for command in commands for word in command]
        answers, killed = run_and_kill([sample, path, *words], rng.choice([0, 1, 10, 100]))
        for command, answer in zip(commands, answers):
            assert answer == apply(cache, command), (run, command, answer)

        listing = subprocess.check_output([sample, path, "list"], text=True).split()
        found = list(zip(listing[::2], listing[1::2]))[::-1]
        if len(answers) < COMMANDS:
            assert killed and found in outcomes(cache, commands[len(answers)]), (run, found)
            kills += bool(answers)
        else:
            assert found == list(cache.items()), (run, found)
        cache = dict(found)
        if kills == KILLS:
            return
    sys.exit(f"only {kills} signals came while the sample was at work")


if __name__ == "__main__":
    main(*sys.argv[1:])
