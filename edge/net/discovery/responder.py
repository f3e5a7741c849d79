"""Answers mDNS questions on one link, with that link's addresses only."""

import asyncio
import contextlib
import os
import random
import socket
from collections.abc import Callable

from zeroconf import (  # type: ignore[attr-defined]
    DNSOutgoing,
    DNSQuestion,
    DNSService,
    RecordUpdate,
    RecordUpdateListener,
    ServiceInfo,
    Zeroconf,
)
from zeroconf.asyncio import AsyncZeroconf

from edge.net.discovery.links import Link
from edge.net.discovery.records import CLASS_IN, SERVICE_TYPE, TYPE_ANY

ANNOUNCE_AFTER = (0, 1, 3)  # seconds; RFC 6762 section 8.3
MAX_CACHED = 64
_IP_MULTICAST_ALL = 49


class Responder(RecordUpdateListener):
    """`on_claim` hears the instance and host names of every live SRV record on the link."""

    def __init__(
        self, link: Link, host: str, port: int, on_claim: Callable[[str, str], None]
    ) -> None:
        self.link = link
        self.host = host
        self._port = port
        self._on_claim = on_claim
        self._service: ServiceInfo | None = None
        self._announcements: list[asyncio.TimerHandle] = []
        self._cached = 0
        # zeroconf takes an IPv4 link by one of its addresses, and an IPv6 link by its index.
        by_version = {a.version: str(a) if a.version == 4 else link.index for a in link.addresses}
        self._owner = AsyncZeroconf(interfaces=list(by_version.values()))
        self._core = self._owner.zeroconf

    async def open(self) -> None:
        await self._core.async_wait_for_start()
        if not self._core.engine.senders:
            raise OSError("cannot join the multicast group")
        for reader in self._core.engine.readers:
            _confine(reader.sock, self.link)
        self._core.async_add_listener(self, None)

    @property
    def is_published(self) -> bool:
        return self._service is not None

    def probe(self, name: str) -> None:
        """Asks whether another server has `name`."""
        service = self._describe(name, b"")
        # The ID varies because zeroconf ignores a packet that repeats within a second.
        query = DNSOutgoing(0, multicast=False, id_=random.getrandbits(16))
        query.add_question(DNSQuestion(service.name, TYPE_ANY, CLASS_IN))
        query.authorities.append(service.dns_service())  # type: ignore[arg-type]
        self._core.async_send(query)

    def publish(self, name: str, text: bytes) -> None:
        service, former = self._describe(name, text), self._service
        if former and (former.name, former.text) == (service.name, text):
            return
        self.withdraw(say_goodbye=bool(former and former.name != service.name))
        self._service = service
        self._core.registry.async_add(service)
        self._announcements = [
            asyncio.get_running_loop().call_later(delay, self._announce, service, None)
            for delay in ANNOUNCE_AFTER
        ]

    def withdraw(self, *, say_goodbye: bool) -> None:
        for announcement in self._announcements:
            announcement.cancel()
        if self._service:
            self._core.registry.async_remove(self._service)
            if say_goodbye:
                self._announce(self._service, 0)
            self._service = None

    async def close(self, *, say_goodbye: bool) -> None:
        if not say_goodbye:
            self.withdraw(say_goodbye=False)
        for announcement in self._announcements:
            announcement.cancel()
        await self._owner.async_close()

    def async_update_records(self, zc: Zeroconf, now: float, records: list[RecordUpdate]) -> None:
        self._cached += len(records)
        for record in (update.new for update in records):
            if isinstance(record, DNSService) and not record.is_expired(now):
                self._on_claim(record.key.removesuffix("." + SERVICE_TYPE), record.server_key)

    def async_update_records_complete(self) -> None:
        # zeroconf keeps up to 10,000 of the neighbours' records, and a responder needs none.
        if self._cached > MAX_CACHED:
            self._cached = 0
            cache = self._core.cache
            for name in cache.names():
                cache.async_remove_records(cache.entries_with_name(name))

    def _describe(self, name: str, text: bytes) -> ServiceInfo:
        return ServiceInfo(
            SERVICE_TYPE,
            f"{name}.{SERVICE_TYPE}",
            self._port,
            properties=text,
            server=self.host,
            addresses=[address.packed for address in self.link.addresses],
        )

    def _announce(self, service: ServiceInfo, ttl: int | None) -> None:
        self._core.async_send(self._core.generate_service_broadcast(service, ttl))


def _confine(sock: socket.socket, link: Link) -> None:
    """Keeps a socket from hearing, and so answering, the questions of other links."""
    # Before Linux 5.7 the first needs a privilege. The second needs none, but covers only IPv4.
    with contextlib.suppress(OSError):
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, os.fsencode(link.name))
    with contextlib.suppress(OSError):
        sock.setsockopt(socket.IPPROTO_IP, _IP_MULTICAST_ALL, 0)
