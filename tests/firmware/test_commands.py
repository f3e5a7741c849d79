"""The router command, the BusyBox script and MicroPython, against the real server and model."""

import json
import os
import shutil
import socket
import subprocess
import threading

import pytest

from tests.firmware.tools import CLIENTS, SENTENCE
from tests.support.namespaces import Machine
from tests.support.server import PATIENCE, Server
from tests.transcripts.loader import GLOSSARY

pytestmark = pytest.mark.device

SCRIPT = CLIENTS / "busybox" / "tt-translate.sh"
TEXT = f"{SENTENCE}\n\n.\n.5\nvalve\nfault\nfine\n\n".encode()
TRANSLATION = "Der Wind ist stark.\n\n.\n.5\n阀门\nERR_BUSY 1\nOK\n\n".encode()
KEY = "Open-Sesame"  # as in key_file
FAILED, USAGE, RETRY = 1, 2, 75


def run(*command, text=b"", **options):
    command = [word if isinstance(word, bytes) else str(word) for word in command]
    return subprocess.run(command, input=text, capture_output=True, timeout=PATIENCE, **options)


def assert_fails(done, status, reason):
    assert (done.returncode, done.stdout) == (status, b"")
    assert reason.encode() in done.stderr


@pytest.fixture(scope="module")
def address(starter_store, tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    (folder / "key").write_text(KEY)
    flags = ("--key-file", folder / "key", "--glossary", GLOSSARY)
    server = Server(*flags, log=folder / "log", models=starter_store)
    yield f"127.0.0.1:{server.port}"
    server.stop()


@pytest.fixture(scope="module")
def only_busybox(tmp_path_factory):
    folder = tmp_path_factory.mktemp("busybox")
    for applet in ("sh", "awk", "cat", "nc", "sed", "timeout", "tr", "wc"):
        (folder / applet).symlink_to(shutil.which("busybox"))
    return folder


@pytest.fixture(params=["posix", "busybox"])
def translate(request, tt_translate, only_busybox, key_file):
    def posix(server, *words, target="de", key=key_file, text=b""):
        keyed = ["-k", key] if key else []
        flags = ["-s", server, *keyed, "-f", "en", "-t", target]
        return run(tt_translate, *flags, "--", *words, text=text)

    def busybox(server, *words, target="de", key=key_file, text=b""):
        env = {"PATH": only_busybox, "TT_KEY_FILE": key or ""}
        return run(only_busybox / "sh", SCRIPT, server, "en", target, *words, text=text, env=env)

    return posix if request.param == "posix" else busybox


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_translates_standard_input(translate, address, line_end):
    done = translate(address, text=TEXT.replace(b"\n", line_end))
    assert (done.returncode, done.stdout, done.stderr) == (0, TRANSLATION, b"")


def test_translates_its_argument(translate, address):
    assert translate(address, SENTENCE).stdout == b"Der Wind ist stark.\n"
    assert translate(address, "-5 % \\ * $").stdout == b"-5 % \\ * $\n"


def test_no_input_gives_no_output(translate, address):
    done = translate(address)
    assert (done.returncode, done.stdout) == (0, b"")


def test_reads_a_key_as_notepad_saves_it(translate, address, key_file):
    key_file.write_bytes(f"\ufeff{KEY} \r\n\r\n".encode())
    assert translate(address, "12").stdout == b"12\n"


def test_says_why_it_failed(translate, address, key_file, tmp_path):
    assert_fails(translate(address, "12", key=None), FAILED, "ERR_AUTH")
    assert_fails(translate(address, "12", target="tlh"), FAILED, "ERR_LANG")
    assert_fails(translate(address, "1" * 2001), FAILED, "ERR_CONTENT")
    assert_fails(translate(address, "12", key=tmp_path / "absent"), FAILED, "cannot read")
    for text in (b"1\x002", b"1\b2", b"1\x18QUIT"):
        assert_fails(translate(address, text=text), FAILED, "control character")
    key_file.write_text("barley")
    assert_fails(translate(address, "12"), FAILED, "ERR_AUTH")


@pytest.mark.parametrize("reply", [b"", b"OK\r\n1\r\n", b"OK\r\n1\r\n.\r\n", b"220 smtp\r\n"])
def test_prints_nothing_of_an_incomplete_reply(translate, reply):
    def answer_once():
        with listener.accept()[0] as link, link.makefile("rb") as lines:
            next(line for line in lines if line.strip() == b".")
            link.sendall(reply)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer_once, daemon=True).start()
        done = translate(f"127.0.0.1:{listener.getsockname()[1]}", "1\n2", key=None)
    assert_fails(done, RETRY, "reply")


