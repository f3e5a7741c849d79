"""The example firmware, on emulated boards, against the real server and model."""

import contextlib
import subprocess

import pytest

from tests.firmware.tools import CLIENTS, HERE, SENTENCE, compile_c, make

pytestmark = pytest.mark.device

LONG_TEXT = "The wind is strong. The battery is at 12.5 V. Close the door. The road is closed."


class Console:
    def __init__(self, process):
        self.process = process

    def type(self, line):
        self.process.stdin.write(line.encode() + b"\r")
        self.process.stdin.flush()

    def read(self, count=1):
        return [self.process.stdout.readline().decode().rstrip("\r\n") for _ in range(count)]


@contextlib.contextmanager
def running(*command):
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Console(process)
        finally:
            process.kill()


def cortex_m3(folder, server_uart, flags=""):
    make(folder, "cortex-m", f"EXAMPLE_FLAGS={flags}")
    return running(
        *("qemu-system-arm", "-M", "mps2-an385", "-nodefaults", "-display", "none"),
        *("-kernel", folder / "mps2-an385.elf", "-serial", server_uart, "-serial", "stdio"),
    )


def test_cortex_m3_translates_over_its_uart(wired, tmp_path):
    server, uart = wired()
    with cortex_m3(tmp_path, uart) as console, server.connect() as reference:
        assert console.read() == ["[OK]"]
        console.type(SENTENCE)
        assert console.read(2) == ["Der Wind ist stark.", "[OK]"]
        console.type(LONG_TEXT)
        translation, status = console.read(2)
        assert (translation, status) == (reference.translate(LONG_TEXT), "[OK]")
        assert len(translation) > 64 and "12.5" in translation
        console.type("valve")
        assert console.read(2) == ["阀门", "[OK]"]
        for text, status in [("1\b2", "[ERR_ARGUMENT]"), ("1" * 513, "[ERR_SPACE]")]:
            console.type(text)
            assert console.read() == [status]


def test_cortex_m3_behind_a_module_sends_its_key(serve, key_file, tmp_path):
    module = f"tcp:127.0.0.1:{serve('--key-file', key_file).port},nodelay=on"
    flags = rf"-DLINK=TT_LINK_MODULE -DKEY=\"{key_file.read_text().strip()}\""
    with cortex_m3(tmp_path, module, flags) as console:
        assert console.read() == ["[OK]"]
        console.type("12.5")
        assert console.read(2) == ["12.5", "[OK]"]


def build_sketch(folder, board):
    warnings = make(folder, "arduino", f"BOARD=arduino:avr:{board}").stderr
    assert "TelnetTrans" not in warnings and str(CLIENTS) not in warnings, warnings
    return folder / "arduino" / "SerialTranslate.ino.elf"


def test_arduino_sketch_fits_an_uno(tmp_path):
    sizes = subprocess.check_output(["avr-size", build_sketch(tmp_path, "uno")], text=True)
    _, data, bss = map(int, sizes.splitlines()[1].split()[:3])
    assert data + bss < 1280  # of 2,048 bytes, which the stack shares


def test_arduino_mega_translates_over_its_uart(wired, tmp_path):
    sketch = build_sketch(tmp_path, "mega:cpu=atmega2560")
    board = compile_c(tmp_path / "board", "-std=gnu11", HERE / "avr_board.c", "-lsimavr")
    _, uart = wired(":9600")
    with running(board, sketch, uart) as console:
        assert console.read() == ["ready"]
        console.type(SENTENCE)
        assert console.read() == ["Der Wind ist stark."]
        console.type("1\b2")
        assert console.read() == ["failed: -20"]
        digits = "." + "1234567890 " * 9 + "0"
        console.type(digits)
        assert console.read() == [digits]
