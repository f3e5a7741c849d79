"""Whether one link has shown the key."""

import time

from edge.errors import Code, RequestError
from edge.service.service import Service


class Login:
    def __init__(self, service: Service, *, asks_for_key: bool) -> None:
        self._service = service
        self._asks_for_key = asks_for_key
        self._key = b""
        self._wrong_keys = 0
        self._locked_until = 0.0
        self.succeeded = False

    @property
    def needed(self) -> bool:
        return self._asks_for_key and self._service.key_file is not None

    @property
    def exhausted(self) -> bool:
        return self._wrong_keys >= self._service.settings.max_wrong_keys

    def offer(self, key: bytes) -> None:
        key_file = self._service.key_file
        if not (self._asks_for_key and key_file):
            return
        if time.monotonic() < self._locked_until:
            raise RequestError(Code.BUSY, "Too many wrong keys. Wait before the next AUTH.")
        if not key_file.accepts(key, fresh=True):
            self._key = b""
            self._wrong_keys += 1
            raise RequestError(Code.AUTH, "Wrong key. Send AUTH with the key of this server.")
        self._key, self.succeeded = key, True

    def require(self) -> None:
        """Asked for each request, so that changing the key also shuts out open links."""
        key_file = self._service.key_file
        if self._asks_for_key and key_file and not key_file.accepts(self._key):
            raise RequestError(Code.AUTH, "A key is needed. Send AUTH and the key first.")

    def start_over(self) -> None:
        """For a link that cannot be closed: a pause slows guessing where a ban would."""
        if self.exhausted:
            self._locked_until = time.monotonic() + self._service.settings.auth_timeout
        self._key, self._wrong_keys = b"", 0
