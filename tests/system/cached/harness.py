# SPDX-License-Identifier: MIT
"""A server of our own on a free loopback port, and clients for it."""
import contextlib
import os
import re
import socket
import struct
import subprocess
import tempfile
import time
from typing import Callable, Iterator

PATIENCE = 60  # seconds; only a failing test waits so long
MIB = 1 << 20
SEED = int(os.environ.get("TEST_SEED") or "1", 0)
BAD = b"CLIENT_ERROR bad command line format\r\n"
NO_MEMORY = b"SERVER_ERROR out of memory storing object\r\n"
TOO_LARGE = b"SERVER_ERROR object too large for cache\r\n"
END = b"END\r\n"


def eventually(condition: Callable[[], bool], state: Callable[[], object] = str) -> None:
    deadline = time.monotonic() + PATIENCE / 3
    while not condition():
        assert time.monotonic() < deadline, state()
        time.sleep(0.05)


def storing(key: bytes, value: bytes, expiry: int = 0, verb: bytes = b"set") -> bytes:
    return b"%s %s 0 %d %d\r\n%s\r\n" % (verb, key, expiry, len(value), value)


def hit(key: bytes, value: bytes) -> bytes:
    return b"VALUE %s 0 %d\r\n%s\r\n" % (key, len(value), value)


class Client:
    def __init__(self, connection: socket.socket) -> None:
        self.socket = connection
        self.input = self.socket.makefile("rb")
        self.send = self.socket.sendall

    def expect(self, request: bytes, answer: bytes) -> None:
        self.send(request)
        for line in answer.splitlines(keepends=True):
            got = self.input.readline()
            assert got == line, (request[:300], line[:100], got[:100])

    def set(self, key: bytes, value: bytes, expiry: int = 0) -> None:
        self.expect(storing(key, value, expiry), b"STORED\r\n")

    def get(self, key: bytes) -> bytes | None:
        self.send(b"get %s\r\n" % key)
        line = self.input.readline()
        if line == b"END\r\n":
            return None
        value = self.input.read(int(line.split()[3]))
        self.expect(b"", b"\r\nEND\r\n")
        return value

    def report(self, subject: bytes = b"") -> dict[str, str]:
        self.send(b"stats %s\r\n" % subject)
        figures = {}
        for line in iter(self.input.readline, END):
            assert line.startswith(b"STAT "), line
            _, name, value = line.decode().split(maxsplit=2)
            figures[name] = value.strip()
        return figures

    def stats(self) -> dict[str, int]:
        return {name: int(value) for name, value in self.report().items() if name != "version"}

    def rest(self) -> bytes:
        """What arrives before the server closes the connection."""
        got = b""
        with contextlib.suppress(ConnectionResetError):
            while more := self.input.read1():
                got += more
        return got

    def vanish(self) -> None:
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.input.close()
        self.socket.close()


class Server:
    def __init__(self, pid: int, port: int) -> None:
        self.pid, self.port = pid, port
        self.clients: list[Client] = []  # kept open until the server has exited

    def connect(self) -> Client:
        connection = socket.create_connection(("127.0.0.1", self.port), PATIENCE)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.clients.append(Client(connection))
        return self.clients[-1]

    def resident_mib(self) -> float:
        with open(f"/proc/{self.pid}/status", encoding="ascii") as status:
            return int(re.findall(r"RssAnon:\s*(\d+)", status.read())[0]) / 1024


@contextlib.contextmanager
def serving(command: list[str], *options: str) -> Iterator[Server]:
    with tempfile.TemporaryFile() as errors, subprocess.Popen(
        [*command, "--port", "0", *options], stdout=subprocess.PIPE, stderr=errors, text=True
    ) as process:
        try:
            assert process.stdout
            address, port = process.stdout.readline().split()[-1].split(":")
            assert address == "127.0.0.1"
            server = Server(process.pid, int(port))
            yield server
            process.terminate()
            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()
            errors.seek(0)
            report = errors.read().decode()
            print(report, end="")
        assert not report
