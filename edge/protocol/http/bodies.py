"""Bounds the request bodies in memory, each and all together."""

from edge.config import Settings
from edge.errors import Code, RequestError
from edge.protocol.http.messages import HttpError

_ALWAYS_ADMITTED = 32 << 10  # so that large uploads cannot lock ordinary requests out
_LARGE_BODIES = 4


def check_size(size: int, settings: Settings) -> None:
    if size > settings.max_upload:
        advice = f"The request is over {settings.max_upload} bytes. Send it in parts."
        raise HttpError(413, Code.CONTENT, advice)


class BodyBudget:
    def __init__(self) -> None:
        self._held: dict[object, int] = {}

    def hold(self, owner: object, size: int, settings: Settings) -> None:
        check_size(size, settings)
        if size > _ALWAYS_ADMITTED:
            self._held[owner] = size
            if sum(self._held.values()) > _LARGE_BODIES * settings.max_upload:
                raise RequestError(Code.BUSY, "Too many uploads at once. Send it again shortly.")

    def release(self, owner: object) -> None:
        self._held.pop(owner, None)
