# SPDX-License-Identifier: MIT
"""The same seeded requests go to cached and to memcached, and the answers are the same."""
import contextlib
import getpass
import os
import random
import re
import socket
import subprocess
import tempfile
from typing import Iterator

from harness import END, MIB, PATIENCE, SEED, Client, eventually, serving, storing

KEYS = (b"a", b"b", b"c", b"k" * 250)
# memcached 1.6.18 answers by chance when it counts on a blank value, or on a number of 2**63 or
# more. So those are left to the dialogue in scenarios.py.
VALUES = (b"", b"+", b"-12", b"0", b"9", b"100", b"12 ", b" 12", b"  12  ", b"012",
          b"+12", b"12x", b"12 x", b"12\t", b"\t12", b"12\r\n", b"12\0x", b"0" * 30 + b"5",
          b"9223372036854775000 ", b"18446744073709551616", b"delete a", b"\r\nflush_all\r\n")


@contextlib.contextmanager
def memcached(*options: str) -> Iterator[Client]:
    """One of our own, on a socket in a private folder."""
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as connection:
        path = os.path.join(folder, "socket")
        # It pads a number only if nothing else refers to the item, as these two threads might.
        with subprocess.Popen(["memcached", "-u", getpass.getuser(), "-s", path, *options,
                               "-o", "no_lru_maintainer,no_lru_crawler"]) as process:
            try:
                eventually(lambda: connection.connect_ex(path) == 0, process.poll)
                connection.settimeout(PATIENCE)
                yield Client(connection)
            finally:
                process.kill()


def answer(client: Client, request: bytes) -> bytes:
    client.send(request + b"version\r\n")
    lines = b""
    while not (line := client.input.readline()).startswith(b"VERSION "):
        assert line, (request[:300], lines[:300])
        lines += line
    return lines


class Pair:
    def __init__(self, ours: Client, theirs: Client) -> None:
        self.ours, self.theirs = ours, theirs

    def ask(self, request: bytes) -> bytes:
        ours, theirs = answer(self.ours, request), answer(self.theirs, request)
        assert ours == theirs, (request[:300], ours[:300], theirs[:300])
        return ours


def random_request(rng: random.Random, key: bytes) -> bytes:
    value, noreply = rng.choice(VALUES), rng.choice((b"", b"", b"noreply"))
    storage = [key, rng.choice((b"0", b"+7", b"4294967295")), rng.choice((b"0", b"9999")),
               rng.choice((b"%d", b"0%d", b"+%d", b"%d\t")) % len(value)]
    last = rng.choice((noreply, noreply, b"0", b"77", b"spare"))
    words, data = rng.choice((
        ([b"set", *storage, last], value + b"\r\n"),
        ([rng.choice((b"add", b"replace", b"append", b"prepend")), *storage, last],
         value + b"\r\n"),
        ([b"cas", *storage, b"99999999", last], value + b"\r\n"),
        ([rng.choice((b"incr", b"decr")), key, rng.choice((b"1", b"+5", b"95", b"x", b"9" * 19)),
          noreply], b""),
        ([b"get", *rng.sample(KEYS, 2)], b""),
        (rng.choice(([b"delete", key, noreply], [b"touch", key, b"0", noreply])), b""),
    ))
    return rng.choice((b" ", b" ", b"  ")).join(words) + rng.choice((b"\r\n", b"\n")) + data


def seeded_requests_agree(pair: Pair) -> None:
    rng = random.Random(SEED)
    answers = set()
    for _ in range(3000):
        key = rng.choice(KEYS)
        answers.add(pair.ask(random_request(rng, key)))
        numbers = re.findall(rb"\d+", pair.ask(b"get %s\r\n" % key))
        if any(2**63 <= int(number) < 2**64 for number in numbers):
            pair.ask(b"delete %s\r\n" % key)
    assert {b"", b"STORED\r\n", b"NOT_STORED\r\n", b"EXISTS\r\n", b"DELETED\r\n"} < answers


def padded_numbers_agree(pair: Pair) -> None:
    for value in VALUES:
        for change in (b"incr a 1\r\n", b"decr a 95\r\n"):
            for request in (storing(b"a", value), change, b"get a\r\n", change, b"get a\r\n"):
                pair.ask(request)


def oversized_values_agree(pair: Pair) -> None:
    for verb in (b"append", b"prepend", b"add", b"replace", b"set"):
        for size in (400000, 600000, MIB + 1):
            for last in (b"", b" 0", b" noreply"):
                pair.ask(storing(b"a", b"x" * 600000))
                pair.ask(b"%s a 0 0 %d%s\r\n%s\r\n" % (verb, size, last, b"y" * size))
                pair.ask(b"get a\r\n")


def statistics_agree(pair: Pair) -> None:
    def both_count(**expected: int) -> None:
        for client in (pair.ours, pair.theirs):
            general = client.report()
            assert {name: int(general[name]) for name in expected} == expected, general

    def unique() -> bytes:
        return answer(pair.ours, b"gets a\r\n").split()[4]

    assert pair.ask(b"stats items\r\n") == END
    pair.ask(storing(b"a", b"1") + storing(b"b", b"2") + b"get a b c\r\n")
    both_count(curr_items=2, total_items=2, get_hits=2, get_misses=1)
    first = unique()
    assert pair.ask(b"stats reset\r\n") == b"RESET\r\n"
    both_count(curr_items=2, total_items=0, get_hits=0, get_misses=0, evictions=0)
    pair.ask(storing(b"a", b"3") + b"get a\r\n")
    both_count(curr_items=2, total_items=1, get_hits=1, get_misses=0)
    assert unique() != first

    for subject, needed, own in (
        (b"items", "items:1:number", {"items:1:mem_requested"}),
        (b"settings", "item_size_max", {"tcpport", "inter"}),  # memcached is on no port
    ):
        ours, theirs = pair.ours.report(subject), pair.theirs.report(subject)
        assert needed in ours and own < ours.keys() <= theirs.keys(), ours
        assert all(ours[name] == theirs[name] for name in ours.keys() - own), (ours, theirs)
    for request in (b"stats reset now\r\n", b"stats nonsense\r\n", b"stats RESET\r\n"):
        pair.ask(request)


def agreement(command: list[str]) -> None:
    with serving(command, "--threads", "2", "--memory", "48") as server, \
            memcached("-t", "2", "-m", "48", "-c", "4096", "-B", "ascii") as theirs:
        pair = Pair(server.connect(), theirs)
        statistics_agree(pair)
        settings = pair.ours.report(b"settings")
        assert (settings["inter"], int(settings["tcpport"])) == ("127.0.0.1", server.port)
        padded_numbers_agree(pair)
        seeded_requests_agree(pair)
        oversized_values_agree(pair)
