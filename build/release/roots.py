"""Debian roots to build and test in, kept under .cache/ by what they were made from."""

import hashlib
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from release.project import CACHE, DEBIAN_ARCH, HERE, SUITE, run

BUILD_PACKAGES = ("python3", "libpython3.11", "libstdc++6", "base-files")
BUILD_TOOLS = ("binutils", "libc-bin", "bash", "dash", "coreutils")
BARE_PACKAGES = ("libc6", "zlib1g")

PACKAGE_LISTS = "var/lib/package-lists"
# An extracted root has no dpkg database, and the notices must say which package each file is from.
LIST_PACKAGES = (
    f'mkdir "$1/{PACKAGE_LISTS}"; for deb in "$1"/var/cache/apt/archives/*.deb; do '
    '{ dpkg-deb --show "$deb"; dpkg-deb --fsys-tarfile "$deb" | tar --list; } '
    f'> "$1/{PACKAGE_LISTS}/${{deb##*/}}"; done'
)
# QEMU is registered where mmdebstrap does not look, and a user namespace may not mount these two.
SKIPPED_STEPS = "check/qemu,chroot/mount/proc,chroot/mount/sys"


@dataclass(frozen=True)
class Root:
    arch: str
    folder: Path

    def command(self, *words: str | Path, binds: Mapping[Path, str] | None = None) -> list[str]:
        """The command line that runs `words` in this root. `binds` maps outside to inside."""
        options: list[str | Path] = ["--root", self.folder]
        for outside, inside in (binds or {}).items():
            options += ["--bind", outside, inside]
        return emulated(self.arch, *words, options=options)

    def packages_by_file(self) -> dict[Path, tuple[str, str]]:
        """The name and version of the package that each file of an extracted root came from."""
        owners: dict[Path, tuple[str, str]] = {}
        for listing in (self.folder / PACKAGE_LISTS).iterdir():
            title, *files = listing.read_text().splitlines()
            name, version = title.split()
            owners |= {self.folder / file: (name.partition(":")[0], version) for file in files}
        return owners


def emulated(arch: str, *words: str | Path, options: Sequence[str | Path] = ()) -> list[str]:
    """The command line that runs `words` where programs of `arch` can run."""
    line = (sys.executable, "-I", HERE / "enter.py", "--arch", arch, *options, "--", *words)
    return [str(word) for word in line]


def build_root(arch: str) -> Root:
    hooks = (f"--extract-hook={hook}" for hook in (LIST_PACKAGES, 'chroot "$1" /sbin/ldconfig'))
    return make_root(arch, "extract", BUILD_PACKAGES + BUILD_TOOLS, *hooks)


def bare_root(arch: str) -> Root:
    """All that the binary may ask of a board."""
    return make_root(arch, "extract", BARE_PACKAGES)


def make_root(arch: str, variant: str, packages: Sequence[str], *options: str) -> Root:
    recipe = [f"--arch={DEBIAN_ARCH[arch]}", f"--variant={variant}", *options]
    recipe += [f"--include={','.join(packages)}", SUITE]
    key = hashlib.sha256(repr(recipe).encode()).hexdigest()[:12]
    folder = CACHE / "roots" / f"{arch}-{key}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        # Renamed only when whole, so an interrupted run leaves nothing that looks finished.
        unfinished = Path(tempfile.mkdtemp(prefix="unfinished-", dir=folder.parent))
        try:
            command = ("mmdebstrap", "--quiet", "--mode=root", f"--skip={SKIPPED_STEPS}")
            run(*emulated(arch, *command, *recipe, unfinished))
            unfinished.chmod(0o755)
            if not folder.exists():
                unfinished.rename(folder)
        finally:
            shutil.rmtree(unfinished, ignore_errors=True)
    return Root(arch, folder)
