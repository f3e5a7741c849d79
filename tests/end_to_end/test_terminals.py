"""Real clients, each with its own line ends and negotiation."""

import contextlib
import os
import select
import subprocess

import pytest

from tests.support.programs import running
from tests.support.server import PATIENCE, free_port, wait_for

CLIENTS = {
    "inetutils": lambda port: ["inetutils-telnet", "127.0.0.1", str(port)],
    "inetutils negotiating": lambda port: ["inetutils-telnet", "--", "127.0.0.1", f"-{port}"],
    "busybox": lambda port: ["busybox", "telnet", "127.0.0.1", str(port)],
    "plink": lambda port: ["plink", "-batch", "-telnet", "-P", str(port), "127.0.0.1"],
    "plink raw": lambda port: ["plink", "-batch", "-raw", "-P", str(port), "127.0.0.1"],
}
TYPED = b"TRANSLATE en de\n\nThe wind is strong.\n.\n"
STARK = b"Der Wind ist stark."


def read_until(fd, wanted):
    seen = b""
    while wanted not in seen.replace(b"\r", b""):
        assert select.select([fd], [], [], PATIENCE)[0], seen
        data = os.read(fd, 4096)
        assert data, seen
        seen += data
    return seen.replace(b"\r", b"")


@pytest.mark.parametrize("name", CLIENTS)
def test_piped(serve, name):
    command = CLIENTS[name](serve().port)
    with running(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as client:
        client.stdin.write(TYPED)
        assert b"OK\n" + STARK + b"\n.\n" in read_until(client.stdout.fileno(), b"\n.\n")


def test_a_windows_file_piped_through_inetutils(serve):
    command = CLIENTS["inetutils"](serve().port)
    with running(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as client:
        client.stdin.write(TYPED.replace(b"\n", b"\r\n"))
        assert b"OK\n" + STARK + b"\n.\n" in read_until(client.stdout.fileno(), b"\n.\n")


@contextlib.contextmanager
def terminal(command):
    keyboard, screen = os.openpty()
    with running(["setsid", "--ctty", *command], stdin=screen, stdout=screen, stderr=screen):
        yield keyboard
    os.close(keyboard)
    os.close(screen)


@pytest.mark.parametrize("name", ["inetutils", "busybox", "plink"])
def test_typed_at_a_terminal(serve, name):
    server = serve()
    with terminal(CLIENTS[name](server.port)) as keyboard, server.connect() as observer:
        wait_for(lambda: observer.stats()["connections"] == 2)
        os.write(keyboard, TYPED.replace(b"\n", b"\r").replace(b"wind", b"winx\x7fd"))
        assert b"ERR_" not in read_until(keyboard, STARK)


def test_ctrl_c_in_inetutils_cancels_and_output_comes_back(serve):
    with terminal(CLIENTS["inetutils"](serve().port)) as keyboard:
        read_until(keyboard, b"Escape character")
        os.write(keyboard, b"PING\rTRANSLATE en de\r\rThe wi\r")
        read_until(keyboard, b"OK\n.\n")
        os.write(keyboard, b"\x03")
        seen = b""

        def answered():  # what is typed in the same instant as Ctrl-C is flushed by the terminal
            nonlocal seen
            os.write(keyboard, b"LANGS\r")
            while select.select([keyboard], [], [], 0.2)[0]:
                seen += os.read(keyboard, 4096)
            return b"en fr" in seen

        wait_for(answered, "output after Ctrl-C")


@pytest.mark.parametrize("accepter", ["tcp", "telnet,tcp", "telnet(rfc2217),tcp"])
def test_a_device_behind_ser2net_is_dialled_and_redialled(serve, cable, tmp_path, accepter):
    port = free_port()
    (tmp_path / "ser2net.yaml").write_text(
        f"connection: &module\n  accepter: {accepter},127.0.0.1,{port}\n"
        f"  connector: serialdev(nouucplock),{cable.path},115200n81,local\n"
    )
    server = serve("--dial", f"127.0.0.1:{port}")
    for attempt in range(2):
        with running(["ser2net", "-n", "-u", "-c", tmp_path / "ser2net.yaml"]):

            def resynchronised(token=f"t{attempt}"):
                cable.device.send(f"\x18PING {token}\r\n".encode())
                return select.select([cable.fd], [], [], 0.5)[0]

            wait_for(resynchronised, "ser2net to carry a PING")
            cable.device.send(b"PING last\r\n")
            read_until(cable.fd, b"last\n.\n")
            assert cable.device.translate("The wind is strong.").encode() == STARK
    assert "was lost" in server.log
