"""Waits for the PROXY header of connections from a load balancer."""

import socket
from collections.abc import Callable

from edge.loop import READ, Loop
from edge.protocol.proxy import MAX_HEADER, ProxyHeader, read_header

_PATIENCE = 5.0
_MAX_WAITING = 256


class ProxyHeaders:
    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self.waiting = 0

    def expect(self, link: socket.socket, then: Callable[[ProxyHeader | None], None]) -> None:
        """`then` gets None when no valid header came."""
        received = b""

        def finish(header: ProxyHeader | None = None) -> None:
            self.waiting -= 1
            self._loop.forget(link.fileno())
            self._loop.cancel(finish)
            then(header)

        def read(_events: int) -> None:
            nonlocal received
            try:
                received += (data := link.recv(MAX_HEADER))
                header = read_header(received)
            except BlockingIOError:
                return
            except (OSError, ValueError):
                data, header = b"", None
            if header or not data:
                finish(header)

        if self.waiting >= _MAX_WAITING:
            then(None)
            return
        self.waiting += 1
        self._loop.watch(link.fileno(), READ, read)
        self._loop.after(_PATIENCE, finish)
