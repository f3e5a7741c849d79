import argparse
import contextlib
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from edge.cli.flags import add_setting_flags, settings_from
from edge.config import DEFAULT_PORT, Settings
from edge.config_loader import split_address
from edge.errors import UserError


class Translator(Protocol):
    def translate(self, lines: Sequence[str], source: str, target: str) -> Iterator[str]: ...
    def close(self) -> None: ...


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="*", help="the text; standard input by default")
    parser.add_argument("--from", dest="source", default="auto", metavar="L", help="default: auto")
    parser.add_argument("--to", dest="target", required=True, metavar="L")
    parser.add_argument("--server", metavar="HOST:PORT|auto", help="ask a server, not a local pack")
    parser.add_argument("--instance", default="", metavar="NAME", help="pin --server auto to one")
    add_setting_flags(
        parser, "key_file", "models", "glossary", "glossary_encoding", "profile", "threads"
    )


def run(args: argparse.Namespace) -> int:
    settings = settings_from(args)
    text = " ".join(args.text) if args.text else sys.stdin.read()
    lines = re.split(r"\r\n|[\r\n]", text.removesuffix("\n"))
    with contextlib.closing(open_translator(args, settings)) as translator:
        for batch in _batches(lines, settings.max_body):
            for line in translator.translate(batch, args.source, args.target):
                print(line, flush=True)
    return 0


def open_translator(args: argparse.Namespace, settings: Settings) -> Translator:
    if not args.server:
        from edge.service.local import LocalTranslator

        return LocalTranslator(settings)

    from edge.net.client import connect
    from edge.service.keys import read_key

    key = read_key(settings.key_file) if settings.key_file else None
    client = connect(_server_addresses(args))
    if key:
        client.authenticate(key)
    return client


def _server_addresses(args: argparse.Namespace) -> list[tuple[str, int]]:
    if args.server != "auto":
        return [split_address(args.server, DEFAULT_PORT)]

    from edge.net.discovery.browser import find_server
    from edge.text.languages import canonical

    source, target = canonical(args.source), canonical(args.target)
    if not target or not (source or args.source.lower() == "auto"):
        raise UserError("A language is a code such as en or zh-TW.")
    return find_server(source, target, args.instance)


def _batches(lines: Iterable[str], max_bytes: int) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for line in lines:
        size += len(line.encode()) + 1
        if batch and size > max_bytes:
            yield batch
            batch, size = [], len(line.encode()) + 1
        batch.append(line)
    yield batch
