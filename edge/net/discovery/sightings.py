"""Gathers mDNS answers into a list of servers. Anyone on the network can send them."""

import contextlib
from dataclasses import dataclass
from ipaddress import IPv6Address, ip_address
from typing import TypeVar

from zeroconf import (  # type: ignore[attr-defined]
    DNSAddress,
    DNSIncoming,
    DNSPointer,
    DNSRecord,
    DNSService,
    DNSText,
)

from edge.net.discovery.records import (
    MAX_ADDRESSES,
    SERVICE_TYPE,
    Offer,
    decode_text,
    instance_label,
)

MAX_SERVERS = 128
_SUFFIX = "." + SERVICE_TYPE

V = TypeVar("V")


@dataclass(frozen=True)
class Server:
    name: str  # printable, and at most 63 bytes
    addresses: tuple[str, ...]  # the likeliest to work first
    port: int
    offer: Offer


class Sightings:
    def __init__(self) -> None:
        self._names: dict[str, None] = {}
        self._services: dict[tuple[str, str], DNSService] = {}
        self._offers: dict[str, Offer] = {}
        self._addresses: dict[str, dict[str, bool]] = {}  # whether an answer came from there

    def hear(self, packet: bytes, sender: str, zone: int = 0) -> None:
        """`zone` is the index of the link, without which a link-local IPv6 address is no use."""
        message = DNSIncoming(packet)
        if not message.valid or not message.is_response():
            return
        # Addresses go last: only those of a known server are kept.
        for record in sorted(message.answers(), key=lambda r: isinstance(r, DNSAddress)):
            if isinstance(record, DNSAddress):
                self._hear_address(record, sender, zone)
            else:
                self._hear_service(record)

    def servers(self) -> list[Server]:
        """Those that are known in full, by name. One that has several links is listed once."""
        found: dict[tuple[str, int], dict[str, bool]] = {}
        for (_, host), service in self._services.items():
            addresses = found.setdefault((service.name, service.port), {})
            addresses |= self._addresses.get(host, {})
        return [
            Server(instance_label(name[: -len(_SUFFIX)]), _ranked(addresses), port, offer)
            for (name, port), addresses in sorted(found.items())
            if addresses and port and (offer := self._offers.get(name.lower()))
        ]

    def gaps(self) -> tuple[list[str], list[str]]:
        """The instances that lack an SRV or TXT record, and the hosts that lack an address."""
        described = {name for name, _ in self._services} & set(self._offers)
        hosts = {host for _, host in self._services} - set(self._addresses)
        return sorted(set(self._names) - described), sorted(hosts)

    def _hear_service(self, record: DNSRecord) -> None:
        name = record.alias.lower() if isinstance(record, DNSPointer) else record.key
        if not name.endswith(_SUFFIX):
            return
        if not record.ttl:
            self._names.pop(name, None)
            self._offers.pop(name, None)
        elif isinstance(record, DNSPointer):
            _put(self._names, name, None)
        elif isinstance(record, DNSText):
            _put(self._offers, name, decode_text(record.text))
        elif isinstance(record, DNSService) and len(self._services) < MAX_SERVERS:
            self._services[name, record.server_key] = record

    def _hear_address(self, record: DNSAddress, sender: str, zone: int) -> None:
        if not record.ttl or all(host != record.key for _, host in self._services):
            return
        with contextlib.suppress(ValueError):
            address = ip_address(record.address)
            # An answer must not steer a client, and its key, to the client's own machine.
            if address.is_loopback or address.is_unspecified or address.is_multicast:
                return
            text = str(address)
            if isinstance(address, IPv6Address):
                if address.ipv4_mapped or (address.is_link_local and not zone):
                    return
                text += f"%{zone}" if address.is_link_local else ""
            known = self._addresses.setdefault(record.key, {})
            is_sender = str(address) == sender.partition("%")[0]
            _put(known, text, is_sender or known.get(text, False), MAX_ADDRESSES)


def _put(table: dict[str, V], key: str, value: V, most: int = MAX_SERVERS) -> None:
    if key in table or len(table) < most:
        table[key] = value


def _ranked(addresses: dict[str, bool]) -> tuple[str, ...]:
    order = sorted(addresses, key=lambda a: ("%" in a, not addresses[a], ":" in a, a))
    return tuple(order[:MAX_ADDRESSES])
