"""Builds the clients, and stands in for a serial cable."""

import contextlib
import os
import select
import subprocess
import threading
import tty
from pathlib import Path

from tests.support.paths import ROOT

HERE = Path(__file__).parent
CLIENTS = ROOT / "firmware_clients"
SANITIZED = ["-O1", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
SENTENCE = "The wind is strong."


def make(folder, *arguments):
    command = ["make", "-s", "-C", CLIENTS, f"BUILD={folder}", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def compile_c(program, *arguments):
    strict = ["-std=c99", "-Wall", "-Wextra", "-Werror", f"-I{CLIENTS / 'src'}"]
    subprocess.run(["gcc", *strict, *arguments, "-o", program], check=True)
    return program


@contextlib.contextmanager
def _raw_pty():
    """The master's descriptor and the slave's path. The slave stays open, and never echoes."""
    master, slave = os.openpty()
    tty.setraw(slave)
    try:
        yield master, os.ttyname(slave)
    finally:
        os.close(master)
        os.close(slave)


@contextlib.contextmanager
def null_modem():
    """The paths of two serial ports that are wired to each other."""
    unplugged = threading.Event()

    def carry(one, other):
        while not unplugged.is_set():
            for end in select.select([one, other], [], [], 0.1)[0]:
                os.write(other if end == one else one, os.read(end, 1024))

    with _raw_pty() as (one, one_path), _raw_pty() as (other, other_path):
        cable = threading.Thread(target=carry, args=(one, other), daemon=True)
        cable.start()
        try:
            yield one_path, other_path
        finally:
            unplugged.set()
            cable.join(5)
