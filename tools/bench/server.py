# SPDX-License-Identifier: MIT
"""Starts one cache server on a free loopback port, measures it and ends it.

Prints figures as model.Contender describes, for groups/daemon.py.
"""

import argparse
import os
import random
import re
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from model import BenchError

HOST = "127.0.0.1"
THREADS = 2
MEGABYTES = 256  # neither `load` nor `memory` fills this, so nothing is evicted
PATIENCE = 10  # seconds for any one step

CONNECTIONS = 32
LOAD_SECONDS = 2

ITEMS = 200_000
KEY_BYTES = 16
VALUE_BYTES = 100
ITEM_BYTES = KEY_BYTES + VALUE_BYTES
SETTLE_SECONDS = 3

MIB = 1 << 20

SHIFT_MEGABYTES = 64
SHIFT_SIZES = (100, 4000, 400, 30_000, 1200)  # a phase's values are from this to twice this
SHIFT_PHASE_BYTES = SHIFT_MEGABYTES * MIB
HOT_ONE_IN = 20
HOT_READS = 8  # of every hot key so far, in each phase


@dataclass(frozen=True)
class Server:
    """A process that we started, and the port that it was given."""

    pid: int
    port: int

    def listens(self) -> bool:
        """Whether this very process holds the port, which another may have taken first."""
        held = set()
        for descriptor in Path(f"/proc/{self.pid}/fd").iterdir():
            with suppress(FileNotFoundError):
                held.add(os.readlink(descriptor))
        table = Path(f"/proc/{self.pid}/net/tcp").read_text(encoding="ascii")
        return any(
            row[1].endswith(f":{self.port:04X}") and row[3] == "0A" and f"socket:[{row[9]}]" in held
            for row in map(str.split, table.splitlines()[1:])
        )

    def resident(self) -> int:
        """Bytes, from a walk of the page tables: the counters in `status` lag."""
        rollup = Path(f"/proc/{self.pid}/smaps_rollup").read_text(encoding="ascii")
        return 1024 * figure(rollup, "Rss")

    def peak_resident(self) -> int:
        """Bytes, the most that the process has ever had."""
        return 1024 * figure(Path(f"/proc/{self.pid}/status").read_text(encoding="ascii"), "VmHWM")

    def ask(self, request: bytes, last: bytes) -> str:
        """Sends a request, and returns the reply, which ends with the line `last`."""
        with socket.create_connection((HOST, self.port), PATIENCE) as link:
            link.sendall(request)
            reply = b""
            while not reply.endswith(last + b"\r\n"):
                more = link.recv(1 << 16)
                reply += more
                if not more or b"ERROR" in reply:
                    raise BenchError(f"expected {last!r}, got {reply[-200:]!r}")
        return reply.decode("ascii")


def figure(text: str, name: str) -> int:
    found = re.search(rf"\b{name}:?\s+(\d+)", text)
    if not found:
        raise BenchError(f"no {name} in:\n{text[-2000:]}")
    return int(found[1])


def arguments(program: Path, port: int, megabytes: int) -> list[str]:
    common = [str(program), "--port", str(port), "--threads", str(THREADS)]
    if program.name != "memcached":
        return [*common, "--memory", str(megabytes)]  # it listens on loopback by default
    user = ["--user", "root"] if os.geteuid() == 0 else []  # as root, it must be told whom to be
    return [*common, "--memory-limit", str(megabytes), "--listen", HOST, "--udp-port", "0", *user]


@contextmanager
def started(program: Path, megabytes: int) -> Iterator[Server]:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        port = probe.getsockname()[1]

    with subprocess.Popen(arguments(program, port, megabytes), stdout=sys.stderr) as process:
        try:
            server = Server(process.pid, port)
            deadline = time.monotonic() + PATIENCE
            while process.poll() is None and not server.listens():
                if time.monotonic() > deadline:
                    raise BenchError(f"{program} does not listen on port {port}")
                time.sleep(0.01)
            if process.poll() is None:
                yield server
            if process.poll() is not None:
                raise BenchError(f"{program} ended early, with status {process.returncode}")
        finally:
            process.kill()  # it holds nothing to save, and memcached takes a second to be polite


