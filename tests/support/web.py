"""A plain HTTP client."""

import http.client
import json
import socket
from typing import Any, NamedTuple

from tests.support.server import PATIENCE


class Answer(NamedTuple):
    status: int
    body: Any
    headers: http.client.HTTPMessage


def call(port, path, body=None, headers=None, *, method=None, source="127.0.0.1", tls=None):
    """A dict is sent as JSON. A JSON answer comes back parsed."""
    options = {"timeout": PATIENCE, "source_address": (source, 0)}
    if tls:
        link = http.client.HTTPSConnection("localhost", port, context=tls, **options)
    else:
        link = http.client.HTTPConnection("127.0.0.1", port, **options)
    if isinstance(body, dict):
        body, headers = json.dumps(body), {"Content-Type": "application/json", **(headers or {})}
    try:
        link.request(method or ("GET" if body is None else "POST"), path, body, headers or {})
        response = link.getresponse()
        data = response.read()
    finally:
        link.close()
    is_json = data and response.headers["Content-Type"] == "application/json"
    return Answer(response.status, json.loads(data) if is_json else data.decode(), response.headers)


def raw(port, data):
    """All that the server says before it closes."""
    with socket.create_connection(("127.0.0.1", port), PATIENCE) as link:
        link.sendall(data)
        return link.makefile("rb").read()
