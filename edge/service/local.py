"""Translates in this process, for a caller that can wait."""

from collections import deque
from collections.abc import Iterator, Sequence

from edge.config import Settings
from edge.errors import RequestError
from edge.loop import Loop
from edge.service.service import Service


class _Inbox:
    def __init__(self) -> None:
        self.items: deque[str | RequestError | None] = deque()

    def on_line(self, text: str) -> None:
        self.items.append(text)

    def on_done(self, notes: Sequence[str]) -> None:
        self.items.append(None)

    def on_error(self, error: RequestError) -> None:
        self.items.append(error)


class LocalTranslator:
    def __init__(self, settings: Settings) -> None:
        self._loop = Loop()
        self._service = Service(self._loop, settings)

    def translate(self, lines: Sequence[str], source: str, target: str) -> Iterator[str]:
        inbox = _Inbox()
        self._service.accept(list(lines), source, target, None).start(inbox)
        while True:
            self._loop.run_until(lambda: inbox.items)
            item = inbox.items.popleft()
            if item is None:
                return
            if isinstance(item, RequestError):
                raise item
            yield item

    def detect(self, lines: Sequence[str]) -> str:
        return self._service.detect(list(lines))[0]

    def close(self) -> None:
        self._service.engine.close()
