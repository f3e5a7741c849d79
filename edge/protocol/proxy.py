"""The header by which a load balancer names its client: PROXY protocol, versions 1 and 2."""

import ipaddress
from typing import NamedTuple

_V1, _V2 = b"PROXY ", b"\r\n\r\n\0\r\nQUIT\n"
_V1_LONGEST = 107
_V2_FIXED = 16
_V2_LOCAL, _V2_PROXY = 0x20, 0x21
_ADDRESS_SIZES = {0x11: 4, 0x21: 16}  # TCP over IPv4, and over IPv6

MAX_HEADER = 4096


class ProxyHeader(NamedTuple):
    client: str | None  # None when the balancer speaks for itself, as in a health check
    rest: bytes


def read_header(data: bytes) -> ProxyHeader | None:
    """None while more is needed. Raises ValueError for anything but a header."""
    if data.startswith(_V2):
        return _version_2(data)
    if data.startswith(_V1):
        return _version_1(data)
    if _V1.startswith(data) or _V2.startswith(data):
        return None
    raise ValueError("no PROXY header")


def _version_1(data: bytes) -> ProxyHeader | None:
    end = data.find(b"\r\n", 0, _V1_LONGEST)
    if end < 0:
        if len(data) >= _V1_LONGEST:
            raise ValueError("header too long")
        return None
    match data[:end].decode("ascii").split(" "):
        case [_, "UNKNOWN", *_]:
            return ProxyHeader(None, data[end + 2 :])
        case [_, "TCP4" | "TCP6", client, _, _, _]:
            return ProxyHeader(str(ipaddress.ip_address(client)), data[end + 2 :])
    raise ValueError("malformed header")


def _version_2(data: bytes) -> ProxyHeader | None:
    if len(data) < _V2_FIXED:
        return None
    command, family, end = data[12], data[13], _V2_FIXED + int.from_bytes(data[14:16])
    if command not in (_V2_LOCAL, _V2_PROXY) or end > MAX_HEADER:
        raise ValueError("malformed header")
    if len(data) < end:
        return None
    if command == _V2_LOCAL or family not in _ADDRESS_SIZES:
        return ProxyHeader(None, data[end:])
    size = _ADDRESS_SIZES[family]
    if end - _V2_FIXED < 2 * size + 4:
        raise ValueError("header too short")
    return ProxyHeader(str(ipaddress.ip_address(data[_V2_FIXED : _V2_FIXED + size])), data[end:])
