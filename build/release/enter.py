"""Runs a command in a private user and mount namespace, where foreign programs run under QEMU.

Mounts and the binfmt_misc registration belong to that namespace, so the host never sees them and
they end with the command, however it ends. The command replaces this process and keeps its ID.
"""

import argparse
import ctypes
import os
import platform
import subprocess
import sys
from pathlib import Path

CLONE_NEWNS = 0x00020000
CLONE_NEWUSER = 0x10000000
SAME_IDS = "0 0 65536"
DEVICES = ("null", "zero", "full", "random", "urandom", "tty")
ROOT_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
BINFMT = Path("/proc/sys/fs/binfmt_misc")


def mount(*arguments: str | Path) -> None:
    subprocess.run(["mount", "--no-mtab", *arguments], check=True)


def unshare() -> None:
    """Only a process outside the namespace may give it more than one user, so a child does."""
    unshared, tell_child = os.pipe()
    if (child := os.fork()) == 0:
        os.close(tell_child)
        if os.read(unshared, 1):
            for table in ("uid_map", "gid_map"):
                Path(f"/proc/{os.getppid()}/{table}").write_text(SAME_IDS)
        os._exit(0)
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWUSER | CLONE_NEWNS):
        sys.exit(f"Cannot make a user namespace: {os.strerror(ctypes.get_errno())}.")
    os.write(tell_child, b".")
    if os.waitpid(child, 0)[1]:
        sys.exit("Cannot map users into a namespace. Run this as root.")
    mount("--make-rprivate", "/")


def emulate(arch: str) -> None:
    rule = Path(f"/usr/lib/binfmt.d/qemu-{arch}.conf")
    if not rule.exists():
        sys.exit(f"Running {arch} programs here needs the package qemu-user-static.")
    try:
        mount("-t", "binfmt_misc", "binfmt_misc", BINFMT)
    except subprocess.CalledProcessError:
        sys.exit(f"Emulation needs Linux 6.7 or later. Or build on an {arch} machine.")
    # The rule's F flag opens QEMU now, so a root needs no copy of it.
    (BINFMT / "register").write_text(rule.read_text().strip())


def bind(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        target.mkdir(exist_ok=True)
    elif not target.exists():
        target.touch()
    mount("--rbind", source, target)


def furnish(root: Path) -> None:
    """Gives a root the kernel's file systems, harmless devices, and a /tmp that is thrown away."""
    for folder, mode in (("dev", "755"), ("tmp", "1777")):
        (root / folder).mkdir(exist_ok=True)
        mount("-t", "tmpfs", "-o", f"mode={mode}", "tmpfs", root / folder)
    for path in ("proc", "sys", "dev/pts", *(f"dev/{name}" for name in DEVICES)):
        bind(Path("/", path), root / path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", default=platform.machine())
    parser.add_argument("--root", type=Path, help="the command's root; the host's by default")
    parser.add_argument(
        "--bind",
        nargs=2,
        action="append",
        default=[],
        metavar=("OUTSIDE", "INSIDE"),
        help="show a file or folder in the root",
    )
    parser.add_argument("command", nargs="+")
    args = parser.parse_args()
    unshare()
    if args.arch != platform.machine():
        emulate(args.arch)
    if args.root:
        furnish(args.root)
        for outside, inside in args.bind:
            bind(Path(outside), args.root / inside.lstrip("/"))
        os.chroot(args.root)
        os.chdir("/")
        os.environ.update(PATH=ROOT_PATH, TMPDIR="/tmp")
    os.execvp(args.command[0], args.command)


if __name__ == "__main__":
    main()
