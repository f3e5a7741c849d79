"""Names that are unique to a board. A cloned image shares its files, so they come from hardware."""

import hashlib
import socket
from collections.abc import Iterator
from pathlib import Path

from edge.net.discovery.records import instance_label

PREFIX = "telnet-trans"
MAX_RENAMES = 8

# Best first: those at the top outlive a new card or network adapter.
_SERIAL_FILES = (
    "sys/firmware/devicetree/base/serial-number",
    "sys/devices/soc0/serial_number",
    "sys/block/mmcblk[0-9]/device/cid",
)
_FACTORY_SET = "0"  # addr_assign_type of a MAC address that is not drawn anew at each boot


def board_id(root: Path = Path("/")) -> str:
    """Eight hex digits, hashed from the most lasting identity that the board has."""
    return digest(next(_identities(root)))


def digest(*parts: object) -> str:
    return hashlib.blake2s(repr(parts).encode(), digest_size=4).hexdigest()


def instance_names(name: str, board: str) -> list[str]:
    """The name that is wanted, then those to fall back on while another server has it."""
    if name.strip():
        # The board's digits, unlike a counter, do not depend on who started first.
        suffixes = ["", f"-{board}", *(f"-{board}-{n}" for n in range(2, MAX_RENAMES + 1))]
    else:
        name = f"{PREFIX}-{board}"
        suffixes = ["", *(f"-{n}" for n in range(2, MAX_RENAMES + 2))]
    return [instance_label(name, suffix) for suffix in suffixes]


def _identities(root: Path) -> Iterator[str]:
    for pattern in _SERIAL_FILES:
        yield from filter(_is_set, map(_read, sorted(root.glob(pattern))))
    adapters = sorted(root.glob("sys/class/net/*"), key=_worth_less)
    yield from filter(_is_set, (_read(adapter / "address") for adapter in adapters))
    yield _read(root / "etc/machine-id") + socket.gethostname()


def _worth_less(adapter: Path) -> tuple[bool, bool, bool, str]:
    is_virtual = not (adapter / "device").exists()
    is_drawn = _read(adapter / "addr_assign_type") != _FACTORY_SET
    is_pluggable = "/usb" in str(adapter.resolve())
    return is_virtual, is_drawn, is_pluggable, adapter.name


def _is_set(value: str) -> bool:
    """Unprogrammed hardware reports all zeros or all ones."""
    return bool(value.strip("0:") and value.lower().strip("f:"))


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip("\0\n ")
    except OSError:
        return ""
