from collections import Counter

import pytest

from edge.config import Settings
from edge.errors import RequestError
from edge.net import admission as module
from edge.net.admission import Admission, read_address

STRANGER = read_address("192.0.2.7")


@pytest.fixture
def clock(monkeypatch):
    now = [1000.0]
    monkeypatch.setattr(module.time, "monotonic", lambda: now[0])
    return now


@pytest.fixture
def admission(clock):
    return Admission(Settings(), Counter())


def visit(admission, address, times=1, fruitful=False):
    for _ in range(times):
        admission.enter(address)
        admission.leave(address, fruitful=fruitful)


def test_five_fruitless_visits_earn_ten_minutes_that_attempts_do_not_extend(admission, clock):
    visit(admission, STRANGER, 5)
    for _ in range(599):
        clock[0] += 1
        with pytest.raises(RequestError, match=r"ERR_BUSY.*banned"):
            admission.enter(STRANGER)
    clock[0] += 2
    visit(admission, STRANGER, 4)


def test_slow_fruitful_and_trusted_visitors_are_never_banned(admission, clock):
    for _ in range(20):
        visit(admission, STRANGER)
        clock[0] += 16
    visit(admission, STRANGER, 20, fruitful=True)
    visit(admission, read_address("::ffff:127.0.0.1"), 20)
    visit(admission, read_address("::1"), 20)
    assert not admission._banned_until


def test_connection_limits(admission):
    for _ in range(32):
        admission.enter(STRANGER)
    with pytest.raises(RequestError, match="from this address"):
        admission.enter(STRANGER)
    for _ in range(256 - 32):
        admission.enter(read_address("127.0.0.1"))
    with pytest.raises(RequestError, match="Too many connections"):
        admission.enter(read_address("127.0.0.1"))


def test_the_tables_are_bounded_and_a_scan_does_not_lift_a_ban(admission):
    visit(admission, STRANGER, 5)
    for number in range(10_000):
        visit(admission, read_address(f"2001:db8::{number:x}"))
    assert len(admission._strikes) <= 4096 and not admission._open
    with pytest.raises(RequestError, match="banned"):
        admission.enter(STRANGER)
