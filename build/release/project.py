"""Where things lie, and the machines that we build for."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HERE = Path(__file__).resolve().parent
CACHE = ROOT / ".cache"
DIST = ROOT / "dist"
NAME = "telnet-trans"

DEBIAN_ARCH = {"aarch64": "arm64", "x86_64": "amd64"}
# The suite decides the other two: a binary needs at least the glibc that it was built against.
SUITE = "bookworm"
PYTHON = "3.11"
GLIBC = "2.36"


class BuildError(Exception):
    """A failure that its message explains."""


@dataclass(frozen=True)
class Release:
    """The files for one architecture in an output folder."""

    folder: Path
    arch: str

    @property
    def binary(self) -> Path:
        return self.folder / f"{NAME}-{self.arch}"

    @property
    def notices(self) -> Path:
        return self.folder / f"{NAME}-{self.arch}.NOTICES.txt"

    @property
    def lgpl_source(self) -> Path:
        return self.folder / f"{NAME}-{self.arch}.zeroconf-source.tar.gz"

    def write_checksums(self) -> None:
        """Covers the whole folder, because each architecture and package is made on its own."""
        lines = []
        for path in sorted(self.folder.glob(f"{NAME}[-_]*")):
            with path.open("rb") as file:
                lines.append(f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {path.name}\n")
        (self.folder / "SHA256SUMS").write_text("".join(lines))


def run(*command: str | Path) -> str:
    """Runs a tool in the repository and returns its output. Its complaints reach the terminal."""
    try:
        done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=False)
    except FileNotFoundError as error:
        raise BuildError(f"{command[0]} is missing. See build/packages/binary.txt.") from error
    if done.returncode:
        raise BuildError(f"This failed: {' '.join(map(str, command))}\n{done.stdout}".strip())
    return done.stdout


def run_script(main: Callable[[], None]) -> None:
    # What we make is installed for other users to read.
    os.umask(0o022)
    try:
        main()
    except BuildError as error:
        sys.exit(f"error: {error}")
