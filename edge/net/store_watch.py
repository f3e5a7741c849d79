"""Tells the server when a `models` command has changed the packs. It only reads, and never polls.

One inotify watch is enough, because every command ends by removing its work folder from the store.
A pack that is being copied in by hand makes no such event, and so is not taken half way.
"""

import contextlib
import ctypes
import logging
import os
from collections.abc import Callable
from pathlib import Path

from edge.loop import READ, Loop

log = logging.getLogger(__name__)

# The first event is answered at once. Those that follow within this time are answered together.
REST_SECONDS = 1.0
_WHOLE_QUEUE = 1 << 20

# From inotify(7).
_MOVED_FROM, _MOVED_TO, _CREATE, _DELETE = 0x40, 0x80, 0x100, 0x200
_DELETE_SELF, _MOVE_SELF, _ONLYDIR = 0x400, 0x800, 0x1000000
_ANY_FOLDER = _MOVED_TO | _DELETE_SELF | _MOVE_SELF | _ONLYDIR
_THE_STORE = _ANY_FOLDER | _MOVED_FROM | _DELETE
_ABOVE_THE_STORE = _ANY_FOLDER | _CREATE


class StoreWatch:
    def __init__(self, loop: Loop, store: Path, on_change: Callable[[], object]) -> None:
        self._loop = loop
        self._on_change = on_change
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._watched: Path | None = None
        self._watch = -1
        self._fd: int = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        if self._fd < 0:
            _cannot_watch()
            return
        self.follow(store)
        self._listen()

    def follow(self, store: Path) -> None:
        if self._fd >= 0:
            self._store = store.absolute()
            self._aim()

    def _look(self, _events: int) -> None:
        self._loop.forget(self._fd)
        self._loop.after(REST_SECONDS, self._listen)
        with contextlib.suppress(BlockingIOError):
            os.read(self._fd, _WHOLE_QUEUE)  # what happened is read from the store itself
        before = self._watched
        self._aim()
        if self._store in (before, self._watched):
            self._on_change()

    def _listen(self) -> None:
        self._loop.watch(self._fd, READ, self._look)

    def _aim(self) -> None:
        """At the store, or while there is none, at the nearest folder above it."""
        self._watched = None
        # Again, if a folder was made just before its parent was watched.
        while (nearest := self._nearest()) != self._watched:
            events = _THE_STORE if nearest == self._store else _ABOVE_THE_STORE
            watch = self._libc.inotify_add_watch(self._fd, os.fsencode(nearest), events)
            if watch < 0:
                _cannot_watch()
            if self._watch not in (-1, watch):
                self._libc.inotify_rm_watch(self._fd, self._watch)
            self._watched, self._watch = nearest, watch

    def _nearest(self) -> Path:
        folders = (self._store, *self._store.parents)
        return next((f for f in folders if os.access(f"{f}/.", os.R_OK)), folders[-1])


def _cannot_watch() -> None:
    reason = os.strerror(ctypes.get_errno())
    log.warning("cannot watch the models folder (%s), so new packs take a SIGHUP", reason)
