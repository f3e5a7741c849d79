"""What the connections of the HTTP port share."""

from collections.abc import Callable

import h11

from edge.errors import RequestError
from edge.protocol.dialogue import Dialogue
from edge.protocol.http.bodies import BodyBudget
from edge.protocol.http.exchange import HttpDialogue, serialise
from edge.protocol.http.messages import failure
from edge.service.service import Service


class HttpFront:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._budget = BodyBudget()

    def converse(self, on_change: Callable[[], None]) -> Dialogue:
        return HttpDialogue(self._service, self._budget, on_change)

    def turn_away(self, error: RequestError) -> bytes:
        return serialise(h11.Connection(h11.SERVER), failure(error), close=True)
