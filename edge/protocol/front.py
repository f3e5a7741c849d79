"""A protocol that a TCP port can speak."""

from collections.abc import Callable
from typing import Protocol

from edge.errors import RequestError
from edge.protocol.charsets import declared_charset
from edge.protocol.conversation import Conversation, LinkRules
from edge.protocol.dialogue import Dialogue
from edge.protocol.replies import error_reply
from edge.service.service import Service


class Front(Protocol):
    def converse(self, on_change: Callable[[], None]) -> Dialogue: ...

    def turn_away(self, error: RequestError) -> bytes:
        """All that a refused connection is sent."""


class LineFront:
    def __init__(self, service: Service) -> None:
        self._service = service

    def converse(self, on_change: Callable[[], None]) -> Dialogue:
        charset = declared_charset(self._service.settings.charset)
        rules = LinkRules(charset, telnet=True, asks_for_key=True, permanent=False)
        return Conversation(self._service, rules, on_change)

    def turn_away(self, error: RequestError) -> bytes:
        return error_reply(error)
