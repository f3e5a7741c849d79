"""Machines and networks that exist only inside a test, so that nothing multicasts outside it.

Each namespace is nameless and held by a process that ends with the test run, however that ends.
"""

import functools
import itertools
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.support.paths import CACHE, ROOT
from tests.support.server import COMMAND, PATIENCE, wait_for

SERVICE = "_telnet-trans._tcp"

_BUS = """<busconfig>
  <listen>unix:path={socket}</listen>
  <policy context="default">
    <allow user="*"/><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>
  </policy>
</busconfig>"""
_AVAHI = (
    "[server]\nuse-ipv6=no\n[wide-area]\nenable-wide-area=no\n[publish]\ndisable-publishing=yes\n"
)


class Machine:
    """A network namespace with its own /sys and /run, and at first only loopback."""

    def __init__(self, folder):
        self.folder = folder
        setup = (
            "mount -t sysfs sysfs /sys && mount -t tmpfs tmpfs /run && ip link set lo up"
            " && echo 0 > /proc/sys/net/ipv6/conf/default/accept_dad; echo $?; exec cat"
        )
        self._holder = subprocess.Popen(
            ["unshare", "--net", "--mount", "sh", "-c", setup],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self._holder.stdout.readline() == b"0\n", "making namespaces needs root"
        self.pid = self._holder.pid
        self.prefix = (
            "nsenter",
            f"--target={self.pid}",
            "--net",
            "--mount",
            "env",
            "-C",
            str(ROOT),
        )
        self.command = (*self.prefix, *COMMAND)
        self._processes = []

    def run(self, *words, check=True, **options):
        command = [str(word) for word in (*self.prefix, *words)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, **options)
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def ip(self, words):
        return self.run("ip", *words.split()).stdout

    def start(self, *words, **options):
        """Starts a process that ends with the machine. Its `log` file holds what it prints."""
        log = self.folder / f"{self.pid}-{len(self._processes)}.log"
        with log.open("wb") as output:
            command = [str(word) for word in (*self.prefix, *words)]
            process = subprocess.Popen(command, stdout=output, stderr=output, **options)
        process.log = log
        self._processes.append(process)
        return process

    def close(self):
        for process in [*reversed(self._processes), self._holder]:
            with process:
                process.kill()


class Lab:
    """Machines, and the switches between them."""

    def __init__(self, folder):
        self._folder = folder
        self._machines = []
        self._rack = self.machine()
        self._switches = set()
        self._ports = itertools.count()

    def machine(self, *addresses, switch="lan"):
        self._machines.append(Machine(self._folder))
        if addresses:
            self.plug(self._machines[-1], "eth0", *addresses, switch=switch)
        return self._machines[-1]

    def plug(self, machine, link, *addresses, switch="lan"):
        port = f"port{next(self._ports)}"
        self._rack.ip(f"link add {port} type veth peer name {link} netns {machine.pid}")
        self._attach(port, switch)
        for address in addresses:
            machine.ip(f"address add {address} dev {link}")
        machine.ip(f"link set {link} up")
        wait_for(lambda: "state UP" in machine.ip(f"link show {link}"), "the link")

    def join(self, first, second):
        """Runs a cable between two switches, which no machine can notice."""
        ends = [f"port{next(self._ports)}" for _ in range(2)]
        self._rack.ip(f"link add {ends[0]} type veth peer name {ends[1]}")
        self._attach(ends[0], first)
        self._attach(ends[1], second)

    def _attach(self, port, switch):
        if switch not in self._switches:
            self._switches.add(switch)
            self._rack.ip(f"link add {switch} up type bridge mcast_snooping 0")
        self._rack.ip(f"link set {port} master {switch} up")

    def close(self):
        for machine in self._machines:
            machine.close()


def start_avahi_browse(machine):
    """Starts a private bus, avahi and avahi-browse. Returns a function that gives its lines."""
    daemon, browse = _avahi_programs()
    (bus_config := machine.folder / "bus.conf").write_text(_BUS.format(socket="/run/bus"))
    (avahi_config := machine.folder / "avahi.conf").write_text(_AVAHI)
    on_bus = ("env", "DBUS_SYSTEM_BUS_ADDRESS=unix:path=/run/bus")

    bus = machine.start("dbus-daemon", f"--config-file={bus_config}", "--print-address")
    wait_for(lambda: "unix:" in bus.log.read_text(), "dbus")
    # avahi looks up its user even when it stays root.
    for name, entry in (("passwd", "avahi:x:0:0::/:/bin/false"), ("group", "avahi:x:0:")):
        (own := machine.folder / name).write_text(f"{entry}\n{Path('/etc', name).read_text()}")
        machine.run("mount", "--bind", own, f"/etc/{name}")
    flags = ("--no-drop-root", "--no-chroot", "--no-rlimits", f"--file={avahi_config}")
    avahi = machine.start(*on_bus, daemon, *flags)
    wait_for(lambda: "startup complete" in avahi.log.read_text() or avahi.poll(), "avahi")
    assert avahi.poll() is None, avahi.log.read_text()
    browser = machine.start(*on_bus, browse, "--resolve", "--parsable", "--no-db-lookup", SERVICE)
    return lambda: [line.split(";") for line in browser.log.read_text().splitlines()]


@functools.cache
def _avahi_programs():
    """Unpacked, not installed: Debian's package would start a daemon on this machine."""
    root = CACHE / "avahi"
    if not root.exists():
        CACHE.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            download = ["apt-get", "-qq", "download", "avahi-daemon", "avahi-utils"]
            if subprocess.run(download, cwd=scratch).returncode:
                subprocess.run(["apt-get", "-qq", "update"], check=True)
                subprocess.run(download, cwd=scratch, check=True)
            for package in Path(scratch).glob("*.deb"):
                subprocess.run(["dpkg-deb", "--extract", package, "root"], cwd=scratch, check=True)
            shutil.move(Path(scratch, "root"), root)
    return root / "usr/sbin/avahi-daemon", root / "usr/bin/avahi-browse"
