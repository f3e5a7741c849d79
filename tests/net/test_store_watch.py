import os
import shutil

import pytest

from edge.loop import Loop
from edge.net import store_watch
from edge.packs.install import remove_pack, use_version
from tests.packs.dummies import install, pack_file, put


class Watched:
    def __init__(self, store):
        self.loop, self.changes = Loop(), []
        self.watch = store_watch.StoreWatch(self.loop, store, lambda: self.changes.append(None))

    def heard(self):
        """The changes since the last call. The kernel queues events before a change returns."""
        self.changes.clear()
        for _ in range(8):
            turned = []
            self.loop.after(0, lambda turned=turned: turned.append(True))
            self.loop.run_until(lambda turned=turned: turned)
        return len(self.changes)


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(store_watch, "REST_SECONDS", 0)
    return tmp_path / "data" / "telnet-trans" / "models"


def test_hears_each_command_from_before_the_folder_exists(store, tmp_path):
    watched = Watched(store)
    first, second = pack_file(tmp_path, "1"), pack_file(tmp_path, "2")
    assert not watched.heard()
    store.parent.mkdir(parents=True)
    assert not watched.heard()
    for change in (
        lambda: install(store, first),
        lambda: install(store, second),
        lambda: use_version(store, "en-zh", "1"),
        lambda: remove_pack(store, "en-zh"),
        lambda: shutil.rmtree(tmp_path / "data"),
        lambda: install(store, first),
        lambda: store.rename(tmp_path / "elsewhere"),
        lambda: install(store, second),
    ):
        change()
        assert watched.heard()
        assert not watched.heard()


def test_does_not_take_a_pack_that_is_being_copied_in(store):
    store.mkdir(parents=True)
    watched = Watched(store)
    put(store)
    assert not watched.heard()


def test_a_storm_is_answered_once_and_its_end_is_not_lost(store, monkeypatch):
    put(store)
    watched = Watched(store)
    monkeypatch.setattr(store_watch, "REST_SECONDS", 3600)
    heard = 0
    for _ in range(20):
        use_version(store, "en-zh", "1")
        heard += watched.heard()
    assert heard == 1
    watched.loop.after(0, watched.watch._listen)
    assert watched.heard() == 1


def test_follows_the_setting_to_another_folder(store, tmp_path):
    put(store), put(tmp_path / "other")
    watched = Watched(store)
    watched.watch.follow(tmp_path / "other")
    watched.heard()
    use_version(store, "en-zh", "1")
    assert not watched.heard()
    use_version(tmp_path / "other", "en-zh", "1")
    assert watched.heard()


def test_without_inotify_it_warns_and_the_server_can_run(store, monkeypatch, caplog):
    loop = Loop()
    monkeypatch.setattr(os, "O_NONBLOCK", 1)  # a flag that inotify refuses
    store_watch.StoreWatch(loop, store, print).follow(store)
    assert "take a SIGHUP" in caplog.text
