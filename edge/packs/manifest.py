"""What a pack says about itself. Model families differ only in this data."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

FORMAT = 1
MANIFEST_FILE = "manifest.json"
MODEL_FOLDER = "model"


@dataclass(frozen=True)
class Pair:
    """One direction that a model translates, and how to ask for it."""

    source: str
    target: str
    prompt: str = ""  # text put before the sentence, ahead of SentencePiece
    source_prefix: tuple[str, ...] = ()  # whole tokens, added after SentencePiece
    source_suffix: tuple[str, ...] = ()
    target_prefix: tuple[str, ...] = ()  # tokens that the output is forced to start with
    markers: tuple[str, ...] = ()  # placeholder styles that the model copies, best first


@dataclass(frozen=True)
class Manifest:
    name: str
    version: str
    pairs: tuple[Pair, ...]
    source_tokenizer: str
    target_tokenizer: str
    origin: str
    licence: str
    end_token: str = "</s>"
    unknown_token: str = "<unk>"
    max_tokens: int = 512  # the longest input or output that the model can position
    source_alphabet: str = ""  # characters that reach the model unchanged
    target_alphabet: str = ""  # characters that the model can write
    files: dict[str, str] = field(default_factory=dict)  # relative path to SHA-256
    format: int = FORMAT


@dataclass(frozen=True, eq=False)
class Pack:
    """A pack on disk."""

    folder: Path
    manifest: Manifest
    fingerprint: str  # changes whenever the manifest, and so any file, does


def open_pack(folder: Path) -> Pack:
    raw = (folder / MANIFEST_FILE).read_bytes()
    data = json.loads(raw)
    data["pairs"] = tuple(
        Pair(**{k: tuple(v) if isinstance(v, list) else v for k, v in pair.items()})
        for pair in data["pairs"]
    )
    return Pack(folder, Manifest(**data), hashlib.sha256(raw).hexdigest()[:16])


def write_manifest(folder: Path, manifest: Manifest) -> None:
    text = json.dumps(asdict(manifest), ensure_ascii=False, indent=1)
    (folder / MANIFEST_FILE).write_text(text + "\n", encoding="utf-8")
