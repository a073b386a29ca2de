# SPDX-License-Identifier: MIT
"""Starts one cache server on a free loopback port, measures it and ends it.

Prints figures as model.Contender describes, for groups/daemon.py.
"""

import argparse
import os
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
MEGABYTES = 256  # neither workload fills this, so nothing is evicted
PATIENCE = 10  # seconds for any one step

CONNECTIONS = 32
LOAD_SECONDS = 2

ITEMS = 200_000
KEY_BYTES = 16
VALUE_BYTES = 100
ITEM_BYTES = KEY_BYTES + VALUE_BYTES
SETTLE_SECONDS = 3

MIB = 1 << 20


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
    found = re.search(rf"\b{name}:? +(\d+)", text)
    if not found:
        raise BenchError(f"no {name} in:\n{text[-2000:]}")
    return int(found[1])


def arguments(program: Path, port: int) -> list[str]:
    common = [str(program), "--port", str(port), "--threads", str(THREADS)]
    if program.name != "memcached":
        return [*common, "--memory", str(MEGABYTES)]  # it listens on loopback by default
    user = ["--user", "root"] if os.geteuid() == 0 else []  # as root, it must be told whom to be
    return [*common, "--memory-limit", str(MEGABYTES), "--listen", HOST, "--udp-port", "0", *user]


@contextmanager
def started(program: Path) -> Iterator[Server]:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        port = probe.getsockname()[1]

    with subprocess.Popen(arguments(program, port), stdout=sys.stderr) as process:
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


def main() -> None:
    workloads = {"load": load, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=workloads)
    parser.add_argument("program", type=Path, help="cached or memcached")
    args = parser.parse_args()

    with started(args.program) as server:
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
