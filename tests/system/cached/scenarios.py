# SPDX-License-Identifier: MIT
"""scenarios.py GROUP COMMAND...: runs one group of tests on the server that COMMAND starts."""
import contextlib
import os
import random
import resource
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from harness import (BAD, END, MIB, NO_MEMORY, SEED, TOO_LARGE, Client, Server, eventually, hit,
                     serving, storing)
from memcached_peer import agreement
from refused_values import refusals

# Checked objects take more room and are reused late, so fewer items fit and fewer pages empty.
CHECKED = "INLAY_CHECKER" in os.environ
KEY, LONG = b"k" * 250, b"k" * 251
BIG = bytes(range(32, 96)) * (MIB // 64)

# In order; the whole list may be repeated.
DIALOGUE = [
    (b"flush_all\r\n", b"OK\r\n"),
    (storing(b"a", b"x\r\n2"), b"STORED\r\n"),
    (b"get  a none a \n", hit(b"a", b"x\r\n2") * 2 + END),
    (storing(b"a", b"x", verb=b"add"), b"NOT_STORED\r\n"),
    (storing(b"b", b"x", verb=b"append"), b"NOT_STORED\r\n"),
    (b"cas a 0 0 1 0\r\nx\r\ncas b 0 0 1 0\r\nx\r\n", b"EXISTS\r\nNOT_FOUND\r\n"),
    (b"incr a 1\r\n", b"CLIENT_ERROR cannot increment or decrement non-numeric value\r\n"),
    (b"set n 0 0 1 noreply\r\n \r\nincr n 1\r\n",
     b"CLIENT_ERROR cannot increment or decrement non-numeric value\r\n"),
    (b"set n 0 0 21 noreply\r\n18446744073709551615 \r\nincr n 3\r\ndecr n 9\r\n", b"2\r\n0\r\n"),
    (b"incr n -1\r\n", b"CLIENT_ERROR invalid numeric delta argument\r\n"),
    (storing(b"n", b"<", verb=b"prepend") + b"gat 0 n\r\n",
     b"STORED\r\n" + hit(b"n", b"<0".ljust(22)) + END),
    (b"touch n -1\r\nget n\r\ndelete n\r\n", b"TOUCHED\r\n" + END + b"NOT_FOUND\r\n"),
    (storing(KEY, b"") + b"get %s\r\n" % KEY, b"STORED\r\n" + hit(KEY, b"") + END),
    (storing(LONG, b"quit"), BAD),
    *((line % LONG, BAD) for line in
      (b"get %s a\r\n", b"delete %s\r\n", b"touch %s 1\r\n", b"incr %s 1\r\n")),
    *((b"set a %s 4\r\nquit\r\n" % words, BAD) for words in (b"x 0", b"4294967296 0", b"0 -")),
    *((line + b"\r\n", b"ERROR\r\n") for line in
      (b"", b"get", b"GET a", b"\0\xff", b"gat x a", b"stats x", b"delete" + b" a" * 9)),
    (b"get a\r\n", hit(b"a", b"x\r\n2") + END),
]


def memccapable_passes(server: Server) -> None:
    run = subprocess.run(["memccapable", "-a", "-h", "127.0.0.1", "-p", str(server.port),
                          "-t", "30"], capture_output=True, text=True, check=False)
    assert run.returncode == 0 and run.stdout.count("[pass]") == 27, run.stdout + run.stderr


def splits_and_pipelining_change_nothing(server: Server) -> None:
    client, other = server.connect(), server.connect()
    for request, answer in DIALOGUE:
        client.expect(request, answer)
    requests, answers = (b"".join(side) for side in zip(*DIALOGUE))
    client.expect(requests * 20, answers * 20)
    for byte in requests:
        client.send(bytes([byte]))
        other.expect(b"verbosity 0\r\n", b"OK\r\n")  # its one thread has now read that byte
    client.expect(b"", answers)


def sizes_have_their_limits(server: Server) -> None:
    client = server.connect()
    client.set(b"big", BIG)
    client.expect(storing(b"big", b"x", verb=b"append"), b"NOT_STORED\r\n")
    assert client.get(b"big") == BIG
    client.expect(storing(b"big", BIG + b"x"), TOO_LARGE)
    assert client.get(b"big") is None
    client.set(b"a", b"1")
    client.expect(b"get" + (b" a" + b" %s" % KEY[1:] * 3) * 2000 + b"\r\n",
                  hit(b"a", b"1") * 2000 + END)
    client.expect(b"get " + BIG[1:64] * 20000 + b"\r\nget a\r\n", BAD + hit(b"a", b"1") + END)
    client.send(b"x" * 2048)
    assert client.rest() == b"CLIENT_ERROR line too long\r\n"


def stats_count_retrievals_and_show_caches(server: Server) -> None:
    client = server.connect()
    client.expect(b"flush_all\r\n", b"OK\r\n")
    before = client.stats()
    client.set(b"n", b"1")
    client.expect(b"incr n 1\r\ntouch x 1\r\nget n x y\r\n",
                  b"2\r\nNOT_FOUND\r\n" + hit(b"n", b"2") + END)
    after = client.stats()
    assert [after[name] - before[name] for name in ("get_hits", "get_misses")] == [1, 2]
    assert after["curr_items"] == sum(n for name, n in after.items() if name.endswith(":live")) == 1
    assert (after["pid"], after["limit_maxbytes"]) == (server.pid, 64 * MIB)


def leave_in_mid_request(server: Server) -> list[Client]:
    server.connect().set(b"big", BIG)
    clients = []
    for start in (b"se", b"get a b" + b" c" * 2000, b"set half 0 0 900000\r\nabc",
                  b"set skipped 0 0 2000000000\r\nabc", b"get big\r\n" * 200):
        clients.append(server.connect())
        clients[-1].send(start)
    clients[-1].input.readline()
    return clients


def departing_clients_leave_nothing(server: Server) -> None:
    for client in leave_in_mid_request(server):
        client.vanish()
    client = server.connect()
    client.send(b"get big big big\r\nflush_all\r\nset half 0 0 9\r\nabc")
    client.socket.shutdown(socket.SHUT_WR)
    assert client.rest() == hit(b"big", BIG) * 3 + END + b"OK\r\n"
    client = server.connect()
    eventually(lambda: client.stats()["bytes"] == 0, client.stats)


def protocol(command: list[str]) -> None:
    with serving(command, "--threads", "1") as server:
        memccapable_passes(server)
        splits_and_pipelining_change_nothing(server)
        sizes_have_their_limits(server)
        stats_count_retrievals_and_show_caches(server)
        departing_clients_leave_nothing(server)
        leave_in_mid_request(server)


def crowd(command: list[str]) -> None:
    """No update is lost and no value torn, while threads replace, evict and flush."""
    def count(client: Client) -> None:
        client.expect(b"incr n 1 noreply\r\nappend s 0 0 1 noreply\r\nx\r\n" * 300 + b"get x\r\n",
                      END)

    def churn(client: Client, seed: int) -> None:
        rng = random.Random(seed)
        for _ in range(300):
            key = b"%d" % rng.randrange(100)
            client.set(key, b"%c" % rng.randrange(256) * rng.randrange(1 << rng.randrange(19)),
                       rng.choice((0, 0, 1, -1)))
            value = client.get(b"%d" % rng.randrange(100)) or b""
            assert value == value[:1] * len(value)
            if rng.randrange(300) == 0:
                client.stats()
                client.expect(b"flush_all\r\n", b"OK\r\n")

    with serving(command, "--memory", "2") as server, ThreadPoolExecutor(6) as pool:
        clients = [server.connect() for _ in range(6)]
        clients[0].set(b"n", b"0")
        clients[0].set(b"s", b"")
        list(pool.map(count, clients))
        assert (clients[0].get(b"n"), clients[0].get(b"s")) == (b"1800", b"x" * 1800)
        list(pool.map(churn, clients, range(SEED, SEED + 6)))
        clients[0].expect(b"flush_all\r\n", b"OK\r\n")
        assert clients[0].stats()["bytes"] == 0
        clients[0].send(b"set half 0 0 9\r\nabc")


def expiry(command: list[str]) -> None:
    with serving(command) as server:
        client, date = server.connect(), int(time.time())
        kept = {b"never": 0, b"month": 30 * 86400, b"date": date + 9999}
        gone = {b"negative": -1, b"1970": 30 * 86400 + 1, b"soon": 1, b"soon-date": date + 1}
        for key, when in (kept | gone).items():
            client.set(key, b"1", when)
        for key, when, then in ((b"incr", 1, b"incr incr 1 noreply"), (b"gat", 0, b"gat 1 gat"),
                                (b"saved", 1, b"touch saved 0 noreply")):
            client.expect(storing(key, b"1", when) + then + b"\r\n", b"STORED\r\n")
            client.expect(b"", hit(key, b"1") + END if key == b"gat" else b"")
        eventually(lambda: client.stats()["curr_items"] == 4, client.stats)
        client.expect(b"flush_all 9999\r\n", b"OK\r\n")
        assert all(client.get(key) for key in (*kept, b"saved"))
        client.expect(b"flush_all 1\r\n", b"OK\r\n")
        eventually(lambda: client.stats()["bytes"] == 0, client.stats)


def stalls(command: list[str]) -> None:
    with serving(command, "--timeout", "1") as server:
        idle = server.connect()
        *silent, deaf = leave_in_mid_request(server)
        assert [client.rest() for client in silent] == [b"", b"", b"", TOO_LARGE]
        idle.expect(b"flush_all\r\n", b"OK\r\n")
        eventually(lambda: idle.stats()["bytes"] == 0, idle.stats)
        assert len(deaf.rest()) < 200 * MIB


def hoarders(command: list[str]) -> None:
    """Clients that ask for gigabytes and never read cost their buffers and no more."""
    with serving(command) as server:
        client = server.connect()
        client.set(b"big", BIG)
        before = server.resident_mib()
        for _ in range(40):
            deaf = server.connect()
            deaf.socket.setblocking(False)
            with contextlib.suppress(BlockingIOError):
                deaf.send(b"get big\r\n" * 100000)
            deaf.socket.settimeout(60)
            deaf.input.readline()
        assert client.get(b"big") == BIG
        assert server.resident_mib() - before < 4


def eviction(command: list[str]) -> None:
    with serving(command, "--memory", "32M") as server:
        clients, rng = [server.connect() for _ in range(4)], random.Random(SEED)
        clients[0].set(b"hot", b"1")
        for size in (100, 200000, 1000, 30000, 300, 8000):
            for batch in range(48):
                values = (BIG[:rng.randrange(size, size * 3)] for _ in range(MIB // (size * 2)))
                clients[batch % 4].expect(b"".join(
                    b"set %d.%d.%d 0 0 %d noreply\r\n%s\r\n" % (size, batch, i, len(value), value)
                    for i, value in enumerate(values)) + b"get hot\r\n", hit(b"hot", b"1") + END)
                assert server.resident_mib() < 32 * 1.2, (size, server.resident_mib())
            stats = clients[0].stats()
            assert stats["evictions"] and 30 * MIB < stats["bytes"] <= 32 * MIB
            items = clients[0].report(b"items")
            assert int(items["items:1:evicted"]) == stats["evictions"]
            assert 0.8 * stats["bytes"] < int(items["items:1:mem_requested"]) <= stats["bytes"]
            assert clients[0].get(b"%d.0.0" % size) is None
            print(size, server.resident_mib())
        clients[0].expect(b"flush_all\r\n", b"OK\r\n")
        # Also while reads keep every thread awake.
        eventually(lambda: not any(client.get(b"hot") for client in clients)
                   and server.resident_mib() < 3, server.resident_mib)


def held(client: Client) -> int:
    """The bytes of the pages of all size classes."""
    return sum(n for name, n in client.stats().items() if name.endswith(":bytes"))


def fill(client: Client, size: int, total: int, expiry: int) -> dict[bytes, bytes]:
    """Stores `total` bytes of values, no two alike, under new keys."""
    first = client.stats()["total_items"]
    items = {b"%d" % n: (b"%d," % n * size)[:size] for n in range(first, first + total // size)}
    client.expect(b"".join(b"set %s 0 %d %d noreply\r\n%s\r\n" % (key, expiry, size, value)
                           for key, value in items.items()) + b"get x\r\n", END)
    return items


def expect_all(client: Client, items: dict[bytes, bytes]) -> None:
    client.send(b"get %s\r\n" % b" ".join(items))
    found = 0
    for line in iter(client.input.readline, END):
        key = line.split()[1]
        assert line + client.input.read(len(items[key]) + 2) == hit(key, items[key])
        found += 1
    assert found == len(items) or (CHECKED and found), (found, len(items))


def hot_items_move_aside_when_sizes_shift(server: Server) -> None:
    """Left where they were, the hot items would pin over half of the pages."""
    writer, reader, rng = server.connect(), server.connect(), random.Random(SEED)
    hot: dict[bytes, bytes] = {}
    with ThreadPoolExecutor(1) as pool:
        for size in (150, 3000, 400, 10000):
            for _ in range(16):
                reading = pool.submit(expect_all, reader, dict(hot)) if hot else None
                items = fill(writer, size, MIB // 2, rng.choice((0, 9999)))
                if reading:
                    reading.result()
                hot |= {key: value for key, value in items.items() if rng.randrange(20) == 0}
                assert held(writer) <= 8 * MIB
    expect_all(reader, hot)
    stats = writer.stats()
    assert stats["moves"] and (CHECKED or stats["bytes"] > 6 * MIB), stats
    writer.expect(b"flush_all\r\n", b"OK\r\n")


def survivors_are_gathered_while_idle(server: Server) -> None:
    client, uploader = server.connect(), server.connect()
    uploader.send(b"set late 0 0 300\r\n" + BIG[:100])
    client.set(b"sent", BIG[:50000])
    deaf = server.connect()
    deaf.send(b"get" + b" sent" * 500 + b"\r\n")  # which keeps a reference to the item
    lasting, brief = fill(client, 300, 2 * MIB, 9999), fill(client, 300, 2 * MIB, 4)
    kept = set([*lasting, *brief][::10])
    client.expect(b"".join(b"delete %s noreply\r\n" % key for key in lasting | brief
                           if key not in kept) + b"get x\r\n", END)
    lasting = {key: value for key, value in lasting.items() if key in kept}
    eventually(lambda: client.stats()["curr_items"] == len(lasting) + 1, client.stats)
    eventually(lambda: client.stats()["moves"] > 0 and (CHECKED or held(client) < 1.5 * MIB),
               client.stats)
    deaf.expect(b"", hit(b"sent", BIG[:50000]) * 500 + END)
    expect_all(client, lasting)
    uploader.expect(BIG[100:300] + b"\r\n", b"STORED\r\n")
    assert client.get(b"late") == BIG[:300]


def compaction(command: list[str]) -> None:
    """Items keep their values and their expiries as they move."""
    with serving(command, "--memory", "8") as server:
        hot_items_move_aside_when_sizes_shift(server)
    with serving(command, "--memory", "16") as server:
        survivors_are_gathered_while_idle(server)


def too_big(command: list[str]) -> None:
    """A value that could never fit evicts nothing."""
    with serving(command, "--memory", "1") as server:
        client = server.connect()
        client.set(b"a", b"1")
        client.expect(storing(b"big", BIG), NO_MEMORY)
        assert client.get(b"a") == b"1"
        assert client.report(b"items")["items:1:outofmemory"] == "1"


def descriptors(command: list[str]) -> None:
    """Clients wait while descriptors are short, and are served afterwards."""
    with serving(command, "--threads", "1") as server:
        resource.prlimit(server.pid, resource.RLIMIT_NOFILE, (20, 20))
        first, *others, last = (server.connect() for _ in range(30))
        first.set(b"a", b"1")
        for client in others:
            client.vanish()
        assert last.get(b"a") == b"1"


def options(command: list[str]) -> None:
    def refused(status: int, mention: str, *words: str) -> None:
        run = subprocess.run([*command, "--port", "0", *words], capture_output=True, text=True,
                             timeout=60, check=False)
        assert run.returncode == status and mention in run.stderr and not run.stdout, run

    for option, values in {"--port": ("65536", "-1", "", "1x"), "--threads": ("0", "65"),
                           "--memory": ("0", "1.5G", "64K", "1Mx", "9" * 30, "M"),
                           "--timeout": ("0",), "--listen": ("nowhere",)}.items():
        for value in values:
            refused(2, option, option, value)
    for word in ("--nonsense", "stray", "--memory"):
        refused(2, "usage:", word)
    assert b"usage:" in subprocess.check_output([*command, "--help"])
    with serving(command, "--memory", "1GiB") as server:
        assert server.connect().stats()["limit_maxbytes"] == 1024 * MIB
        refused(1, "cannot listen", "--port", str(server.port))


if __name__ == "__main__":
    print("TEST_SEED", SEED)
    {"agreement": agreement, "refusals": refusals, **globals()}[sys.argv[1]](sys.argv[2:])
