"""The arm64 package in a scratch root. test_unit.py runs a package under systemd."""

import shutil

import pytest
from release.roots import Root, make_root

from edge import __version__
from tests.device.releases import build_deb, output_of

pytestmark = pytest.mark.device


@pytest.fixture(scope="module")
def deb(arm_release):
    return build_deb(arm_release)


@pytest.fixture
def root(tmp_path):
    fresh = make_root("aarch64", "essential", ["passwd"])
    output_of("cp", "--archive", fresh.folder, tmp_path / "root")
    yield Root("aarch64", tmp_path / "root")
    shutil.rmtree(tmp_path / "root")


def install(root, deb):
    script = "umask 077 && dpkg --install /tmp/new.deb"
    return output_of(*root.command("sh", "-c", script, binds={deb: "/tmp/new.deb"}))


def test_describes_itself(deb, arm_release):
    assert deb.name == f"telnet-trans_{__version__}-1_arm64.deb"
    assert output_of("dpkg-deb", "--field", deb, "Architecture") == "arm64\n"
    assert "libc6 (>= 2.36), zlib1g" in output_of("dpkg-deb", "--field", deb, "Depends")
    entries = [line.split() for line in output_of("dpkg-deb", "--contents", deb).splitlines()]
    assert {entry[1] for entry in entries} == {"root/root"}
    assert {entry[0] for entry in entries} == {"drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--"}
    assert deb.name in (arm_release.folder / "SHA256SUMS").read_text()


def test_installs_upgrades_and_goes(root, deb, arm_release):
    def run(*command):
        return output_of(*root.command(*command))

    key, config = (root.folder / "etc/telnet-trans" / name for name in ("key", "config.toml"))
    pack = root.folder / "var/lib/telnet-trans/models/mine/1/manifest.json"
    enabled = root.folder / "etc/systemd/system/multi-user.target.wants/telnet-trans.service"

    printed = install(root, deb)
    assert run("id", "--name", "--groups", "telnet-trans").split() == ["telnet-trans", "dialout"]
    made = ("/etc/telnet-trans/key", "/var/lib/telnet-trans", "/var/lib/telnet-trans/models")
    modes = run("stat", "--format=%U %a", *made).splitlines()
    assert modes == ["telnet-trans 600", "root 755", "root 755"]
    assert len(key.read_text().strip()) >= 32
    assert key.read_text().strip() not in printed
    assert enabled.is_symlink()
    assert run("dpkg", "--verify", "telnet-trans") == ""

    config.write_text(config.read_text() + "unload_after = 60\n")
    pack.parent.mkdir(parents=True)
    pack.write_text("mine")
    enabled.unlink()
    kept = {path: path.read_text() for path in (key, config, pack)}
    install(root, build_deb(arm_release, "--revision", "2"))
    assert run("dpkg-query", "--show", "telnet-trans").split()[1] == f"{__version__}-2"
    assert {path: path.read_text() for path in kept} == kept
    assert not enabled.is_symlink(), "a disabled service stays so"

    run("dpkg", "--remove", "telnet-trans")
    assert not (root.folder / "usr/bin/telnet-trans").exists()
    assert {path: path.read_text() for path in kept} == kept

    run("dpkg", "--purge", "telnet-trans")
    assert list(root.folder.rglob("*telnet-trans*")) == []
