# SPDX-License-Identifier: MIT
"""A value is never a command, whatever was refused."""
import contextlib
import struct
from typing import Iterator

from harness import BAD, END, MIB, NO_MEMORY, TOO_LARGE, Server, eventually, hit, serving

ERROR = b"ERROR\r\n"
BAD_CHUNK = b"CLIENT_ERROR bad data chunk\r\n"
ORDER = b"delete victim"
# The second is still a command if a wrong length of 0 is believed.
VALUES = (ORDER, b"\r\n" + ORDER + b"\r\n")
VERBS = (b"set", b"add", b"replace", b"append", b"prepend", b"cas")


def request(line: bytes, value: bytes) -> bytes:
    """A # in the line stands for the value's length."""
    return line.replace(b"#", b"%d" % len(value)) + b"\r\n" + value + b"\r\n"


def skipped() -> Iterator[tuple[bytes, bytes]]:
    """Requests whose length is certain, with their answers."""
    for verb in VERBS:
        cas = b" 1" if verb == b"cas" else b""
        for value in VALUES:
            for words in (b"k" * 251 + b" 0 0", b"k x 0", b"k -1 0", b"k 4294967296 0", b"k 0 x",
                          b"k 0 -", b"k 0 " + b"9" * 30):
                line = b"%s %s #%s" % (verb, words, cas)
                yield request(line, value), BAD
                yield request(line + b" noreply", value), b""
            for name in (verb.upper(), verb.title()):
                yield request(name + b" k 0 0 #" + cas, value), ERROR
                yield request(name + b" k 0 0 #" + cas + b" noreply", value), ERROR
        for size, answer in ((MIB, NO_MEMORY), (MIB + 1, TOO_LARGE)):
            for last in (b"", b" 0", b" noreply"):
                yield (request(verb + b" k 0 0 #" + cas + last, (VALUES[1] * MIB)[:size]),
                       b"" if last == b" noreply" else answer)
    for value in VALUES:
        yield request(b"cas k 0 0 # x", value), BAD
        for line in (b"ms k #", b"MS k #", b"ms k # q", b"ms k # b c C1 F2 I k O3 q T4 MS"):
            yield request(line, value), ERROR
    for line in (b"mg k1 v T30", b"mn", b"INCR k 1", b"GET k1", b"slabs automove 1", b"help", b""):
        yield line + b"\r\n", ERROR


def fatal() -> Iterator[tuple[bytes, bytes]]:
    """Requests whose end is in doubt, with all that is said before the connection closes."""
    for value in VALUES:
        for verb in VERBS:
            cas = b" 1" if verb == b"cas" else b""
            for last in (cas, cas + b" noreply"):
                for size in (b"-1", b"-#", b"#x", b"0x#", b"#.0", b"2147483646", b"9" * 30):
                    yield request(verb + b" k 0 0 " + size + last, value), BAD
                for words in (b"", b" k", b" k #", b" k 0 #", b"  0 0 #", b" a b c 0 0 #",
                              b" k 0 0 # 0 0", b" k 0 0 #" + b" 0" * 30, b" a\r\nb 0 0 #"):
                    yield request(verb + words + last, value), ERROR
                yield request(verb + b" k 0 0 1" + last, value), BAD_CHUNK
                yield (request(verb + b" " + b"k" * 3000 + b" 0 0 #" + last, value),
                       b"CLIENT_ERROR line too long\r\n")
            yield request(verb + b" a b 0 0 #" + cas, value), BAD
            yield request(verb + b" k x 0 1" + cas, value), BAD + BAD_CHUNK
        for line in (b"ms", b"ms k", b"ms k -#", b"ms k S#", b"ms k 0 #", b"ms k #" + b" q" * 30,
                     b"SET k", b"SET a b 0 0 #", b"sett k 0 0 #", b"put k #", b"set\tk\t0\t0\t#",
                     b"\xef\xbb\xbfset k 0 0 #", b"\0set k 0 0 #"):
            yield request(line, value), ERROR
        yield request(b"ms k 1", value), ERROR + BAD_CHUNK
        header = struct.pack(">BBHBxxxI12x", 0x80, 1, 1, 8, 9 + len(value))
        yield (header + bytes(8) + b"k" + value,
               b"CLIENT_ERROR the binary protocol is not supported\r\n")
    yield b"set k 0 0 2\nab\n", BAD_CHUNK


def known_lengths_are_skipped(server: Server) -> None:
    client = server.connect()
    for sent, answer in skipped():
        client.expect(sent + b"get victim k\r\n", answer + hit(b"victim", b"1") + END)


def doubt_closes_the_connection(server: Server) -> None:
    witness = server.connect()
    for sent, answer in fatal():
        client = server.connect()
        client.send(sent + ORDER + b"\r\n")
        assert client.rest() == answer, sent[:100]
        client.vanish()
        assert (witness.get(b"victim"), witness.get(b"k")) == (b"1", None), sent[:100]


def the_reason_reaches_a_client_that_is_still_sending(server: Server) -> None:
    client = server.connect()
    client.send(request(b"set k 0 #", VALUES[1] * MIB))
    assert client.rest() == ERROR


def a_refused_client_cannot_stay(server: Server) -> None:
    client = server.connect()
    client.expect(b"set k\r\n", ERROR)

    def dropped() -> bool:
        with contextlib.suppress(ConnectionError):
            client.send(b"x")
            return False
        return True

    eventually(dropped)


def refusals(command: list[str]) -> None:
    with serving(command, "--memory", "1") as server:
        client = server.connect()
        client.set(b"victim", b"1")
        client.expect(request(b"set legacy 0 0 # 0", ORDER) + b"get legacy\r\n",
                      b"STORED\r\n" + hit(b"legacy", ORDER) + END)
        known_lengths_are_skipped(server)
        doubt_closes_the_connection(server)
        the_reason_reaches_a_client_that_is_still_sending(server)
        assert client.get(b"victim") == b"1"
    with serving(command, "--timeout", "1") as server:
        a_refused_client_cannot_stay(server)
