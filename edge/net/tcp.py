"""Listens for TCP clients."""

import contextlib
import errno
import logging
import socket

from edge.config import Settings
from edge.errors import RequestError, UserError
from edge.loop import READ, Loop
from edge.net import sockets
from edge.net.admission import Address, Admission, read_address
from edge.net.connection import Connection
from edge.protocol.charsets import declared_charset
from edge.protocol.conversation import LinkRules
from edge.protocol.replies import error_reply
from edge.service.service import Service

log = logging.getLogger(__name__)

_OUT_OF_RESOURCES = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM)
_ACCEPT_PAUSE = 1.0


def numeric_hosts(settings: Settings) -> list[str]:
    hosts = []
    for name in settings.host:
        try:
            found = socket.getaddrinfo(name.strip("[]").encode(), None, type=socket.SOCK_STREAM)
        except OSError as error:
            raise UserError(f"host: {name!r} is not an address of this machine.") from error
        # A link-local address keeps its interface only as it was written.
        hosts += [name] if "%" in name else [str(item[4][0]) for item in found]
    return list(dict.fromkeys(hosts))


def beyond_loopback(hosts: list[str]) -> bool:
    return not all(read_address(host).is_loopback for host in hosts)


class TcpServer:
    def __init__(self, loop: Loop, service: Service) -> None:
        self._loop = loop
        self._service = service
        self._lingerer = sockets.Lingerer(loop)
        self._connections: set[Connection] = set()
        self._listeners: list[socket.socket] = []
        self.admission = Admission(service.settings, service.counters)
        self.port = service.settings.port
        hosts = numeric_hosts(service.settings)
        dual_stack = all(":" in host for host in hosts)
        for host in hosts:
            self._listeners.append(sockets.listen(host, self.port, dual_stack=dual_stack))
            self.port = self._listeners[-1].getsockname()[1]
        self.hosts: list[str] = [listener.getsockname()[0] for listener in self._listeners]
        self._resume()

    @property
    def drained(self) -> bool:
        return not (self._connections or self._lingerer.count)

    def drain(self) -> None:
        self._pause()
        self._loop.cancel(self._resume)
        while self._listeners:
            self._listeners.pop().close()
        for connection in self._connections:
            connection.drain()

    def _pause(self) -> None:
        for listener in self._listeners:
            self._loop.forget(listener.fileno())

    def _resume(self) -> None:
        for listener in self._listeners:
            self._watch(listener)

    def _watch(self, listener: socket.socket) -> None:
        self._loop.watch(listener.fileno(), READ, lambda _: self._accept(listener))

    def _accept(self, listener: socket.socket) -> None:
        try:
            link, peer = listener.accept()
        except OSError as error:
            if error.errno in _OUT_OF_RESOURCES:  # the listener stays ready, and would spin
                log.warning("cannot accept a connection: %s", error.strerror)
                self._pause()
                self._loop.after(_ACCEPT_PAUSE, self._resume)
            return
        link.setblocking(False)
        address = read_address(peer[0])
        try:
            self.admission.enter(address)
        except RequestError as error:
            self._service.counters[error.code.lower()] += 1
            with contextlib.suppress(OSError):
                link.send(error_reply(error))
            self._lingerer.close(link)
        else:
            self._converse(link, address)

    def _converse(self, link: socket.socket, address: Address) -> None:
        def closed() -> None:
            self._connections.remove(connection)
            self.admission.leave(address, fruitful=connection.conversation.fruitful)
            self._lingerer.close(link)

        rules = LinkRules(
            declared_charset(self._service.settings.charset),
            telnet=True,
            asks_for_key=True,
            permanent=False,
            trusted=self.admission.trusts(address),
        )
        connection = Connection(self._loop, self._service, link.fileno(), rules, closed)
        self._connections.add(connection)
