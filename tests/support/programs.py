"""Other programs that tests run."""

import contextlib
import socket
import subprocess

from tests.support.server import free_port, wait_for


@contextlib.contextmanager
def running(command, **options):
    with subprocess.Popen([str(word) for word in command], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def redis_server(folder):
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", folder]
    with running(command, stdout=subprocess.DEVNULL) as process:
        wait_for(lambda: accepts(port), "Redis to listen")
        process.url = f"redis://127.0.0.1:{port}"
        yield process
