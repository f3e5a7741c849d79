"""The hidden command that the server runs as its model process."""

import argparse
import contextlib
import importlib
import signal
import socket
import sys
from pathlib import Path
from types import ModuleType


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("fd", type=int)
    parser.add_argument("--memory", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)


def run(args: argparse.Namespace) -> int:
    # The server decides when its worker stops, even where a signal is sent to both.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    with contextlib.suppress(OSError):  # short of memory, the kernel should take this one
        Path("/proc/self/oom_score_adj").write_text("500")

    _defer("asyncio")  # CTranslate2 imports it, and ssl with it, for calls that we never make
    from edge.engine.worker import serve_calls

    with contextlib.suppress(ConnectionError):
        serve_calls(socket.socket(fileno=args.fd), args.memory << 20, args.threads)
    return 0


def _defer(name: str) -> None:
    """Imports a module on first use. LazyLoader would not: an import statement is a use to it."""

    class Deferred(ModuleType):
        def __getattr__(self, attribute: str) -> object:
            if sys.modules.get(name) is self:
                del sys.modules[name]
            return getattr(importlib.import_module(name), attribute)

    sys.modules.setdefault(name, Deferred(name))
