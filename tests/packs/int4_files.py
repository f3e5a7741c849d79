"""INT4 data written out by hand, so that the format is tested apart from its writer."""

import hashlib
import struct
import zipfile
from dataclasses import replace

from edge.packs.manifest import INT4_FILE, WEIGHTS_FILE, open_pack, write_manifest
from tests.packs.dummies import make_pack

# Level L of table T is 255 - 16 T - L.
TABLES = bytes(range(255, -1, -1))


def header(size, format=1):
    return b"TTI4" + struct.pack("<IQ", format, size)


def block(size, columns, body):
    return struct.pack("<II", size, columns) + body


# Five rows of three columns. The middle column is exact. The ten other weights are a group of
# eight from table 0 and a group from table 15, which is padded.
MATRIX = b"\0\1\0" + b"exact" + TABLES + bytes.fromhex("0f 01234567 ef000000")
SAMPLE = header(23) + block(4, 0, b"head") + block(15, 3, MATRIX) + block(4, 0, b"tail")
ROWS = (b"\xffe\xfa", b"\xfex\xf9", b"\xfda\xf8", b"\xfcc\x01", b"\xfbt\x00")
EXPANDED = b"head" + b"".join(ROWS) + b"tail"
CHECKSUM = hashlib.sha256(EXPANDED).hexdigest()


def compact_pack(folder, data=SAMPLE, checksum=CHECKSUM):
    manifest = make_pack(folder, version="1-int4").manifest
    (folder / WEIGHTS_FILE).unlink()
    (folder / INT4_FILE).write_bytes(data)
    files = manifest.files | {WEIGHTS_FILE: checksum}
    write_manifest(folder, replace(manifest, files=files, int4=True))
    return open_pack(folder)


def compact_file(folder, data=SAMPLE, checksum=CHECKSUM):
    pack = compact_pack(folder / "source", data, checksum)
    with zipfile.ZipFile(folder / "int4.ttpack", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("manifest.json", "pieces.spm", INT4_FILE):
            archive.write(pack.folder / name, name)
    return folder / "int4.ttpack"
