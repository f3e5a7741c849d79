"""Two nodes behind Debian's HAProxy, sharing Debian's Redis."""

import contextlib
import json
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis

from tests.support.fleet import DIRECT, NODE_FLAGS, haproxy
from tests.support.programs import redis_server
from tests.support.server import PATIENCE, request, wait_for
from tests.support.web import call

WIND, STARK = "The wind is strong.", "Der Wind ist stark."
DOCUMENT, DOKUMENT = f"{WIND}\nThe door is green.", f"{STARK}\nDie Tür ist grün."
PATIENT = ("--redis-timeout", 30)  # a busy test machine is not a slow Redis


@pytest.fixture
def shared(tmp_path):
    with redis_server(tmp_path) as process:
        yield process


def over_line(balancer, text=DOCUMENT, **options):
    with balancer.connect(**options) as client:
        return client.translate(text)


def over_https(balancer, text=DOCUMENT):
    body = {"text": text, "source": "en", "target": "de"}
    return call(balancer.https_port, "/translate", body, tls=balancer.tls).body["data"]


def stats(node):
    with node.connect(DIRECT) as client:
        return client.stats()


@contextlib.contextmanager
def traffic(balancer):
    """Bounded load on both protocols. Any failed or wrong answer fails the test."""
    done = threading.Event()

    def ask(how):
        for _ in range(2000):
            assert how(balancer) == DOKUMENT
            if done.wait(0.05):
                return

    with ThreadPoolExecutor() as pool:
        clients = [pool.submit(ask, how) for how in (over_line, over_https) * 2]
        try:
            yield
        finally:
            done.set()
        for client in clients:
            client.result()


def test_two_nodes_share_their_cache_under_hashed_keys_that_expire(serve, shared, tmp_path):
    nodes = [serve(*NODE_FLAGS, "--redis", shared.url, *PATIENT) for _ in range(2)]
    store = redis.Redis.from_url(shared.url)
    with haproxy(tmp_path, nodes) as balancer, balancer.connect(tls=True) as first:
        assert first.translate(WIND) == STARK
        (key,) = wait_for(store.keys)
        assert over_line(balancer, WIND) == STARK  # least connections: the other node
    counts = sorted((s["model_calls"], s["shared_cache_hits"]) for s in map(stats, nodes))
    assert counts == [(0, 1), (1, 0)]
    assert b"wind" not in key and 0 < store.ttl(key) <= 7 * 86_400


@pytest.mark.parametrize("how", ["signal", "admin socket"])
def test_draining_a_node_loses_no_request(serve, tmp_path, how):
    notice = 6 if how == "signal" else 0
    leaving, staying = [serve(*NODE_FLAGS, "--drain-notice", notice) for _ in range(2)]
    with haproxy(tmp_path, [leaving, staying]) as balancer, traffic(balancer):
        wait_for(lambda: stats(leaving)["requests"] > 5)
        if how == "admin socket":
            balancer.order("set server http/node1 state drain")
            wait_for(lambda: all(_sessions(balancer, side) == 0 for side in ("line", "http")))
        leaving.process.terminate()
        assert leaving.process.wait(PATIENCE) == 0
        served = stats(staying)["requests"]
        wait_for(lambda: stats(staying)["requests"] > served + 10)


def _sessions(balancer, side):
    rows = (line.split(",") for line in balancer.order("show stat").splitlines())
    return next(int(row[4]) for row in rows if row[:2] == [side, "node1"])


def test_killing_a_node_fails_only_what_it_held_and_never_looks_complete(serve, tmp_path):
    doomed, other = [serve(*NODE_FLAGS) for _ in range(2)]
    with haproxy(tmp_path, [doomed, other]) as balancer, ThreadPoolExecutor() as pool:
        balancer.order("set server http/node2 state drain")
        with doomed.connect(DIRECT) as client:
            assert client.translate(WIND) == STARK
            worker = doomed.ready_worker(client)
        os.kill(worker, signal.SIGSTOP)
        body = {"text": DOCUMENT, "source": "en", "target": "de"}
        web = pool.submit(call, balancer.https_port, "/translate", body, tls=balancer.tls)
        with balancer.connect() as client:
            client.send(request("TRANSLATE en de", DOCUMENT))
            wait_for(lambda: stats(doomed)["in_progress"] == 2)
            balancer.order("set server http/node2 state ready")
            doomed.process.kill()
            os.kill(worker, signal.SIGKILL)
            doomed.process.wait()
            with pytest.raises((EOFError, ConnectionError)):
                client.reply()
        assert web.result().status == 502
        for _ in range(5):  # at once, before any health check has noticed
            assert (over_line(balancer), over_https(balancer)) == (DOKUMENT, DOKUMENT)


def test_bans_fall_on_the_real_client_and_only_the_balancer_may_name_it(serve, key_file, tmp_path):
    node = serve(*NODE_FLAGS, "--key-file", key_file)
    with haproxy(tmp_path, [node, node]) as balancer:
        for _ in range(5):
            with balancer.connect("127.0.0.5") as client:
                client.send(b"AUTH guess\r\n" * 3)
                client.reader.read()
        refused = call(balancer.https_port, "/health", source="127.0.0.5", tls=balancer.tls)
        assert refused.status == 503 and 500 < int(refused.headers["Retry-After"]) <= 600
        with balancer.connect("127.0.0.6") as client:
            assert client.ask("AUTH Open-Sesame") == ["OK"]
    with node.connect(DIRECT) as client:
        assert client.ask("PROXY TCP4 127.0.0.1 127.0.0.1 1 2")[0].startswith("ERR_SYNTAX")
    with node.connect() as client:
        assert "PROXY header" in client.ask("PING")[0]
    with node.connect() as client:
        assert "banned" in client.ask("PROXY TCP4 127.0.0.5 127.0.0.1 1 2\r\nPING")[0]


@pytest.mark.parametrize("fault", [signal.SIGSTOP, signal.SIGKILL], ids=["slow", "dead"])
def test_a_failing_redis_only_costs_hits(serve, shared, fault):
    node = serve("--http-port", 0, "--redis", shared.url.replace("//", "//:secret@"))
    shared.send_signal(fault)
    with node.connect() as client:
        assert client.translate(DOCUMENT) == DOKUMENT
    health = call(node.http_port, "/health")
    assert (health.status, health.body["status"]) == (200, "degraded")
    assert node.log.count("the shared cache") == 1 and "secret" not in node.log


def test_entries_from_redis_pass_the_same_checks(serve, shared):
    node = serve("--redis", shared.url, *PATIENT, "--cache-size", 0)
    store = redis.Redis.from_url(shared.url)
    with node.connect() as client:
        assert "12" in client.translate("The box holds 12 apples.")
        (key,) = wait_for(store.keys)
        text = json.loads(store.get(key))[0][0]
        forged = ["Die Kiste hat 99999 Äpfel.", text + "\r\n.\r\nOK", "\ud800", 7, ""]
        for entry in [*(json.dumps([[each, -0.1, False, False]]) for each in forged), "[" * 9999]:
            store.set(key, entry)
            answer = client.translate("The box holds 12 apples.")
            assert "12" in answer and "Äpfel" in answer and "99999" not in answer, entry
            assert "\n" not in answer
