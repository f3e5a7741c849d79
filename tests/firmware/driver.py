"""Runs the MicroPython client against a script on standard input, as driver.c runs the C client."""

import binascii
import sys

ABANDON = -1

if "--without-crc32" in sys.argv:
    sys.modules["binascii"] = sys  # any module that lacks it

import telnet_trans  # noqa: E402


def report(event, data):
    print(event, binascii.hexlify(data).decode())


class Link:
    def __init__(self, send_limit):
        self.send_limit = send_limit
        self.inputs = []
        self.sent = self.clock_ms = 0
        self.rested = False

    def write(self, data):
        if not self.send_limit:
            raise OSError("lost")
        self.rested = not self.rested
        if self.rested:
            return None
        data = data[: self.send_limit]
        report("sent", data)
        self.sent += len(data)
        return len(data)

    def read(self, size):
        if not self.inputs or self.inputs[0][0] > self.sent:
            self.clock_ms += 1000
            return None
        data = self.inputs[0][1]
        if data is None:
            return b""
        self.rested = not self.rested
        if self.rested:
            self.clock_ms += 100
            return None
        self.inputs[0][1] = data[size:]
        if len(data) <= size:
            self.inputs.pop(0)
        return data[:size]


class Fields:
    def __init__(self, words):
        self.words = words

    def number(self):
        return int(self.words.pop(0))

    def data(self):
        length = self.number()
        return None if length < 0 else binascii.unhexlify(self.words.pop(0) if length else "")

    def string(self):
        data = self.data()
        return None if data is None else data.decode()


def start_client(fields):
    kind, _, link = fields.number(), fields.number(), Link(fields.number())
    telnet_trans.ticks_ms = lambda: link.clock_ms
    telnet_trans.sleep_ms = lambda _: None
    try:
        return link, telnet_trans.Client(link, kind, fields.string())
    except telnet_trans.Error as error:
        return link, error


def run_request(client, step, fields):
    if isinstance(client, Exception):
        raise client
    if step == "command":
        for line in client.command(fields.string()):
            report("text", line.encode() + b"\n")
        return "OK"
    source, target, charset, glossary = (fields.string() for _ in range(4))
    options = {"charset": charset, "glossary": glossary, "notes": bool(fields.number())}
    text, collect = fields.data(), fields.number()
    for line in client.lines(text, target, source, **options):
        report("text", line + b"\n")
        if collect == ABANDON:
            return "TEXT"
    for note in client.notes:
        report("note", note.encode() + b"\n")
    return "OK"


for script_line in sys.stdin:
    step, *words = script_line.split()
    fields = Fields(words)
    if step == "init":
        link, client = start_client(fields)
    elif step == "input":
        link.inputs.append([fields.number(), fields.data()])
    else:
        try:
            result = run_request(client, step, fields)
        except telnet_trans.Error as error:
            result = error.code
            report("advice", (error.code + " " + error.advice).encode())
        report("result", result.encode())
