"""A scratch Debian root, booted with systemd in namespaces of its own, network included."""

import ctypes
import os
import platform
import socket
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from release.enter import ROOT_PATH
from release.roots import emulated

from tests.support.server import PATIENCE, Client, wait_for

ADDRESS = "192.0.2.1"  # boot-root sets it
UNIT = "telnet-trans.service"
BOOT = Path(__file__).with_name("boot-root")
CLONE_NEWNET = 0x40000000


def children(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for path in lists for child in path.read_text().split()]


def connect_in_namespace(pid, host, port):
    """A client in the network namespace of `pid`. Only one short-lived thread enters it."""

    def connect():
        theirs = Path(f"/proc/{pid}/ns/net")
        assert theirs.readlink() != Path("/proc/self/ns/net").readlink()
        with theirs.open() as namespace:
            assert ctypes.CDLL(None).setns(namespace.fileno(), CLONE_NEWNET) == 0
        return socket.create_connection((host, port), PATIENCE)

    with ThreadPoolExecutor(1) as thread:
        return Client(thread.submit(connect).result())


def _new_cgroup():
    """An empty group below our own, for the board's systemd to manage."""
    mounts = (line.split() for line in Path("/proc/mounts").read_text().splitlines())
    top = next(fields[1] for fields in mounts if fields[2] == "cgroup2")
    ours = Path("/proc/self/cgroup").read_text().rpartition("0::")[2].strip()
    return Path(tempfile.mkdtemp(prefix="telnet-trans-test-", dir=top + ours))


class Board:
    def __init__(self, root: Path):
        self.root = root
        self.pid = None
        self._process = None

    def boot(self, access="rw"):
        self._cgroup = _new_cgroup()
        self._cgroup.chmod(0o755)
        namespaces = ("--net", "--pid", "--uts", "--ipc", "--cgroup", "--mount", "--kill-child")
        # The board ends with the test run, however that ends.
        start = ("setpriv", "--pdeathsig=KILL", "unshare", *namespaces, BOOT, self.root, access)
        join = ("sh", "-c", 'echo $$ > "$0/cgroup.procs" && exec "$@"', self._cgroup)
        self._process = subprocess.Popen(
            [*join, *emulated(platform.machine(), *start)], stdin=subprocess.DEVNULL
        )
        wait_for(self._systemd_answers, "systemd to start")
        self.run("systemctl", "is-system-running", "--wait", check=False)

    def _systemd_answers(self):
        assert self._process.poll() is None, "the board did not boot"
        self.pid = next(iter(children(self._process.pid)), None)
        try:
            return self.path("/").samefile(self.root) and self.path("/run/systemd/private").exists()
        except OSError:  # no child yet, or one that only helped to make the namespaces
            return False

    def power_off(self):
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None
            events = self._cgroup / "cgroup.events"
            wait_for(lambda: "populated 0" in events.read_text(), "the board's processes to end")
            for group, _, _ in os.walk(self._cgroup, topdown=False):
                Path(group).rmdir()

    def path(self, inside):
        """A file as the running board sees it."""
        return Path(f"/proc/{self.pid}/root{inside}")

    def run(self, *command, check=True):
        done = subprocess.run(
            ["nsenter", "--all", f"--target={self.pid}", *command],
            env={"PATH": ROOT_PATH},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert not (check and done.returncode), done.stdout + done.stderr + self.journal()
        return done.stdout

    def journal(self):
        return self.run("journalctl", "--unit", UNIT, "--output=cat", check=False)

    def service(self, name):
        """One of the unit's properties."""
        return self.run("systemctl", "show", "--value", "--property", name, UNIT).strip()

    def bootloader(self):
        """The service's main process, by its ID outside the board."""
        (pid,) = (p for p in children(self.pid) if UNIT in Path(f"/proc/{p}/cgroup").read_text())
        return pid

    def connect(self, *, port=2323, log_in=True):
        client = connect_in_namespace(self.pid, ADDRESS, port)
        if log_in:
            key = (self.root / "etc/telnet-trans/key").read_text().strip()
            assert client.ask(f"AUTH {key}") == ["OK"]
        return client
