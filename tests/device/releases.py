"""Builds releases with the real scripts, and looks inside them."""

import re
import subprocess

from release.project import Release

from tests.support.paths import ROOT


def run_script(name, release, *flags):
    command = [ROOT / "build" / name, "--arch", release.arch, "--dist", release.folder, *flags]
    return subprocess.run(command, capture_output=True, text=True)


def build_binary(folder, arch, *flags):
    release = Release(folder, arch)
    done = run_script("binary", release, *flags)
    assert done.returncode == 0, done.stdout + done.stderr
    return release


def build_deb(release, *flags):
    done = run_script("deb", release, *flags)
    assert done.returncode == 0, done.stdout + done.stderr
    return release.folder / re.search(r"telnet-trans_\S+\.deb", done.stdout)[0]


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
