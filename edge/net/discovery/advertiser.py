"""Advertises the server by mDNS, from a thread that never blocks or stops the server."""

import asyncio
import contextlib
import logging
import selectors
import threading
from collections.abc import Callable, Sequence
from typing import Any

from edge.net.discovery.records import Pair, encode_text

log = logging.getLogger(__name__)

CLOSE_TIMEOUT = 2.0
FIRST_RETRY, LAST_RETRY = 2.0, 600.0
# zeroconf tidies each link's cache every ten seconds, and nothing depends on when.
CHORE_AFTER, CHORE_SLEEP = 5.0, 60.0


class Advertiser:
    """`hosts` are the bound addresses. An empty `name` is made from the board's identity."""

    def __init__(
        self, hosts: Sequence[str], port: int, name: str, pairs: Sequence[Pair], needs_key: bool
    ) -> None:
        self._hosts = tuple(hosts)
        self._port = port
        self._name = name
        self._text = encode_text(pairs, needs_key)
        self._closing = threading.Event()
        self._wake: Callable[[], object] = lambda: None
        self._thread = threading.Thread(target=self._run, name="discovery", daemon=True)

    def start(self) -> None:
        try:
            self._thread.start()
        except RuntimeError as error:
            log.error("discovery is off: %s", error)

    def update(self, pairs: Sequence[Pair], needs_key: bool) -> None:
        self._text = encode_text(pairs, needs_key)
        self._tell_thread()

    def close(self) -> None:
        """Says goodbye, and returns within CLOSE_TIMEOUT."""
        self._closing.set()
        self._tell_thread()
        if self._thread.is_alive():
            self._thread.join(CLOSE_TIMEOUT)

    def _tell_thread(self) -> None:
        with contextlib.suppress(RuntimeError):  # its loop is closed, and the next reads afresh
            self._wake()

    def _run(self) -> None:
        # It warns with a traceback of each packet that a vanishing link drops.
        logging.getLogger("zeroconf").setLevel(logging.ERROR)
        retry = FIRST_RETRY
        while not self._closing.is_set():
            try:
                with asyncio.Runner(loop_factory=_new_loop) as runner:
                    runner.run(self._publish())
            except Exception as error:
                log.warning("discovery failed (%r); trying again in %.0f s", error, retry)
                self._closing.wait(retry)
                retry = min(retry * 2, LAST_RETRY)

    async def _publish(self) -> None:
        # Imported here, where a slow card or a broken library cannot hold up the server.
        from edge.net.discovery.publisher import Publisher

        publisher = Publisher(self._hosts, self._port, self._name, lambda: self._text)
        task = asyncio.create_task(publisher.run())

        def on_wake() -> None:
            if not self._closing.is_set():
                publisher.refresh()
            elif not task.cancelling():
                task.cancel()

        loop = asyncio.get_running_loop()
        self._wake = lambda: loop.call_soon_threadsafe(on_wake)
        on_wake()
        with contextlib.suppress(asyncio.CancelledError):
            await task


class _DrowsySelector(selectors.DefaultSelector):
    """Stretches long waits, so that all links do their chores in one wake-up a minute."""

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if timeout is not None and timeout > CHORE_AFTER:
            timeout = max(timeout, CHORE_SLEEP)
        return super().select(timeout)


def _new_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.SelectorEventLoop(_DrowsySelector())
    loop.set_exception_handler(_log_quietly)
    return loop


def _log_quietly(_: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A neighbour's odd packets must not fill the log."""
    log.debug("discovery: dropped a packet (%s)", type(context.get("exception")).__name__)
