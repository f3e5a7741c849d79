"""The container recipe, built and run by buildah, with no daemon and no registry."""

import json
import os
import signal

import pytest
from release.roots import bare_root

from tests.device.board import children, connect_in_namespace
from tests.device.releases import output_of
from tests.support.namespaces import Machine
from tests.support.paths import ROOT
from tests.support.server import PATIENCE, wait_for

pytestmark = pytest.mark.device

SECRET = "/run/secrets/telnet-trans-key"


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path)
    yield machine
    machine.close()


def descendants(pid):
    return [later for child in children(pid) for later in (child, *descendants(child))]


def test_the_image_serves_as_an_ordinary_user(native_release, machine, tmp_path):
    storage = ("--root", tmp_path / "images", "--runroot", tmp_path / "run", "--storage-driver=vfs")

    def buildah(*words):
        return machine.run("buildah", *storage, *words).stdout.strip()

    # A root with only libc and zlib stands in for the base image.
    base = buildah("from", "scratch")
    buildah("copy", base, bare_root(native_release.arch).folder, "/")
    buildah("commit", "--rm", base, "bare")
    buildah(
        *("build", "--pull-never", "--isolation=chroot", "--tag=telnet-trans"),
        *("--build-arg=BASE=localhost/bare", f"--build-arg=ARCH={native_release.arch}"),
        *("--file", ROOT / "packaging/Containerfile", native_release.folder),
    )
    image = json.loads(buildah("inspect", "--type=image", "telnet-trans"))["OCIv1"]["config"]
    container = buildah("from", "--pull-never", "telnet-trans")

    (key := tmp_path / "key").write_text("a secret\n")
    os.chown(key, 65532, 65532)
    # Unlike a container engine, `buildah run` does not apply the entry point by itself.
    run = ("run", "--isolation=chroot", f"--volume={key}:{SECRET}:ro", container, "--")
    server = machine.start("buildah", *storage, *run, *image["Entrypoint"], *image["Cmd"])
    try:
        wait_for(lambda: "listening" in server.log.read_text() or server.poll(), "the server")
        assert server.poll() is None, server.log.read_text()
        with connect_in_namespace(machine.pid, "127.0.0.1", 2323) as client:
            assert client.ask("LANGS")[0].startswith("ERR_AUTH")
            assert client.ask("AUTH a secret") == ["OK"]
            assert client.translate("The wind is strong.") == "Der Wind ist stark."
        *_, bootloader, _server, _worker = descendants(server.pid)
        assert output_of("stat", "--format=%u", f"/proc/{bootloader}") == "65532\n"
        os.kill(bootloader, signal.SIGTERM)
        assert server.wait(PATIENCE) == 0
    finally:
        for pid in descendants(server.pid):
            os.kill(pid, signal.SIGKILL)
