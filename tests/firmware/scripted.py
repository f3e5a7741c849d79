"""Plays transcripts to a client that runs under driver.c or driver.py.

A script has one step a line. A string is its length (-1 for none) and then its bytes in hex.

    init LINK BUFFER_SIZE SEND_LIMIT KEY      a send limit of 0 makes every send fail
    input AFTER_SENT BYTES                    readable once that many bytes are sent; none: lost
    translate SOURCE TARGET CHARSET GLOSSARY NOTES TEXT COLLECT
    command LINE COLLECT                      0 streams, -1 abandons, more is tt_collect's size

The driver prints `EVENT HEX` lines, and `result` ends each request. Its clock moves only while
the client waits, so a timeout costs no time.
"""

import subprocess
from collections import defaultdict

from tests.transcripts.loader import whole

LINKS = {"module": 0, "tcp": 1, "serial": 2}
LOST = None
ABANDON = -1


def _string(value):
    data = value.encode() if isinstance(value, str) else value
    return "-1" if data is None else f"{len(data)} {data.hex()}"


def script(transcript, split=whole, buffer_size=24, send_limit=1000):
    steps = [f"init {LINKS[transcript.link]} {buffer_size} {send_limit} {_string(transcript.key)}"]
    sent = 0
    for request in transcript.requests:
        for client, server in request.exchanges:
            sent += len(client)
            parts = [LOST] if server is LOST else split(server)
            steps += [f"input {sent} {_string(part)}" for part in parts]
        call = request.call
        if "command" in call:
            step = f"command {_string(call['command'])}"
        else:
            words = (_string(call.get(n)) for n in ("source", "target", "charset", "glossary"))
            step = f"translate {' '.join(words)} {call.get('notes', 0):d} {_string(call['text'])}"
        steps.append(f"{step} {call.get('collect', 0)}")
    return "\n".join(steps) + "\n"


class Outcome:
    def __init__(self, events):
        self.pieces = events["text"]
        self.sent, self.advice, self.collected, text, notes, result = (
            b"".join(events[name])
            for name in ("sent", "advice", "collected", "text", "note", "result")
        )
        self.lines = text.split(b"\n")[:-1]
        self.notes = notes.split(b"\n")[:-1]
        self.result = result.decode()


def play(driver, *scripts):
    """One outcome for each request of each script."""
    done = subprocess.run(driver, input="".join(scripts), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr + done.stdout[-500:]
    outcomes, events = [], defaultdict(list)
    for line in done.stdout.splitlines():
        event, _, data = line.partition(" ")
        events[event].append(bytes.fromhex(data))
        if event == "result":
            outcomes.append(Outcome(events))
            events = defaultdict(list)
    return outcomes
