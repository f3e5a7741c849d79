"""Keeps one name published on every served link, through changes and conflicts.

zeroconf neither notices a new address nor a conflict after its first probe, so both are done
here. As in RFC 6762 section 9, a server that hears its name from another host falls silent and
probes again. Pauses of random length let one of two such servers finish first and keep the name.
"""

import asyncio
import contextlib
import logging
import random
from collections.abc import Callable, Sequence
from functools import cached_property

from edge.net.discovery import identity, links
from edge.net.discovery.links import Link
from edge.net.discovery.responder import Responder

log = logging.getLogger(__name__)

SETTLE = 0.2  # seconds for a burst of changes to end
# Longer than a second in all, for which zeroconf ignores a repeated answer.
PROBES, PROBE_GAP = 5, 0.3
CONFLICT_PAUSE = (1.3, 2.3)  # answers that were queued before the conflict take 1.2 s to leave
RECLAIM_AFTER = 300.0
FIRST_RETRY, LAST_RETRY = 2.0, 300.0


class Publisher:
    def __init__(
        self, hosts: Sequence[str], port: int, name: str, text: Callable[[], bytes]
    ) -> None:
        self._hosts = hosts
        self._port = port
        self._text = text
        self._setting = name
        self._name = ""
        self._contested: set[str] = set()  # those of `_names` that another host was heard to use
        self._responders: dict[Link, Responder] = {}
        self._changed = asyncio.Event()

    def refresh(self) -> None:
        self._changed.set()

    async def run(self) -> None:
        """Runs until it is cancelled, and then says goodbye."""
        loop = asyncio.get_running_loop()
        with links.watch_links() as watch:

            def on_news() -> None:
                links.discard_news(watch)
                self.refresh()

            loop.add_reader(watch, on_news)
            try:
                await self._keep_published()
            finally:
                loop.remove_reader(watch)
                await asyncio.gather(
                    *(responder.close(say_goodbye=True) for responder in self._responders.values())
                )

    async def _keep_published(self) -> None:
        retry = FIRST_RETRY
        loop = asyncio.get_running_loop()
        reclaim_at = 0.0
        while True:
            self._changed.clear()
            if is_due := loop.time() >= reclaim_at:
                reclaim_at = loop.time() + RECLAIM_AFTER
            faults = await self._follow_links() + await self._publish(reclaim=is_due)
            pause = reclaim_at - loop.time() if self._is_renamed else None
            if faults and retry == FIRST_RETRY:
                log.warning("discovery: %s; will keep trying", "; ".join(faults))
            pause, retry = (retry, min(retry * 2, LAST_RETRY)) if faults else (pause, FIRST_RETRY)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(pause):
                    await self._changed.wait()
            await asyncio.sleep(SETTLE)

    @cached_property
    def _board(self) -> str:
        """Read once a link is up: at boot, the adapter that it comes from may be missing."""
        return identity.board_id()

    @cached_property
    def _names(self) -> list[str]:
        return identity.instance_names(self._setting, self._board)

    @property
    def _is_renamed(self) -> bool:
        return bool(self._name) and self._name != self._names[0]

    async def _follow_links(self) -> list[str]:
        """Leaves one responder on each served link, and says which links failed."""
        served = links.served_links(links.read_links(), self._hosts)
        for link in set(self._responders) - set(served):
            # Its address is gone, or a new announcement is about to replace its records.
            await self._responders.pop(link).close(say_goodbye=False)
            log.info("discovery: the addresses of %s changed", link.name)
        faults = []
        for link in served:
            try:
                if link not in self._responders:
                    await self._open(link)
            except (OSError, RuntimeError) as error:
                faults.append(f"cannot use UDP port 5353 on {link.name} ({error})")
        return faults

    async def _open(self, link: Link) -> None:
        # No two listeners on a link share all of these, so host names never need probing.
        label = identity.digest(self._board, link.mac, sorted(self._hosts), self._port)
        host = f"{identity.PREFIX}-{label}.local."
        responder = self._responders[link] = Responder(link, host, self._port, self._hear_claim)
        try:
            await responder.open()
        except OSError:
            await self._responders.pop(link).close(say_goodbye=False)
            raise

    async def _publish(self, *, reclaim: bool) -> list[str]:
        responders = self._responders.values()
        if self._name.lower() in self._contested:
            # No goodbye: it would also remove the other server from every browser.
            for responder in responders:
                responder.withdraw(say_goodbye=False)
            await asyncio.sleep(random.uniform(*CONFLICT_PAUSE))
        new = [responder.link for responder in responders if not responder.is_published]
        if new or (responders and reclaim and self._is_renamed):
            if not (name := await self._first_free_name()):
                return [f"other servers use the name {self._names[0]!r} and its variants"]
            self._report(name, new)
            self._name = name
        for responder in responders:
            responder.publish(self._name, self._text())
        return []

    async def _first_free_name(self) -> str | None:
        await asyncio.sleep(random.uniform(0, PROBE_GAP))
        self._contested.clear()
        for name in self._names:
            for _ in range(PROBES):
                for responder in self._responders.values():
                    responder.probe(name)
                await asyncio.sleep(PROBE_GAP)
                if name.lower() in self._contested:
                    break
            else:
                return name
            if name == self._name:
                for responder in self._responders.values():
                    responder.withdraw(say_goodbye=False)
        return None

    def _hear_claim(self, name: str, host: str) -> None:
        # Two of our links may be on one network, and each hears its own packets too.
        is_own = any(host == responder.host for responder in self._responders.values())
        if not is_own and name in map(str.lower, self._names):
            self._contested.add(name)
            if name == self._name.lower():
                self.refresh()

    def _report(self, name: str, new: list[Link]) -> None:
        if name not in (self._name, self._names[0]):
            log.warning("discovery: another server is named %r; set `name`", self._names[0])
        for link in new if name == self._name else self._responders:
            addresses = ", ".join(map(str, link.addresses))
            log.info("discovery: advertising %r on %s (%s)", name, link.name, addresses)
