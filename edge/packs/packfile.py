"""Carries a pack as one file: a zip of its folder, the manifest first."""

import zipfile
from collections.abc import Callable
from pathlib import Path

from edge.errors import UserError
from edge.packs import disk
from edge.packs.archive import open_archive
from edge.packs.install import commit, on_trial, staging
from edge.packs.manifest import (
    MANIFEST_FILE,
    MAX_MANIFEST_BYTES,
    WEIGHTS_FILE,
    Pack,
    open_pack,
    parse_manifest,
)
from edge.packs.store import checksum, verify_pack


def export_pack(pack: Pack, path: Path) -> None:
    verify_pack(pack)
    try:
        if path.exists() and not path.is_file():
            raise UserError(f"{path} is not a file. Name one, like {pack.manifest.name}.ttpack.")
        with (
            disk.replacing(path) as file,
            # A board without a clock dates its files 1970, before zip's calendar starts.
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
        ):
            for name in (MANIFEST_FILE, *pack.manifest.files):
                archive.write(pack.folder / name, name)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from error


def install_file(models: Path, path: Path, trial: Callable[[Pack], object]) -> Pack:
    """`trial` runs the verified pack, and by failing keeps it from replacing the old one."""
    with open_archive(path, MANIFEST_FILE) as archive:
        raw = archive.read(MANIFEST_FILE, MAX_MANIFEST_BYTES)
        manifest = parse_manifest(raw, f"The manifest in {path}")
        for name in (WEIGHTS_FILE, manifest.source_tokenizer, manifest.target_tokenizer):
            if name not in manifest.files:
                raise UserError(f"{path} is incomplete: it has no checksum for {name}.")
        with staging(models) as staged:
            archive.extract([MANIFEST_FILE, *manifest.files], staged)
            for name, expected in manifest.files.items():
                if checksum(staged / name) != expected:
                    raise UserError(f"{path} is damaged: {name} does not match its checksum.")
            pack = open_pack(staged)
            with on_trial(pack):
                trial(pack)
            return commit(models, staged)
