"""The C resolver, on packets and with no network."""

import itertools
import string
import subprocess
from typing import NamedTuple

import pytest
from zeroconf import DNSIncoming

from edge.net.discovery.records import SERVICE_TYPE, TYPE_PTR
from tests.firmware.answers import answer, service

pytestmark = pytest.mark.device

FOUND, FALLBACK, NOT_FOUND = 0, 2, -1
TIMEOUT_MS = 3000


class Search(NamedTuple):
    status: int
    server: str
    needs_key: bool
    waited: bool
    queries: list


@pytest.fixture(scope="module")
def search(sanitized):
    program = sanitized("mdns_driver")

    def run(*packets, instance="-", source="-", target="-", fallback_port=0):
        command = [program, instance, source, target, str(fallback_port)]
        packets = "".join(packet.hex() + "\n" for packet in packets)
        *queries, result = subprocess.check_output(command, input=packets, text=True).splitlines()
        status, server, needs_key, elapsed = result.split()
        return Search(int(status), server, needs_key == "1", int(elapsed) >= TIMEOUT_MS, queries)

    return run


@pytest.mark.parametrize("needs_key", [True, False])
def test_finds_a_server_at_once(search, needs_key):
    found = search(answer(service(port=4000, needs_key=needs_key)))
    assert found[:4] == (FOUND, "10.0.0.9:4000", needs_key, False)


def test_repeats_its_question_with_new_ids_and_then_falls_back(search):
    silence = search(fallback_port=23)
    assert silence[:2] == (FALLBACK, "10.9.9.9:23")
    queries = [DNSIncoming(bytes.fromhex(query)) for query in silence.queries]
    assert len({query.id for query in queries}) == len(queries) == 4
    for query in queries:
        assert [(q.name, q.type) for q in query.questions] == [(SERVICE_TYPE, TYPE_PTR)]
    assert search().status == NOT_FOUND


@pytest.mark.parametrize("together", [True, False])
def test_pinned_to_a_name(search, together):
    names = {"north-2": 1, "nort": 2, "North": 3, "gate-7": 4, "海关 1": 5}
    services = [service(name, port=port) for name, port in names.items()]
    packets = [answer(*services)] if together else [answer(each) for each in services]
    for instance, port in [("NORTH", 3), ("gate.7", 4), ("海关 1", 5)]:
        assert search(*packets, instance=instance).server == f"10.0.0.9:{port}"
    assert search(*packets, instance="south").status == NOT_FOUND


@pytest.mark.parametrize(
    ("source", "target", "status", "waited"),
    [
        ("en", "de", FOUND, False),
        ("EN", "zh-hant", FOUND, False),
        ("auto", "de", FOUND, False),
        ("-", "zh_Hant", FOUND, False),
        ("en-GB", "zh-TW", FOUND, True),
        ("fr", "de", FOUND, True),
        ("de", "en", NOT_FOUND, True),
        ("en", "d", NOT_FOUND, True),
        ("en", "den", NOT_FOUND, True),
        ("-", "fr", NOT_FOUND, True),
    ],
)
def test_asks_for_a_pair(search, source, target, status, waited):
    found = search(answer(service(pairs="en:de en:zh-Hant fr:en")), source=source, target=target)
    assert (found.status, found.waited) == (status, waited)


def test_prefers_the_exact_pair_to_a_related_one_to_a_pivot(search):
    offers = ["fr:en en:zh", "fr:zh-Hant", "fr:zh"]
    packets = [answer(service(pairs=pairs, port=n)) for n, pairs in enumerate(offers, 1)]
    for count in (1, 2, 3):
        for order in itertools.permutations(packets[:count]):
            assert search(*order, source="fr", target="zh").server == f"10.0.0.9:{count}"


def test_a_long_list_goes_on_and_a_cut_one_may_hold_anything(search):
    codes = [a + b for a in "abcdefgh" for b in string.ascii_lowercase]
    packet = answer(service(pairs=" ".join(f"en:{code}" for code in codes)))
    assert b"pairs3=" in packet and b"more=1" in packet
    assert search(packet, source="en", target="dz")[::3] == (FOUND, False)
    assert search(packet, source="en", target="zh")[::3] == (FOUND, True)


@pytest.mark.parametrize(
    ("addresses", "expected"),
    [
        (["172.17.0.1", "10.0.0.9", "10.0.0.8"], "10.0.0.9"),
        (["10.1.0.5"], "10.1.0.5"),  # through an mDNS repeater
        ([], "10.0.0.9"),
    ],
)
def test_picks_the_address_that_can_be_reached(search, addresses, expected):
    assert search(answer(service(addresses=addresses))).server == f"{expected}:2323"


@pytest.mark.parametrize(
    "packet",
    [
        pytest.param(answer(service(host_ttl=0, other_ttl=0)), id="goodbye"),
        pytest.param(answer(service(), flags=0), id="query"),
        pytest.param(answer(service(kind="_http._tcp.local.")), id="other service"),
        pytest.param(answer(service(text=b"\x08proto=12")), id="other protocol"),
        pytest.param(answer(service())[:-1], id="cut"),
        pytest.param(
            bytes.fromhex(
                "000084000000000100000000 c00c 0021 0001 00000078 0008 000000000913 c00c"
            ),
            id="pointer loop",
        ),
    ],
)
def test_passes_over(search, packet):
    assert search(packet, answer(service(port=7))).server == "10.0.0.9:7"
