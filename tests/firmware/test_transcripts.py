"""Every client and the server, on the same bytes."""

import contextlib
import re
import socket

import pytest

from edge.errors import RequestError, UserError
from edge.net.client import Client
from tests.firmware.scripted import play, script
from tests.firmware.tools import HERE
from tests.transcripts.loader import GLOSSARY, SPLITS, TRANSCRIPTS

pytestmark = pytest.mark.device


def named(transcripts):
    return pytest.mark.parametrize("transcript", list(transcripts), ids=lambda each: each.name)


def check_client(driver, transcript):
    scripts = [
        script(transcript, split, buffer_size, send_limit)
        for split in SPLITS
        for buffer_size, send_limit in [(24, 1), (25, 7), (26, 1000), (512, 1000)]
    ]
    outcomes = play(driver, *scripts)
    expected = [(r.sent, r.result, r.lines, r.notes) for r in transcript.requests]
    assert [(o.sent, o.result, o.lines, o.notes) for o in outcomes] == expected * len(scripts)


@named(TRANSCRIPTS.values())
def test_firmware_client(driver, transcript):
    check_client(driver, transcript)


def test_micropython_without_a_built_in_crc(micropython):
    check_client([*micropython, HERE / "driver.py", "--without-crc32"], TRANSCRIPTS["translate"])


def without_wording(reply):
    return re.sub(rb"(?m)^(ERR_[A-Z]+|\.note) [^\r]*", rb"\1", reply)


@named(each for each in TRANSCRIPTS.values() if not each.scripted)
def test_server(serve, cable, key_file, transcript):
    flags = ["--glossary", GLOSSARY, *transcript.server_flags]
    if transcript.server_key:
        key_file.write_text(transcript.server_key)
        flags += ["--key-file", key_file]
    if transcript.link == "serial":
        port = f"{cable.path},auth=true" if transcript.server_key else cable.path
        link = cable.wait_until_open(serve(*flags, "--serial", port))
    else:
        link = serve(*flags).connect()
    with link:
        link.send(transcript.left_over.encode())
        for request in transcript.requests:
            for sent, expected in request.exchanges:
                link.send(sent)
                reply = "".join(f"{line}\r\n" for line in [*link.reply("latin-1"), "."])
                assert without_wording(reply.encode("latin-1")) == without_wording(expected)


def suits_python_client(transcript):
    calls = [request.call for request in transcript.requests]
    return transcript.link == "tcp" and not (
        any({"charset", "glossary", "notes"} & call.keys() for call in calls)
        or any(request.result == "ERR_NO_REPLY" for request in transcript.requests)
    )


class ScriptedSocket(socket.socket):
    """Hands out each exchange's reply in parts. Its stream is the real one over recv_into."""

    def __init__(self, exchanges, split):
        super().__init__()
        self.exchanges, self.split, self.parts = list(exchanges), split, []

    def sendall(self, data):
        expected, reply = self.exchanges.pop(0)
        assert data.replace(b" charset=utf-8", b"") == expected  # it always declares its charset
        self.parts += self.split(reply)

    def recv_into(self, buffer):
        part = self.parts.pop(0) if self.parts else b""
        buffer[: len(part)] = part
        return len(part)


def python_outcome(client, call, key):
    lines = []
    try:
        if key:
            client.authenticate(key)
        if "command" in call:
            lines += client.ask(call["command"])
        else:
            text = re.split(r"\r\n|\r|\n", call["text"].decode())
            lines += client.translate(text, call["source"], call["target"])
    except RequestError as error:
        return "ERR_DAMAGED" if "reply's CRC" in error.advice else error.code, lines
    except UserError:
        return "ERR_DAMAGED", lines
    return "OK", lines


@named(filter(suits_python_client, TRANSCRIPTS.values()))
def test_python_client(transcript):
    # It owns its TCP connection and reads each reply to its end, so it never resynchronises.
    exchanges = [e for r in transcript.requests for e in r.exchanges if b"\x18" not in e[0]]
    for split in SPLITS:
        link, key = ScriptedSocket(exchanges, split), transcript.key
        with contextlib.closing(Client(link)) as client:
            for request in transcript.requests:
                lines = [line.decode() for line in request.lines]
                assert python_outcome(client, request.call, key) == (request.result, lines)
                key = None
        assert not link.exchanges
