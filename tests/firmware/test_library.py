"""The C library's promises: its size, what it links to, and that no input breaks it."""

import subprocess

import pytest

from tests.firmware.answers import answer, service
from tests.firmware.tools import CLIENTS, make
from tests.transcripts.loader import TRANSCRIPTS

pytestmark = pytest.mark.device


def test_fits_its_budget_on_a_cortex_m3(tmp_path):
    rows = [row.strip("| ").split(" | ") for row in make(tmp_path, "sizes").stdout.splitlines()]
    [(code, state)] = [row[2:] for row in rows if row[:2] == ["Client", "Cortex-M3"]]
    assert int(code) <= 2048
    assert int(state) <= 256


def test_has_no_variables_and_needs_no_c_library(tmp_path):
    flags = ["-Os", "-mcpu=cortex-m3", "-mthumb", "-ffreestanding", "-nostdlib", "-r"]
    sources, library = (CLIENTS / "src").glob("*.c"), tmp_path / "library.o"
    subprocess.run(["arm-none-eabi-gcc", *flags, *sources, "-o", library], check=True)
    listing = subprocess.check_output(["arm-none-eabi-nm", library], text=True)
    symbols = [line.split()[-2:] for line in listing.splitlines()]
    assert {name for kind, name in symbols if kind not in "TtRr"} <= {"memcpy", "memset"}
    assert all(name.startswith("tt_") for kind, name in symbols if kind in "TR")


def fuzz_seeds():
    for transcript in TRANSCRIPTS.values():
        yield b"".join(reply for request in transcript.requests for _, reply in request.exchanges)
    for count in range(1, 25):
        addresses = ["10.0.0.8", "10.0.0.9"][: count % 3]
        others = [service("south", port=1)] * (count % 2)
        yield answer(*others, service(pairs="en:de " * count + "en:zh-Hant", addresses=addresses))


def test_fuzzing_both_parsers(sanitized, tmp_path):
    for number, seed in enumerate(fuzz_seeds()):
        (tmp_path / f"{number:03}").write_bytes(seed)
    counts = subprocess.check_output([sanitized("fuzz"), "200000", *sorted(tmp_path.iterdir())])
    replies_accepted, servers_found = map(int, counts.split())
    assert min(replies_accepted, servers_found) > 1000  # the mutants reach both parsers' ends
