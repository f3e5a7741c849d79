"""Real servers, avahi and the C client, on networks that exist only inside each test."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.namespaces import Lab, start_avahi_browse
from tests.support.paths import ROOT
from tests.support.server import COMMAND, PATIENCE, wait_for

pytestmark = pytest.mark.device

SENTENCE, GERMAN = "The wind is strong.", "Der Wind ist stark."

# An advertiser alone. Each line that it reads is a new list of pairs.
ADVERTISE = """
import json, logging, sys
from edge.net.discovery import publisher
from edge.net.discovery.advertiser import Advertiser
logging.basicConfig(level="INFO")
hosts, port, name, publisher.RECLAIM_AFTER = json.loads(sys.argv[1])
advertiser = Advertiser(hosts, port, name, [("en", "de")], True)
advertiser.start()
for line in sys.stdin:
    advertiser.update([tuple(pair) for pair in json.loads(line)], False)
advertiser.close()
"""
HOLD_MDNS_PORT = """
import socket, sys
holder = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
holder.bind(("", 5353))
print("held", flush=True)
sys.stdin.read()
"""
# Ten megabytes of other devices' records, slowly enough for them to be read.
CHATTER = """
import socket, time
from zeroconf import DNSOutgoing, DNSText
talker = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
talker.bind(("10.0.0.2", 5353))
for n in range(2500):
    answer = DNSOutgoing(0x8400)
    answer.add_answer_at_time(DNSText(f"tv{n}._cast._tcp.local.", 16, 1, 4500, bytes(4000)), 0)
    talker.sendto(answer.packets()[0], ("224.0.0.251", 5353))
    time.sleep(0.001)