def load(server: Server) -> dict[str, float]:
    command = [
        "memcaslap",
        f"--servers={HOST}:{server.port}",
        "--threads=1",
        f"--concurrency={CONNECTIONS}",
        f"--fixed_size={VALUE_BYTES}",
        f"--time={LOAD_SECONDS}s",
    ]
    report = subprocess.run(
        command, stdout=subprocess.PIPE, text=True, errors="replace", timeout=PATIENCE, check=True
    ).stdout
    # memcaslap counts a refusal or a miss as an operation, and both are cheap.
    if "ERROR" in report or figure(report, "get_misses") or not figure(report, "cmd_get"):
        raise BenchError(f"the server did not keep what memcaslap stored:\n{report[-2000:]}")
    return {"throughput": figure(report, "TPS") / 1000}


def memory(server: Server) -> dict[str, float]:
    def key(number: int) -> bytes:
        return b"%0*d" % (KEY_BYTES, number)

    value = b"v" * VALUE_BYTES
    fill = b"".join(
        b"set %b 0 0 %d noreply\r\n%b\r\n" % (key(n), VALUE_BYTES, value) for n in range(ITEMS)
    )

    server.ask(b"stats\r\n", b"END")  # a server may listen before its threads have started
    empty = server.resident()
    stored = figure(server.ask(fill + b"stats\r\n", b"END"), "curr_items")
    if stored != ITEMS:
        raise BenchError(f"the server holds {stored} of {ITEMS} items")
    full = server.resident()

    server.ask(b"flush_all\r\n", b"OK")
    time.sleep(SETTLE_SECONDS)
    flushed = server.resident()
    if "VALUE" in server.ask(b"get %b %b\r\n" % (key(0), key(ITEMS - 1)), b"END"):
        raise BenchError("an item outlived flush_all")

    return {
        "item": (full - empty) / ITEMS,
        "full": full / MIB,
        "flushed": flushed / MIB,
        "retained": 100 * (flushed - empty) / (full - empty),
    }


def fetch(server: Server, keys: list[bytes]) -> int:
    """Gets each key, and returns the bytes of the values that the server still has."""
    found = 0
    with socket.create_connection((HOST, server.port), PATIENCE) as link:
        with link.makefile("rb", 1 << 16) as replies:
            for start in range(0, len(keys), 1000):
                end = start + 1000
                link.sendall(b"get %b\r\n" % b" ".join(keys[start:end]))
                while (line := replies.readline()) != b"END\r\n":
                    if not line.startswith(b"VALUE "):
                        raise BenchError(f"expected a value, got {line[:200]!r}")
                    found += len(replies.read(int(line.split()[3]) + 2)) - 2
    return found


def shift(server: Server) -> dict[str, float]:
    """Each phase writes a budget's worth of values, and some of them stay in use to the end."""
    rng = random.Random(1)
    filler = b"v" * 2 * max(SHIFT_SIZES)
    keys: list[bytes] = []
    hot: list[bytes] = []
    hot_bytes = 0

    for least in SHIFT_SIZES:
        for _ in range(HOT_READS):
            requests = []
            for _ in range(SHIFT_PHASE_BYTES // HOT_READS // (least * 3 // 2)):
                key, size = b"%0*d" % (KEY_BYTES, len(keys)), least + int(rng.random() * least)
                requests.append(b"set %b 0 0 %d noreply\r\n%b\r\n" % (key, size, filler[:size]))
                keys.append(key)
                if rng.random() * HOT_ONE_IN < 1:
                    hot.append(key)
                    hot_bytes += size
            server.ask(b"".join(requests) + b"stats\r\n", b"END")
            fetch(server, hot)

    return {
        "peak": server.peak_resident() / (SHIFT_MEGABYTES * MIB),
        "hot": 100 * fetch(server, hot) / hot_bytes,
        "stored": fetch(server, keys) / MIB,
    }


def main() -> None:
    workloads = {"load": load, "memory": memory, "shift": shift}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=workloads)
    parser.add_argument("program", type=Path, help="cached or memcached")
    args = parser.parse_args()

    megabytes = SHIFT_MEGABYTES if args.workload == "shift" else MEGABYTES
    with started(args.program, megabytes) as server:
        if args.program.name == "memcached":
            print("version memcached", server.ask(b"version\r\n", b"").split()[1])
        for metric, value in workloads[args.workload](server).items():
            print("result", metric, value)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server is ended too
    try:
        main()
    except (BenchError, OSError, subprocess.SubprocessError) as failure:
        sys.exit(str(failure))
    except KeyboardInterrupt:
        sys.exit(130)
