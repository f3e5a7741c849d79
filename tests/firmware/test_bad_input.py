"""What the C and MicroPython clients do with hostile text, a damaged reply and a broken link."""

import zlib
from dataclasses import replace

import pytest

from tests.firmware.scripted import ABANDON, LOST, play, script
from tests.transcripts.loader import TRANSCRIPTS, Request, Transcript, byte_by_byte

pytestmark = pytest.mark.device

CALL = {"source": "en", "target": "de", "text": b"12"}
SENT = b"TRANSLATE en de crc=%08x\r\n\r\n12\r\n.\r\n" % zlib.crc32(b"12")
REPLY = b"OK\r\n12\r\n.crc %08x\r\n.\r\n" % zlib.crc32(b"12")
GOOD = Request(CALL, [(SENT, REPLY)])
RESYNC = (b"\x18PING 00000001\r\n", b"OK\r\n00000001\r\n.\r\n")


def answered(*replies, **call):
    return Transcript(
        [Request(CALL | call, [(SENT, replies[0]), *((b"", r) for r in replies[1:])])]
    )


@pytest.mark.parametrize(
    "call",
    [
        *(CALL | {"text": b"1%c2" % byte} for byte in b"\x00\x03\x08\x11\x13\x18\x7f"),
        *(
            CALL | {name: word}
            for name in ("source", "target", "charset", "glossary")
            for word in ("", "de fr", "notes=on", "de\r\nQUIT", "de\t", "de\x18", "de\x7f")
        ),
        CALL | {"target": None},
        {"command": "PING\r\nQUIT"},
        {"command": ""},
    ],
    ids=repr,
)
def test_what_could_inject_protocol_is_refused_before_anything_is_sent(driver, call):
    refused, after = play(driver, script(Transcript([Request(call), GOOD])))
    assert (refused.result, refused.sent) == ("ERR_ARGUMENT", b"")
    assert (after.result, after.sent) == ("OK", SENT)


@pytest.mark.parametrize("key", ["", "a\nQUIT", "a\x18"])
def test_a_key_cannot_inject_protocol(driver, key):
    [outcome] = play(driver, script(Transcript([GOOD], key=key)))
    assert (outcome.result, outcome.sent) == ("ERR_ARGUMENT", b"")


def test_no_damage_to_one_byte_gives_a_wrong_translation(driver):
    [request] = TRANSCRIPTS["lookalikes"].requests
    [(sent, reply)] = request.exchanges
    damaged = [
        reply[:at] + change + reply[at + 1 :]
        for at, byte in enumerate(reply)
        for change in [b"", b"\n", b".", b"\xff", bytes([byte] * 2), bytes([byte ^ 1])]
    ]
    scripts = [script(Transcript([replace(request, exchanges=[(sent, d)])])) for d in damaged]
    outcomes = play(driver, *scripts)
    accepted = [outcome.lines for outcome in outcomes if outcome.result == "OK"]
    assert accepted == [request.lines] * len(accepted)
    assert len(accepted) < len(outcomes) / 5  # only a CR or a needless dot may change


def test_a_reply_that_is_cut_anywhere_is_never_complete(driver):
    cuts = range(len(REPLY))
    lost = play(driver, *(script(answered(REPLY[:at], LOST)) for at in cuts))
    silent = play(driver, *(script(answered(REPLY[:at])) for at in cuts))
    assert {outcome.result for outcome in lost} == {"ERR_LINK"}
    assert {outcome.result for outcome in silent} == {"ERR_NO_REPLY"}


@pytest.mark.parametrize("noise", [b"\0", b"\r\n", b"x"])
def test_noise_does_not_put_off_the_timeout(driver, noise):
    [outcome] = play(driver, script(answered(noise * 1000 + REPLY), byte_by_byte, 2048))
    assert outcome.result == "ERR_NO_REPLY"


def test_each_line_renews_the_timeout(driver):
    text = b"\n".join([b"1234567890"] * 80)  # 96 s at the driver's 100 ms a byte
    body, crc = text.replace(b"\n", b"\r\n"), zlib.crc32(text)
    sent = b"TRANSLATE en de crc=%08x\r\n\r\n%s\r\n.\r\n" % (crc, body)
    reply = b"OK\r\n%s\r\n.crc %08x\r\n.\r\n" % (body, crc)
    slow = Transcript([Request(CALL | {"text": text}, [(sent, reply)])])
    assert play(driver, script(slow, byte_by_byte))[0].result == "OK"


def test_a_server_that_hung_up_still_gives_its_reason(driver):
    banned = Request(CALL, [(b"", b"ERR_BUSY Wait.\r\n"), (b"", LOST)])
    [outcome] = play(driver, script(Transcript([banned]), send_limit=0))
    assert (outcome.result, outcome.advice) == ("ERR_BUSY", b"ERR_BUSY Wait.")


def test_an_abandoned_reply_is_not_taken_for_the_next(driver):
    first, second = replace(GOOD, call=CALL | {"collect": ABANDON}), Request(CALL, [RESYNC])
    second.exchanges += GOOD.exchanges
    _, outcome = play(driver, script(Transcript([first, second])))
    assert (outcome.sent, outcome.result) == (second.sent, "OK")


def test_a_key_that_was_just_accepted_is_not_tried_for_ever(driver):
    request = Request(CALL, [(b"AUTH k\r\n", b"OK\r\n.\r\n"), (SENT, b"ERR_AUTH No.\r\n.\r\n")])
    [outcome] = play(driver, script(Transcript([request], key="k")))
    assert (outcome.sent, outcome.result) == (request.sent, "ERR_AUTH")


def test_c_names_every_error_and_survives_new_ones(c_driver):
    known = [f"ERR_{n}" for n in ("SYNTAX", "AUTH", "LANG", "CONTENT", "BUSY", "TIMEOUT", "MODEL")]
    codes = [*known, "ERR_QUOTA", "ERR_AUTHOR"]
    scripts = (script(answered(f"{code} {'Words. ' * 20}\r\n.\r\n".encode())) for code in codes)
    outcomes = play(c_driver, *scripts)
    assert [outcome.result for outcome in outcomes] == [*known, "ERR_UNKNOWN", "ERR_UNKNOWN"]
    assert outcomes[1].advice == b"ERR_AUTH Words. Word"


def test_c_never_splits_a_character(c_driver):
    transcript = TRANSCRIPTS["long-lines"]
    for outcome in play(c_driver, *(script(transcript, buffer_size=n) for n in range(24, 40))):
        assert len(outcome.pieces) > 8
        text = "".join(piece.decode() for piece in outcome.pieces)
        assert text == transcript.requests[0].call["text"].decode() + "\n"


@pytest.mark.parametrize(
    ("reply", "size", "expected"),
    [
        (REPLY, 3, ("OK", b"12")),
        (REPLY, 2, ("ERR_SPACE", b"")),
        (REPLY.replace(b"12", b"13"), 9, ("ERR_DAMAGED", b"")),
        (b"OK\r\n12\r\nERR_MODEL Failed.\r\n.\r\n", 9, ("ERR_MODEL", b"")),
    ],
)
def test_c_collects_all_or_nothing(c_driver, reply, size, expected):
    [outcome] = play(c_driver, script(answered(reply, collect=size)))
    assert (outcome.result, outcome.collected) == expected


def test_c_refuses_a_buffer_that_is_too_small(c_driver):
    [outcome] = play(c_driver, script(Transcript([GOOD]), buffer_size=23))
    assert (outcome.result, outcome.sent) == ("ERR_ARGUMENT", b"")
