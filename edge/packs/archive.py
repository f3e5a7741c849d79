"""Reads a zip file that anyone may have made."""

import shutil
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from edge.errors import UserError

MAX_ENTRIES = 1000
# Weights hardly compress, so a file that swells further than this is not a model.
MAX_SWELLING = 20
SWELLING_ALLOWANCE = 32 << 20  # vocabularies do compress
_CHUNK = 1 << 20
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError, RuntimeError)


class Archive:
    """The files in the folder that holds `landmark`, at the top or one level down."""

    def __init__(self, file: zipfile.ZipFile, path: Path, landmark: str) -> None:
        self._file = file
        self._path = path
        entries = self._checked_entries()
        roots = [n.removesuffix(landmark) for n in entries if n.split("/", 1)[-1] == landmark]
        if len(roots) != 1:
            raise UserError(f"{path} does not hold one {landmark}, so it is another kind of file.")
        (root,) = roots
        self.entries = {n.removeprefix(root): e for n, e in entries.items() if n.startswith(root)}

    def read(self, name: str, limit: int) -> bytes:
        if self._entry(name).file_size > limit:
            raise UserError(f"{self._path}: {name} is too large.")
        return b"".join(self._chunks(name))

    def extract(self, names: list[str], folder: Path) -> None:
        needed = sum(self._entry(name).file_size for name in names)
        free = shutil.disk_usage(folder).free
        if needed > free:
            raise UserError(
                f"No space for {self._path}: it needs {needed / 1e6:.0f} MB, and "
                f"{free / 1e6:.0f} MB are free. Remove an old version, and try again."
            )
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("xb") as file:
                file.writelines(self._chunks(name))

    def _entry(self, name: str) -> zipfile.ZipInfo:
        if name not in self.entries:
            raise UserError(f"{self._path} is incomplete: {name} is missing.")
        return self.entries[name]

    def _chunks(self, name: str) -> Iterator[bytes]:
        """Never more than the stated size, which zipfile holds to."""
        with _reading(self._path), self._file.open(self._entry(name)) as member:
            while chunk := member.read(_CHUNK):
                yield chunk

    def _checked_entries(self) -> dict[str, zipfile.ZipInfo]:
        listed = self._file.infolist()
        room = MAX_SWELLING * self._path.stat().st_size + SWELLING_ALLOWANCE
        if len(listed) > MAX_ENTRIES or sum(entry.file_size for entry in listed) > room:
            raise UserError(f"{self._path} unpacks to far more than a model would.")
        entries = {}
        for entry in listed:
            name = entry.filename.replace("\\", "/")  # as some Windows tools write it
            if fault := _fault(name, entry) or (name in entries and "is there twice"):
                raise UserError(f"{self._path} is refused: {name[:90]!r} {fault}.")
            if not name.endswith("/"):
                entries[PurePosixPath(name).as_posix()] = entry
        return entries


@contextmanager
def open_archive(path: Path, landmark: str) -> Iterator[Archive]:
    with _reading(path):
        file = zipfile.ZipFile(path)
    with file:
        yield Archive(file, path, landmark)


def _fault(name: str, entry: zipfile.ZipInfo) -> str | None:
    if name.startswith("/") or ".." in name.split("/"):
        return "is a path outside the folder"
    if stat.S_IFMT(entry.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
        return "is a link or a device"
    if entry.flag_bits & 1:
        return "is encrypted"
    # zipfile cannot bound the memory that the other methods take.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "is not compressed with deflate"
    return None


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror or error}.") from error
    except _DAMAGE as error:
        raise UserError(f"{path} is damaged or cut short ({error}). Copy it again.") from error
