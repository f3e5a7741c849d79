"""This machine's network links and their addresses, from Linux's netlink."""

import contextlib
import socket
import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from ipaddress import IPv4Address, IPv6Address, ip_address

from edge.net.discovery.records import MAX_ADDRESSES

Address = IPv4Address | IPv6Address

# From linux/netlink.h, rtnetlink.h, if.h, if_link.h and if_addr.h.
_MESSAGE = struct.Struct("=IHHII")
_ATTRIBUTE = struct.Struct("=HH")
_LINK = struct.Struct("=BxHiII")
_ADDRESS = struct.Struct("=BBBBI")
_ERROR, _DONE, _GET_LINK, _GET_ADDRESS = 2, 3, 18, 22
_DUMP_REQUEST = 0x301
_LINK_AND_ADDRESS_CHANGES = 0x1 | 0x10 | 0x100
_UP, _LOOPBACK, _POINT_TO_POINT, _RUNNING, _MULTICAST = 0x1, 0x8, 0x10, 0x40, 0x1000
_TEMPORARY, _DUPLICATE, _DEPRECATED, _TENTATIVE = 0x1, 0x8, 0x20, 0x40
_LINK_MAC, _LINK_NAME = 1, 3
_ADDRESS_PEER, _ADDRESS_LOCAL = 1, 2

_BUFFER = 1 << 16


@dataclass(frozen=True)
class Link:
    index: int
    name: str
    mac: bytes
    addresses: tuple[Address, ...]


def read_links() -> list[Link]:
    """The links that are connected and can multicast. Modems and tunnels are left out."""
    addresses = _read_addresses()
    links = []
    for body in _dump(_GET_LINK, _LINK.size):
        _, _, index, flags, _ = _LINK.unpack_from(body)
        wanted = _UP | _RUNNING | _MULTICAST
        if flags & (wanted | _LOOPBACK | _POINT_TO_POINT) == wanted:
            found = _attributes(body[_LINK.size :])
            name = found[_LINK_NAME].rstrip(b"\0").decode(errors="surrogateescape")
            links.append(Link(index, name, found.get(_LINK_MAC, b""), tuple(addresses[index])))
    return links


def served_links(links: Iterable[Link], hosts: Sequence[str]) -> list[Link]:
    """Each link with only the addresses at which a server bound to `hosts` is reached."""
    if "::" in hosts and all(":" in host for host in hosts):
        hosts = [*hosts, "0.0.0.0"]  # it is dual-stack unless IPv4 has listeners of its own
    result = []
    for link in links:
        served = [a for a in link.addresses if any(_serves(host, a, link) for host in hosts)]
        served.sort(key=lambda address: (address.version, address.is_link_local, address))
        if served:
            result.append(replace(link, addresses=tuple(served[:MAX_ADDRESSES])))
    return result


def watch_links() -> socket.socket:
    """A socket that turns readable when a link or an address changes."""
    watch = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, socket.NETLINK_ROUTE)
    watch.bind((0, _LINK_AND_ADDRESS_CHANGES))
    watch.setblocking(False)
    return watch


def discard_news(watch: socket.socket) -> None:
    """An overflow does no harm, because the links are read afresh after any news."""
    with contextlib.suppress(OSError):
        watch.recv(_BUFFER)


def _serves(host: str, address: Address, link: Link) -> bool:
    text, _, zone = host.partition("%")
    bound = ip_address(text)
    if isinstance(bound, IPv6Address):
        bound = bound.ipv4_mapped or bound
    if address.is_loopback or zone not in ("", link.name, str(link.index)):
        return False
    return bound.version == address.version if bound.is_unspecified else bound == address


def _read_addresses() -> defaultdict[int, list[Address]]:
    addresses = defaultdict(list)
    for body in _dump(_GET_ADDRESS, _ADDRESS.size):
        family, _, flags, _, index = _ADDRESS.unpack_from(body)
        is_passing = flags & (_TEMPORARY | _DUPLICATE | _DEPRECATED | _TENTATIVE)
        if family == socket.AF_INET or (family == socket.AF_INET6 and not is_passing):
            found = _attributes(body[_ADDRESS.size :])
            addresses[index].append(ip_address(found.get(_ADDRESS_LOCAL) or found[_ADDRESS_PEER]))
    return addresses


def _dump(request: int, size: int) -> Iterator[bytes]:
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, socket.NETLINK_ROUTE) as kernel:
        kernel.settimeout(5)
        kernel.send(_MESSAGE.pack(_MESSAGE.size + size, request, _DUMP_REQUEST, 1, 0) + bytes(size))
        while True:
            for kind, body in _split(kernel.recv(_BUFFER), _MESSAGE):
                if kind == _DONE:
                    return
                if kind == _ERROR:
                    raise OSError("the kernel refused to list the network links")
                yield body


def _attributes(data: bytes) -> dict[int, bytes]:
    return dict(_split(data, _ATTRIBUTE))


def _split(data: bytes, header: struct.Struct) -> Iterator[tuple[int, bytes]]:
    """Messages and attributes both start with a length and a kind, and are padded to four bytes."""
    start = 0
    while start + header.size <= len(data):
        length, kind, *_ = header.unpack_from(data, start)
        yield kind, data[start + header.size : start + length]
        start += max(header.size, (length + 3) & ~3)