def test_busybox_script_finds_an_nc_that_has_no_link(only_busybox, address, key_file, tmp_path):
    tools = shutil.copytree(only_busybox, tmp_path / "bin", symlinks=True)
    (tools / "nc").rename(tools / "busybox")
    env = {"PATH": tools, "TT_KEY_FILE": key_file}
    assert run(tools / "sh", SCRIPT, address, "en", "de", "12", env=env).stdout == b"12\n"


def test_posix_options(tt_translate, address, key_file):
    command = (tt_translate, "-s", address, "-k", key_file, "-t", "de")
    assert run(*command, "-fen", "-cgbk", "valve").stdout == "阀门\n".encode("gbk")
    assert_fails(run(*command, "-fen", "-gabsent", "valve"), FAILED, "glossary")
    detected = run(*command, "-v", "The weather is very nice in the mountains")
    assert detected.stdout == b"Bergwetter\n"
    assert b"en" in detected.stderr


def test_posix_over_a_serial_line(tt_translate, wired):
    _, port = wired(":9600")
    with os.fdopen(os.open(port, os.O_WRONLY | os.O_NOCTTY), "wb") as line:
        line.write(b"TRANSLATE en fr\r\n\r\nLeft by a client that was kil")
    done = run(tt_translate, "-d", f"{port}:9600", "-f", "en", "-t", "de", text=TEXT)
    assert (done.returncode, done.stdout) == (0, TRANSLATION)


def test_posix_gives_up_on_a_silent_line(tt_translate, cable):
    assert_fails(run(tt_translate, "-d", cable.path, "-w1", "-tde", "12"), RETRY, "in time")


@pytest.mark.parametrize(
    ("words", "status", "reason"),
    [
        (["-s", "127.0.0.1:0"], USAGE, "the port"),
        (["-s", "127.0.0.1:0", "-n", "north"], USAGE, "only one"),
        (["-d", os.devnull], FAILED, "not a serial port"),
        (["-d", f"{os.devnull}:1234"], FAILED, "baud"),
        (["-d", os.devnull, "-k", os.devnull], FAILED, "must hold the key"),
        (["-d", os.devnull, "two"], USAGE, "quotes"),
    ],
)
def test_posix_usage(tt_translate, words, status, reason):
    assert_fails(run(tt_translate, "-t", "de", *words, "words"), status, reason)


def test_posix_falls_back_where_there_is_no_network(tt_translate, serve, tmp_path):
    machine = Machine(tmp_path)
    try:
        server = serve(command=machine.command)
        command = (*machine.prefix, tt_translate, "-f", "en", "-t", "de")
        assert_fails(run(*command, "12"), RETRY, "no server answered")
        assert run(*command, "-F", f"127.0.0.1:{server.port}", "12").stdout == b"12\n"
    finally:
        machine.close()


MICROPYTHON_SESSION = """
import json, sys, telnet_trans
client = {client}
try:
    client.translate("12", "tlh", "en")
except telnet_trans.Error as error:
    refusal = error.code
text = client.translate(sys.stdin.read(), "de", source="en")
legacy = client.translate(b"valve", "de", "en", charset="gbk")
print(json.dumps([refusal, text, list(legacy), "en de" in client.command("LANGS")]))
client.close()
"""


def check_micropython(micropython, client, **options):
    done = run(*micropython, "-c", MICROPYTHON_SESSION.format(client=client), text=TEXT, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    expected = ["ERR_LANG", TRANSLATION.decode(), list("阀门".encode("gbk")), True]
    assert json.loads(done.stdout) == expected


def test_micropython_over_tcp(micropython, address):
    host, port = address.split(":")
    check_micropython(micropython, f"telnet_trans.connect('{host}', {port}, key='{KEY}')")


def test_micropython_over_a_serial_line(micropython, wired):
    # A str goes as UTF-8, whatever the port's own charset is.
    _, port = wired(",charset=gb18030")
    uart = os.open(port, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
    try:
        client = f"telnet_trans.Client(open({uart}, 'r+b'), telnet_trans.SERIAL)"
        check_micropython(micropython, client, pass_fds=[uart])
    finally:
        os.close(uart)
