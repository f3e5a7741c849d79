"""Each release is built once in a run, from the tree as it is."""

import dataclasses
import platform
import shutil
import sys

import pytest

from edge.packs.manifest import open_pack, write_manifest
from edge.packs.packfile import export_pack
from tests.support.paths import ROOT

# build/ is no package, because PyPI has one of that name.
sys.path.append(str(ROOT / "build"))

from tests.device.releases import build_binary


@pytest.fixture(scope="session")
def pack_file(starter_pack, tmp_path_factory):
    """Makes the file of an owner's own pack: the starter's model, for one target language."""

    def make(name, target):
        folder = tmp_path_factory.mktemp("pack") / name / starter_pack.folder.name
        shutil.copytree(starter_pack.folder, folder)
        pairs = tuple(pair for pair in starter_pack.manifest.pairs if pair.target == target)
        write_manifest(folder, dataclasses.replace(starter_pack.manifest, name=name, pairs=pairs))
        file = folder.parents[1] / f"{name} of mine.ttpack"
        export_pack(open_pack(folder), file)
        shutil.rmtree(folder)
        return file

    return make


@pytest.fixture(scope="session")
def arm_release(starter_store, tmp_path_factory):
    """What a user gets by default."""
    return build_binary(tmp_path_factory.mktemp("arm"), "aarch64")


@pytest.fixture(scope="session")
def native_release(pack_file, tmp_path_factory):
    """For this machine, with an English-to-German pack in place of the starter."""
    folder = tmp_path_factory.mktemp("native")
    return build_binary(folder, platform.machine(), "--pack", pack_file("german", "de"))
