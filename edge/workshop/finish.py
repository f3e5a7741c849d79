"""The last step in making any pack, however its model came."""

from dataclasses import replace
from pathlib import Path

from edge.engine.inference import Decoding
from edge.engine.model import Model
from edge.packs.install import on_trial
from edge.packs.manifest import MODEL_FOLDER, Manifest, open_pack, write_manifest
from edge.workshop.alphabets import source_alphabet, target_alphabet
from edge.workshop.files import read_tokenizer, read_vocabulary

# Raise this when the same model would make a different pack, so that `models add` makes it anew.
REVISION = 1


def finish(staged: Path, manifest: Manifest) -> Manifest:
    """Completes the manifest. It may rewrite files: checksums are taken afterwards."""
    manifest = _with_alphabets(staged, manifest)
    write_manifest(staged, manifest)
    pack = open_pack(staged)
    with on_trial(pack):
        Model(pack).translate(manifest.pairs[0], "1", Decoding())
    return manifest


def _with_alphabets(staged: Path, manifest: Manifest) -> Manifest:
    model = staged / MODEL_FOLDER
    source = read_tokenizer(staged / manifest.source_tokenizer)
    shared = manifest.target_tokenizer == manifest.source_tokenizer
    target = None if shared else read_tokenizer(staged / manifest.target_tokenizer)
    return replace(
        manifest,
        source_alphabet=source_alphabet(source, read_vocabulary(model, "source")),
        target_alphabet=target_alphabet(target, read_vocabulary(model, "target")),
    )
