"""The hidden command that the server runs as its model process."""

import argparse
import contextlib
import signal
import socket
from pathlib import Path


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

    from edge.engine.worker import serve_calls

    with contextlib.suppress(ConnectionError):
        serve_calls(socket.socket(fileno=args.fd), args.memory << 20, args.threads)
    return 0
