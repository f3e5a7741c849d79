"""The shipped HAProxy configuration, on loopback, in front of two nodes."""

import contextlib
import os
import socket
import ssl
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.support.paths import ROOT
from tests.support.programs import running
from tests.support.server import PATIENCE, Client, free_port, wait_for

NODE_FLAGS = ("--http-port", 0, "--proxy-from", "127.0.0.1")
DIRECT = "127.0.0.9"  # a source address that nodes do not take for the balancer


@dataclass
class Balancer:
    line_port: int
    line_tls_port: int
    https_port: int
    admin: Path
    tls: ssl.SSLContext

    def connect(self, source="127.0.0.1", tls=False):
        port = self.line_tls_port if tls else self.line_port
        link = socket.create_connection(("127.0.0.1", port), PATIENCE, (source, 0))
        return Client(self.tls.wrap_socket(link, server_hostname="localhost") if tls else link)

    def order(self, command):
        with socket.socket(socket.AF_UNIX) as link:
            link.connect(str(self.admin))
            link.sendall(command.encode() + b"\n")
            return link.makefile().read()


@contextlib.contextmanager
def haproxy(folder, nodes):
    pem = folder / "site.pem"
    certify = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    )
    subprocess.run([*certify.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    ports = [free_port() for _ in range(3)]
    balancer = Balancer(*ports, folder / "admin", ssl.create_default_context(cafile=pem))
    values = dict(zip(("LINE_PORT", "LINE_TLS", "HTTPS_PORT"), ports, strict=True))
    values |= {"BIND": "127.0.0.1", "CERTIFICATE": pem, "ADMIN": balancer.admin, "KEEP_USER": 1}
    for number, node in zip((1, 2), nodes, strict=True):
        values[f"NODE{number}_LINE"] = f"127.0.0.1:{node.port}"
        values[f"NODE{number}_HTTP"] = f"127.0.0.1:{node.http_port}"
    environment = os.environ | {f"TT_{name}": str(value) for name, value in values.items()}
    command = ["haproxy", "-db", "-q", "-f", ROOT / "packaging" / "haproxy" / "haproxy.cfg"]
    with running(command, env=environment):
        wait_for(balancer.admin.exists, "HAProxy to start")
        wait_for(lambda: balancer.order("show stat").count("L7OK") == 2, "both health checks")
        yield balancer
