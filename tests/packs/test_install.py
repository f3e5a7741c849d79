import errno
import itertools
import os
import resource
import shutil
import signal
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from edge.errors import UserError
from edge.packs.install import remove_pack, use_version
from edge.packs.manifest import open_pack
from edge.packs.store import verify_pack, versions
from tests.packs.dummies import install, pack_file, working_versions

DISK_EVENTS = {"open", "os.mkdir", "os.chmod", "os.rename", "os.remove", "os.rmdir"}
FINISHED, REFUSED, CRASHED, OUTLIVED_THE_FAULT = range(4)


@pytest.fixture
def store(tmp_path):
    install(tmp_path / "store", pack_file(tmp_path, "1"))
    return tmp_path / "store"


def in_child(function):
    """Audit hooks and limits cannot be undone, so they are set in a process of their own."""
    if (child := os.fork()) == 0:
        status = CRASHED
        try:
            status = function()
        except UserError:
            status = REFUSED
        finally:
            os._exit(status)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def with_fault(change, store, fault, step):
    steps = itertools.count()

    def run():
        sys.addaudithook(lambda event, _: event in DISK_EVENTS and next(steps) == step and fault())
        change(store)
        return FINISHED if next(steps) <= step else OUTLIVED_THE_FAULT

    return in_child(run)


def power_cut():
    os.kill(os.getpid(), signal.SIGKILL)


def full_disk():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def tree(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*")}


@pytest.mark.parametrize("fault", [power_cut, full_disk])
@pytest.mark.parametrize("case", ["first", "upgrade", "again", "switch", "remove"])
def test_a_fault_at_any_step_leaves_the_old_state_or_the_new(tmp_path, monkeypatch, case, fault):
    monkeypatch.setattr(os, "fsync", lambda _: None)  # slow, and has a test of its own
    old, new = pack_file(tmp_path, "1"), pack_file(tmp_path, "2")
    present, change = {
        "first": ([], lambda store: install(store, new)),
        "upgrade": ([old], lambda store: install(store, new)),
        "again": ([new], lambda store: install(store, new)),
        "switch": ([new, old], lambda store: use_version(store, "en-zh", "2")),
        "remove": ([new, old], lambda store: remove_pack(store, "en-zh")),
    }[case]
    start = tmp_path / "start"
    start.mkdir()
    for path in present:
        install(start, path)
    before, after = working_versions(start), [] if case == "remove" else ["2"]
    install(whole := shutil.copytree(start, tmp_path / "whole"), new)

    for step in itertools.count():
        store = shutil.copytree(start, tmp_path / f"store{step}")
        outcome = with_fault(change, store, fault, step)
        if outcome == FINISHED:
            break
        assert outcome != CRASHED
        assert working_versions(store) in (before, after)
        install(store, new)
        assert working_versions(store) == ["2"]
        assert tree(store) <= tree(whole), "leftovers are cleared"
    assert step > 10
    assert working_versions(store) == after


def test_a_write_that_fails_half_way_keeps_the_old_pack(tmp_path, store):
    new, before = pack_file(tmp_path, "2"), tree(store)

    def run():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
        with pytest.raises(UserError, match="File too large"):
            install(store, new)
        return FINISHED

    assert in_child(run) == FINISHED
    assert tree(store) == before


@pytest.mark.parametrize("first", [True, False])
def test_everything_is_on_disk_before_it_becomes_visible(tmp_path, store, monkeypatch, first):
    new, store = pack_file(tmp_path, "2"), tmp_path / "new" if first else store
    flushed, awaited = set(), set()
    real_replace = Path.replace

    def fsync(descriptor):
        flushed.add(os.fstat(descriptor).st_ino)
        awaited.discard(os.fstat(descriptor).st_ino)

    def replace(source, target):
        assert {path.stat().st_ino for path in (source, *source.rglob("*"))} <= flushed
        assert not awaited
        awaited.add(target.parent.stat().st_ino)
        return real_replace(source, target)

    monkeypatch.setattr(os, "fsync", fsync)
    monkeypatch.setattr(Path, "replace", replace)
    install(store, new)
    assert flushed
    assert not awaited


def test_installs_at_once_take_turns(tmp_path):
    files = [pack_file(tmp_path, str(version)) for version in range(1, 5)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda path: install(tmp_path / "store", path), files * 2))
    home = tmp_path / "store" / "en-zh"
    assert versions(home) == ["1", "2", "3", "4"]
    for version in versions(home):
        verify_pack(open_pack(home / version))
    assert len(working_versions(tmp_path / "store")) == 1


def test_another_user_can_read_what_a_private_umask_installed(tmp_path):
    files = [pack_file(tmp_path, "1"), pack_file(tmp_path, "2")]
    umask = os.umask(0o077)
    try:
        for path in files:
            install(tmp_path / "var" / "models", path)
    finally:
        os.umask(umask)
    for path in (tmp_path / "var", *(tmp_path / "var").rglob("*")):
        assert stat.S_IMODE(path.stat().st_mode) == (0o755 if path.is_dir() else 0o644), path


@pytest.mark.parametrize("damaged", ["model/model.bin", "manifest.json"])
def test_installing_again_mends_a_damaged_pack(tmp_path, store, damaged):
    (store / "en-zh" / "1" / damaged).write_bytes(b"rot")
    install(store, tmp_path / "1-0.ttpack")
    assert working_versions(store) == ["1"]


def test_a_different_pack_with_the_same_version_overwrites_nothing(tmp_path, store):
    other = pack_file(tmp_path, "1", seed=1)
    version = install(store, other).manifest.version
    assert install(store, other).manifest.version == version
    assert versions(store / "en-zh") == ["1", version]
    use_version(store, "en-zh", "1")
    assert working_versions(store) == ["1"]


def test_a_damaged_or_absent_version_is_not_switched_to(tmp_path, store):
    install(store, pack_file(tmp_path, "2"))
    (store / "en-zh/1/pieces.spm").write_bytes(b"rot")
    with pytest.raises(UserError, match="damaged"):
        use_version(store, "en-zh", "1")
    with pytest.raises(UserError, match="It has: 1, 2"):
        use_version(store, "en-zh", "../en-zh/1")
    assert working_versions(store) == ["2"]


def test_the_version_in_use_goes_last(tmp_path, store):
    install(store, pack_file(tmp_path, "2"))
    with pytest.raises(UserError, match="in use"):
        remove_pack(store, "en-zh", "2")
    remove_pack(store, "en-zh", "1")
    assert versions(store / "en-zh") == ["2"]
    remove_pack(store, "en-zh", "2")
    assert tree(store) == set()


@pytest.mark.parametrize("name", ["photos", "..", ".", "", "absent", "en-zh/1"])
def test_only_a_pack_can_be_removed(store, name):
    (store / "photos" / "2024").mkdir(parents=True)
    before = tree(store)
    with pytest.raises(UserError, match="No pack named"):
        remove_pack(store, name)
    assert tree(store) == before
