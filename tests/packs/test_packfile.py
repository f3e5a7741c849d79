import json
import os
import shutil
import stat
import zipfile
from types import SimpleNamespace

import pytest

from edge.errors import UserError
from edge.packs.packfile import export_pack, install_file
from tests.packs.dummies import install, make_pack, pack_file, working_versions

WEIGHTS = "model/model.bin"


@pytest.fixture
def store(tmp_path):
    install(tmp_path / "store", pack_file(tmp_path, "1"))
    return tmp_path / "store"


@pytest.fixture
def members(tmp_path):
    with zipfile.ZipFile(pack_file(tmp_path, "2")) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(store, members, method=zipfile.ZIP_DEFLATED):
    path = store.parent / "made.ttpack"
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def assert_refused(store, path, cause):
    before = set(store.parent.rglob("*"))
    with pytest.raises(UserError, match=cause):
        install(store, path)
    assert working_versions(store) == ["1"]
    assert set(store.parent.rglob("*")) == before


def test_a_pack_arrives_as_it_left_even_from_a_board_with_no_clock(tmp_path):
    pack = make_pack(tmp_path / "source")
    os.utime(pack.folder / WEIGHTS, (0, 0))
    export_pack(pack, tmp_path / "file")
    assert install(tmp_path / "store", tmp_path / "file").fingerprint == pack.fingerprint
    assert working_versions(tmp_path / "store") == ["1"]


@pytest.mark.parametrize("prefix", ["en-zh/", "en-zh\\", "./"])
def test_a_folder_zipped_on_a_desktop_installs_without_its_litter(store, members, prefix):
    members = {prefix + name: content for name, content in members.items()}
    members |= {"__MACOSX/._manifest.json": b"", prefix + "model/vmap.txt": b"unlisted"}
    pack = install(store, zipped(store, members))
    assert working_versions(store) == ["2"]
    assert os.listdir(pack.folder / "model") == ["model.bin"]  # noqa: PTH208


def test_a_file_cut_anywhere_is_refused(tmp_path, store):
    path = pack_file(tmp_path, "2")
    whole = path.read_bytes()
    for size in [*range(0, len(whole), 97), len(whole) - 1]:
        path.write_bytes(whole[:size])
        assert_refused(store, path, "damaged or cut short")


def test_a_changed_byte_is_refused_or_harmless(tmp_path, store):
    path = pack_file(tmp_path, "2")
    whole, right = path.read_bytes(), install(store, path).fingerprint
    refusals = 0
    for place in [*range(0, len(whole), 23), *range(len(whole) - 200, len(whole))]:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0xC1]) + whole[place + 1 :])
        try:
            assert install(store, path).fingerprint == right
        except UserError:
            refusals += 1
        assert working_versions(store) == ["2"]
    assert refusals > 200


def test_other_weights_under_the_same_manifest_are_refused(store, members):
    assert_refused(store, zipped(store, members | {WEIGHTS: b"other"}), "does not match")


def test_a_missing_file_or_checksum_is_refused(store, members):
    unlisted = json.dumps(json.loads(members["manifest.json"]) | {"files": {}})
    assert_refused(store, zipped(store, members | {"manifest.json": unlisted}), "no checksum")
    del members[WEIGHTS]
    assert_refused(store, zipped(store, members), "model.bin is missing")
    assert_refused(store, zipped(store, {"notes.txt": b""}), "another kind of file")
    assert_refused(store, store / "absent", "No such file")
    assert_refused(store, store, "Is a directory")


@pytest.mark.parametrize("name", ["../../../../out", "model/../../out", "..\\out", "{}/out"])
def test_a_path_outside_the_folder_is_refused(tmp_path, store, members, name):
    assert_refused(store, zipped(store, members | {name.format(tmp_path): b"x"}), "outside")


def test_a_link_is_refused(tmp_path, store, members):
    link = zipfile.ZipInfo("model")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    assert_refused(store, zipped(store, {link: str(tmp_path)} | members), "link")


def test_bombs_are_refused(store, members):
    assert_refused(store, zipped(store, members | {WEIGHTS: bytes(40 << 20)}), "far more")
    assert_refused(store, zipped(store, members | {str(n): b"" for n in range(1000)}), "far more")
    assert_refused(store, zipped(store, members | {"manifest.json": bytes(3 << 20)}), "too large")
    assert_refused(store, zipped(store, members, zipfile.ZIP_BZIP2), "deflate")


def test_too_little_space_is_found_before_writing(store, members, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=100))
    assert_refused(store, zipped(store, members), "No space")


def test_a_model_that_does_not_run_replaces_nothing(store, members):
    def fail(pack):
        raise RuntimeError("Unsupported model binary version")

    with pytest.raises(UserError, match=r"does not run.*binary version"):
        install_file(store, zipped(store, members), fail)
    assert working_versions(store) == ["1"]


def test_a_failed_export_keeps_what_was_there(tmp_path):
    pack = make_pack(tmp_path / "source")
    with pytest.raises(UserError, match="is not a file"):
        export_pack(pack, tmp_path)
    with pytest.raises(UserError, match="No such file"):
        export_pack(pack, tmp_path / "absent" / "file")
    (tmp_path / "file").write_text("earlier")
    (pack.folder / WEIGHTS).write_bytes(b"rot")
    with pytest.raises(UserError, match="damaged"):
        export_pack(pack, tmp_path / "file")
    assert (tmp_path / "file").read_text() == "earlier"


@pytest.mark.parametrize("recorded", [True, False])
def test_an_inactive_install_leaves_the_present_version_in_use(store, tmp_path, recorded):
    if not recorded:
        (store / "en-zh" / ".active").unlink()
    pack = install_file(store, pack_file(tmp_path, "2"), trial=print, activate=False)
    assert pack.folder == store / "en-zh" / "2"
    assert working_versions(store) == ["1"]


def test_the_first_version_cannot_be_inactive(tmp_path):
    with pytest.raises(UserError, match="Leave out --inactive"):
        install_file(tmp_path / "store", pack_file(tmp_path), trial=print, activate=False)
    assert working_versions(tmp_path / "store") == []
