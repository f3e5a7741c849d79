"""Reads the transcripts. README.md describes the format."""

import random
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

FOLDER = Path(__file__).parent
GLOSSARY = FOLDER / "terms.en-de.tsv"


@dataclass
class Request:
    call: dict
    exchanges: list = field(default_factory=list)
    result: str = "OK"
    lines: list = field(default_factory=list)
    notes: list = field(default_factory=list)

    @property
    def sent(self):
        return b"".join(client for client, _ in self.exchanges)


@dataclass
class Transcript:
    requests: list
    name: str = ""
    link: str = "tcp"
    key: str | None = None
    server_key: str | None = None
    server_flags: tuple = ()
    left_over: str = ""
    scripted: bool = False


def _load(path):
    table = tomllib.loads(path.read_text("utf-8"))
    assert table.pop("format") == 1
    encoding = table.pop("encoding", "utf-8")

    def encode(texts):
        return [text.encode(encoding) for text in texts]

    requests = [
        Request(
            call={k: v.encode(encoding) if k == "text" else v for k, v in each["call"].items()},
            exchanges=[encode([e["client"], e["server"]]) for e in each["exchange"]],
            result=each["result"],
            lines=encode(each.get("lines", [])),
            notes=encode(each.get("notes", [])),
        )
        for each in table.pop("request")
    ]
    return Transcript(requests, path.stem, **table)


TRANSCRIPTS = {path.stem: _load(path) for path in sorted(FOLDER.glob("*.toml"))}


def whole(data):
    return [data] if data else []


def byte_by_byte(data):
    return [bytes([byte]) for byte in data]


def seeded(seed):
    def split(data):
        rng, parts = random.Random(seed), []
        while data:
            size = rng.randint(1, 12)
            parts.append(data[:size])
            data = data[size:]
        return parts

    return split


SPLITS = [whole, byte_by_byte, *map(seeded, range(5))]
