"""Tells systemd when we are ready, alive, reloading and stopping."""

import contextlib
import os
import socket
import time

from edge.loop import Loop


class Notifier:
    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        path = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + path[1:] if path.startswith("@") else path
        # WATCHDOG_PID is not checked: in the one-file binary it names our parent.
        period = os.environ.get("WATCHDOG_USEC", "")
        self._beat_every = int(period) / 2e6 if period.isdecimal() else 0.0

    def ready(self) -> None:
        self._send("READY=1")
        if self._address and self._beat_every:
            self._beat()

    def reloading(self) -> None:
        self._send(f"RELOADING=1\nMONOTONIC_USEC={time.monotonic_ns() // 1000}")

    def stopping(self) -> None:
        self._send("STOPPING=1")

    def _beat(self) -> None:
        self._send("WATCHDOG=1")
        self._loop.after(self._beat_every, self._beat)

    def _send(self, state: str) -> None:
        if self._address:
            with (
                contextlib.suppress(OSError),
                socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as s,
            ):
                s.sendto(state.encode(), socket.MSG_DONTWAIT, self._address)