"""


@pytest.fixture
def lab(tmp_path):
    lab = Lab(tmp_path)
    yield lab
    lab.close()


@pytest.fixture
def client(lab):
    return lab.machine("10.0.0.2/24")


@pytest.fixture
def key_file(tmp_path):
    path = tmp_path / "key"
    subprocess.run([*COMMAND, "keygen", path], check=True, capture_output=True, cwd=ROOT)
    return path


@pytest.fixture
def appliance(lab, serve, key_file):
    """Starts a real server on a machine, listening on its networks."""

    def start(machine, *flags):
        return serve("--host", "0.0.0.0", "--key-file", key_file, *flags, command=machine.command)

    return start


@pytest.fixture(scope="module")
def c_client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("posix")
    make = ["make", "-s", "-C", ROOT / "firmware_clients", f"BUILD={folder}", "posix"]
    subprocess.run(make, check=True)
    return folder / "tt-translate"


def advertise(machine, name="", hosts=("0.0.0.0",), port=2323, reclaim_after=300, wrapper=()):
    command = (sys.executable, "-c", ADVERTISE, json.dumps([hosts, port, name, reclaim_after]))
    return machine.start(*wrapper, *command, stdin=subprocess.PIPE)


def stop(advertiser):
    advertiser.stdin.close()
    assert advertiser.wait(PATIENCE) == 0


def logs(process, text):
    wait_for(lambda: text in process.log.read_text(), f"{text!r} in {process.log}")


def discover(machine):
    done = machine.run(*COMMAND, "discover", "--json", "--timeout", "0.7", check=False)
    assert "Traceback" not in done.stderr, done.stderr
    return json.loads(done.stdout)


def sees(machine, count=1):
    """The servers that `discover` lists, once there are that many with names of their own."""

    def listed():
        servers = discover(machine)
        return len({server["name"] for server in servers}) == len(servers) == count and servers

    return wait_for(listed, f"{count} servers")


def names_by_address(servers):
    return {server["addresses"][0]: server["name"] for server in servers}


def test_avahi_sees_the_server_and_its_goodbye(lab, client, appliance):
    lines = start_avahi_browse(client)
    server = appliance(lab.machine("10.0.0.1/24"), "--name", "gate")

    resolved = wait_for(lambda: [line for line in lines() if line[0] == "="], "avahi to resolve")
    _, _, _, name, _, _, host, address, port, text = resolved[0]
    assert (name, address, int(port)) == ("gate", "10.0.0.1", server.port)
    assert host.startswith("telnet-trans-")
    assert {'"proto=1"', '"auth=1"', '"pairs=en-de,en-fr,en-ro"'} == set(text.split())

    assert not [line for line in lines() if line[0] == "-"]
    assert server.stop() == 0
    # Without a goodbye, avahi would keep the entry for 75 minutes.
    wait_for(lambda: [line for line in lines() if line[0] == "-" and line[3] == "gate"], "goodbye")


def test_c_client_needs_no_address_even_after_it_changes(
    lab, client, appliance, key_file, c_client
):
    board = lab.machine("10.0.0.1/24")
    server = appliance(board)
    translate = (c_client, "-k", key_file, "-f", "en", "-t", "de", SENTENCE)
    wait_for(lambda: "10.0.0.1)" in server.log, "the advertisement")
    assert client.run(*translate).stdout.strip() == GERMAN
    assert client.run(c_client, *translate[3:], check=False).returncode != 0

    board.ip("address del 10.0.0.1/24 dev eth0")
    board.ip("address add 10.0.0.77/24 dev eth0")
    wait_for(lambda: "10.0.0.77)" in server.log, "the new advertisement")
    assert client.run(*translate).stdout.strip() == GERMAN
    assert sees(client)[0]["addresses"] == ["10.0.0.77"]


def test_server_that_boots_without_a_network_is_found_later(lab, client, appliance, key_file):
    board = lab.machine()
    server = appliance(board, "--name", "field station")
    lab.plug(board, "eth0", "10.0.0.1/24")
    sees(client)

    assert client.run(*COMMAND, "discover").stdout.splitlines() == [
        "field station",
        f"  address  10.0.0.1:{server.port}",
        "  key      needed",
        "  pairs    en>de en>fr en>ro",
    ]
    auto = (*COMMAND, "translate", "--server", "auto", "--key-file", key_file, "--from", "en")
    for machine in (client, board):
        assert machine.run(*auto, "--to", "de", SENTENCE).stdout.strip() == GERMAN
    pinned = client.run(*auto, "--to", "de", "--instance", "Field Station", SENTENCE)
    assert pinned.stdout.strip() == GERMAN
    stranger = client.run(*auto, "--to", "de", "--instance", "gate", SENTENCE, check=False)
    assert "No server named 'gate'" in stranger.stderr
    assert (
        "No server translates en to zh" in client.run(*auto, "--to", "zh", "x", check=False).stderr
    )


@pytest.mark.parametrize("flags", [(), ("--host", "0.0.0.0", "--no-auth", "--no-discovery")])
def test_loopback_or_silenced_server_advertises_nothing(lab, client, serve, flags):
    board = lab.machine("10.0.0.1/24")
    serve(*flags, command=board.command)
    advertise(lab.machine("10.0.0.3/24"), "witness")

    assert [server["name"] for server in sees(client)] == ["witness"]
    assert board.run("ss", "--udp", "--all", "--no-header").stdout == ""


def test_newcomer_gives_way_and_takes_the_name_once_it_is_free(lab, client):
    first = advertise(lab.machine("10.0.0.1/24"), "gate")
    logs(first, "advertising 'gate'")
    second = advertise(lab.machine("10.0.0.3/24"), "GATE", reclaim_after=3)

    names = names_by_address(sees(client, 2))
    assert names["10.0.0.1"] == "gate"
    assert names["10.0.0.3"].startswith("GATE-")
    assert "another server is named 'GATE'" in second.log.read_text()

    stop(first)
    logs(second, "advertising 'GATE' on")
    assert names_by_address(sees(client)) == {"10.0.0.3": "GATE"}


def test_servers_that_start_together_end_with_different_names(lab, client):
    boards = [lab.machine(f"10.0.0.{n}/24") for n in (11, 12)]
    for board, port in [(boards[0], 2323), (boards[0], 2324), (boards[1], 2323)]:
        advertise(board, "gate", port=port)
    assert "gate" in [server["name"] for server in sees(client, 3)]


def test_conflict_that_appears_when_two_networks_join(lab, client):
    for address, switch in [("10.0.0.1/24", "lan"), ("10.0.0.3/24", "annex")]:
        logs(advertise(lab.machine(address, switch=switch), "gate"), "advertising 'gate'")
    lab.join("lan", "annex")

    names = names_by_address(sees(client, 2))
    assert set(names) == {"10.0.0.1", "10.0.0.3"}
    assert "gate" in names.values()


def test_cloned_boards_have_their_own_lasting_names(lab, client):
    """These share every file, the machine ID and the host name."""
    boards = [lab.machine("10.0.0.1/24"), lab.machine("10.0.0.3/24")]
    advertisers = [advertise(board) for board in boards]
    names = names_by_address(sees(client, 2))

    for advertiser in advertisers:
        stop(advertiser)
    advertise(boards[1])
    assert names_by_address(sees(client)) == {"10.0.0.3": names["10.0.0.3"]}


def test_each_network_hears_only_the_addresses_served_on_it(lab, client):
    gateway = lab.machine("10.0.0.1/24", "10.0.0.9/24", "fd00::1/64")
    lab.plug(gateway, "eth1", "10.1.0.1/24", "fd01::1/64", switch="annex")
    neighbour = lab.machine("10.1.0.2/24", switch="annex")
    for name, host, port in [("all", "::", 1), ("ipv4", "0.0.0.0", 2), ("one", "10.0.0.9", 3)]:
        advertise(gateway, name, [host, "::1"], port)

    def routable(servers):
        return {s["name"]: {a for a in s["addresses"] if "%" not in a} for s in servers}

    assert routable(sees(client, 3)) == {
        "all": {"10.0.0.1", "10.0.0.9", "fd00::1"},
        "ipv4": {"10.0.0.1", "10.0.0.9"},
        "one": {"10.0.0.9"},
    }
    assert routable(sees(neighbour, 2)) == {"all": {"10.1.0.1", "fd01::1"}, "ipv4": {"10.1.0.1"}}


def test_network_with_only_link_local_ipv6(lab):
    board, client = lab.machine(), lab.machine()
    lab.plug(board, "eth0")
    lab.plug(client, "eth0")
    advertise(board, hosts=["::"])
    (address,) = sees(client)[0]["addresses"]
    assert address.startswith("fe80::")
    assert address.endswith("%" + client.ip("link show eth0").split(":")[0])


def test_two_links_to_one_network_are_no_conflict(lab, client):
    board = lab.machine("10.0.0.1/24")
    advertiser = advertise(board, "gate")
    logs(advertiser, "advertising 'gate' on eth0")
    lab.plug(board, "wlan0", "10.0.0.3/24")
    logs(advertiser, "on wlan0")

    (server,) = sees(client)
    assert (server["name"], sorted(server["addresses"])) == ("gate", ["10.0.0.1", "10.0.0.3"])


def test_update_changes_what_is_offered(lab, client):
    advertiser = advertise(lab.machine("10.0.0.1/24"), "海关.1")
    (before,) = sees(client)
    assert (before["name"], before["pairs"], before["needs_key"]) == (
        "海关-1",
        [["en", "de"]],
        True,
    )

    codes = [a + b for a in "abcdefghij" for b in "abcdefghij"]
    advertiser.stdin.write(json.dumps([[code, "zh-Hant"] for code in codes]).encode() + b"\n")
    advertiser.stdin.flush()
    wait_for(lambda: not sees(client)[0]["needs_key"], "the new record")
    (after,) = sees(client)
    assert (after["pairs"][0], after["cut_short"]) == (["aa", "zh-Hant"], True)


def test_recovers_when_another_program_lets_go_of_the_port(lab, client):
    board = lab.machine("10.0.0.1/24")
    holder = board.start(sys.executable, "-c", HOLD_MDNS_PORT, stdin=subprocess.PIPE)
    logs(holder, "held")
    advertiser = advertise(board, "gate")
    logs(advertiser, "cannot use UDP port 5353 on eth0")
    stop(holder)
    assert sees(client)[0]["name"] == "gate"


def test_shares_a_board_with_avahi_and_needs_no_privilege(lab, client):
    board = lab.machine("10.0.0.1/24")
    lines = start_avahi_browse(board)
    advertise(board, "gate", wrapper=("setpriv", "--bounding-set=-all", "--inh-caps=-all"))
    assert sees(client)[0]["name"] == "gate"
    wait_for(lambda: [line for line in lines() if line[0] == "=" and line[3] == "gate"], "avahi")


def test_neighbours_records_do_not_pile_up(lab, client):
    advertiser = advertise(lab.machine("10.0.0.1/24"), "gate")
    sees(client)

    def kilobytes():
        status = Path(f"/proc/{advertiser.pid}/status").read_text()
        return int(re.search(r"RssAnon:\s+(\d+)", status)[1])

    before = kilobytes()
    client.run(sys.executable, "-c", CHATTER)
    assert sees(client)[0]["name"] == "gate"
    assert kilobytes() - before < 3000


def test_idle_advertiser_sleeps_however_many_links_it_has(lab):
    gateway = lab.machine()
    for n in range(3):
        lab.plug(gateway, f"eth{n}", f"10.{n}.0.1/24", switch=f"lan{n}")
    advertiser = advertise(gateway, hosts=["::"])
    logs(advertiser, "on eth2")

    def wake_ups():
        threads = Path(f"/proc/{advertiser.pid}/task").glob("*/status")
        counts = (re.search(r"\nvoluntary_ctxt_switches:\s+(\d+)", t.read_text()) for t in threads)
        return sum(int(count[1]) for count in counts)

    def sleeps_for(seconds):
        before = wake_ups()
        time.sleep(seconds)
        return wake_ups() == before

    wait_for(lambda: sleeps_for(3), "the announcements to end")
    wait_for(lambda: sleeps_for(11), "a sleep longer than zeroconf's ten-second timer")


def test_discover_without_a_network_or_a_server_says_so(lab, client):
    for machine, advice in [(lab.machine(), "no network address"), (client, "No server answered")]:
        done = machine.run(*COMMAND, "discover", "--timeout", "0.1", check=False)
        assert (done.returncode, done.stdout) == (1, "")
        assert advice in done.stderr
