import sys

import pytest

from edge.errors import UserError
from edge.packs.store import installed_packs, verify_pack
from tests.packs.dummies import put, working_versions


def names(store):
    return [pack.manifest.name for pack in installed_packs(store)[0]]


def test_a_missing_folder_is_empty(tmp_path):
    assert installed_packs(tmp_path / "absent") == ([], [])


def test_a_file_in_the_folders_place_is_reported(tmp_path):
    (tmp_path / "file").touch()
    assert installed_packs(tmp_path / "file") == (
        [],
        [f"Cannot read {tmp_path / 'file'}: Not a directory."],
    )


def test_dedicated_packs_come_first_and_the_starter_last(tmp_path):
    put(tmp_path, "starter")
    put(tmp_path, "nllb", many_languages=True)
    put(tmp_path, "two-sources", pairs=[("en", "zh"), ("de", "zh")])
    put(tmp_path, "z-both-scripts", pairs=[("en", "zh"), ("en", "zh-Hant")])
    assert names(tmp_path) == ["z-both-scripts", "two-sources", "nllb", "starter"]


def test_the_recorded_version_is_active_and_otherwise_the_highest(tmp_path):
    for version in ("2", "9", "10"):
        put(tmp_path, version=version)
    assert working_versions(tmp_path) == ["10"]
    (tmp_path / "en-zh" / ".active").write_text("2\r\n")
    assert working_versions(tmp_path) == ["2"]


@pytest.mark.parametrize("damaged", [".active", "2/manifest.json"])
def test_damage_is_reported_and_another_version_serves(tmp_path, damaged):
    put(tmp_path, version="1")
    put(tmp_path, version="2")
    (tmp_path / "en-zh" / ".active").write_text("2")
    (tmp_path / "en-zh" / damaged).write_bytes(b"\0\xff")
    (pack,), (problem,) = installed_packs(tmp_path)
    assert pack.manifest.version == ("2" if damaged == ".active" else "1")
    assert damaged in problem


def test_a_damaged_pack_and_strays_do_not_hide_the_others(tmp_path):
    (put(tmp_path, "a").folder / "manifest.json").unlink()
    put(tmp_path, "b")
    (tmp_path / "lost+found").mkdir()
    (tmp_path / "notes.txt").touch()
    (tmp_path / "loop").symlink_to("loop")
    assert names(tmp_path) == ["b"]
    assert len(installed_packs(tmp_path)[1]) == 1


def test_embedded_packs_give_way_to_the_owners(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "_MEIPASS", str(tmp_path / "bundle"), raising=False)
    put(tmp_path / "bundle" / "packs", "starter")
    embedded = put(tmp_path / "bundle" / "packs", "en-zh")
    owned = put(tmp_path / "own", "starter")
    packs, _ = installed_packs(tmp_path / "own")
    assert [pack.folder for pack in packs] == [owned.folder, embedded.folder]


def test_verifying_names_a_changed_or_missing_file(tmp_path):
    pack = put(tmp_path)
    verify_pack(pack)
    (pack.folder / "pieces.spm").write_bytes(b"pieceS")
    with pytest.raises(UserError, match=r"en-zh 1 is damaged: pieces\.spm does not match"):
        verify_pack(pack)
    (pack.folder / "model/model.bin").unlink()
    with pytest.raises(UserError, match=r"model\.bin cannot be read"):
        verify_pack(pack)
