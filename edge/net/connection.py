"""Moves bytes between a descriptor and its conversation, and keeps its time limits."""

import logging
import os
import time
from collections.abc import Callable

from edge.errors import Code, RequestError, describe_fault
from edge.loop import READ, WRITE, Loop
from edge.protocol.conversation import Conversation, LinkRules
from edge.service.service import Service

log = logging.getLogger(__name__)

# Small, so that one read parses into little, and a flood cannot hold up the other links.
_READ_SIZE = 4096
_NEVER = float("inf")


class Connection:
    """The owner closes the descriptor, in `on_close`."""

    def __init__(
        self, loop: Loop, service: Service, fd: int, rules: LinkRules, on_close: Callable[[], None]
    ) -> None:
        self._loop = loop
        self._service = service
        self._fd = fd
        self._on_close = on_close
        self._update_due = False
        self._closed = False
        self._opened = self._last_activity = self._last_text = self._last_write = time.monotonic()
        self._alarm = _NEVER
        self.conversation = Conversation(service, rules, self._changed)
        self._changed()

    def drain(self) -> None:
        self.conversation.end_input(Code.BUSY, "The server is stopping. Send it again later.")
        self._changed()

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._loop.forget(self._fd)
            self._loop.cancel(self._check_time)
            self.conversation.interrupt()
            self._on_close()

    def _ready(self, events: int) -> None:
        try:
            if events & READ:
                self._read()
        except BlockingIOError:
            pass
        except OSError:
            self.close()
        except Exception as error:  # a bug met by one client must not stop the appliance
            log.error("a connection failed: %s", describe_fault(error))
            self.close()
        self._changed()

    def _read(self) -> None:
        data = os.read(self._fd, _READ_SIZE)
        self._last_activity = time.monotonic()
        if data.strip(b"\0"):  # a heartbeat keeps a link open, but not a stalled request
            self._last_text = self._last_activity
        if data:
            self.conversation.feed(data)
        else:
            advice = "The input ended inside a request. End it with a dot and a line end."
            self.conversation.end_input(Code.SYNTAX, advice)

    def _changed(self) -> None:
        # Deferred, so that all that one event produces leaves in one write.
        if not self._update_due:
            self._update_due = True
            self._loop.soon(self._update)

    def _update(self) -> None:
        self._update_due = False
        if self._closed:
            return
        conversation = self.conversation
        try:
            self._write()
        except OSError:
            self.close()
            return
        if conversation.finished:
            self.close()
            return
        events = (READ if conversation.wants_input else 0) | (WRITE if conversation.output else 0)
        self._loop.watch(self._fd, events, self._ready)
        # A deadline that has moved later is left alone: the alarm looks again when it rings.
        deadline, _ = self._next_limit()
        if deadline < self._alarm:
            self._alarm = deadline
            self._loop.at(deadline, self._check_time)

    def _write(self) -> None:
        output = self.conversation.output
        if output:
            try:
                del output[: os.write(self._fd, output)]
            except BlockingIOError:
                return
            # The client's clocks do not run while it is being answered.
            self._last_activity = self._last_text = self._last_write = time.monotonic()
            self.conversation.advance()

    def _check_time(self) -> None:
        self._alarm = _NEVER
        deadline, action = self._next_limit()
        if deadline <= time.monotonic():
            action()
        self._changed()

    def _next_limit(self) -> tuple[float, Callable[[], None]]:
        conversation, settings = self.conversation, self._service.settings
        rules, login = conversation.rules, conversation.login
        limit: tuple[float, Callable[[], None]] = (_NEVER, self.close)
        if conversation.output:
            if not rules.permanent:  # a client that does not read
                since = max(self._last_write, self._last_text)
                limit = (since + settings.request_timeout, self.close)
        elif conversation.busy:
            pass
        elif conversation.inside_request:
            limit = (self._last_text + settings.request_timeout, conversation.stall)
        elif not rules.trusted:
            limit = (self._last_activity + settings.idle_timeout, self._too_idle)
        if login.needed and not (login.succeeded or rules.permanent or conversation.output):
            deadline = self._opened + settings.auth_timeout
            if deadline <= limit[0]:
                limit = (deadline, self._not_authenticated)
        return limit

    def _too_idle(self) -> None:
        self.conversation.dismiss(RequestError(Code.TIMEOUT, "Idle for too long. Connect again."))

    def _not_authenticated(self) -> None:
        advice = "No key came in time. Connect again and send AUTH first."
        self.conversation.dismiss(RequestError(Code.TIMEOUT, advice))
