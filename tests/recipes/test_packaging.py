"""bootstrap and packaging/deb, each in a small world of its own."""

import fcntl
import gzip
import hashlib
import os
import re
import shutil
import subprocess

import pytest
from conftest import ROOT


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"no {', '.join(missing)}")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    if text.startswith("#!"):
        path.chmod(0o755)


@pytest.fixture
def bootstrap(tmp_path):
    """Starts bootstrap with the real apt, which lives in `tmp_path` and knows one package. dpkg is a mock."""
    for folder in ("state/lists/partial", "cache/archives/partial", "etc/apt.conf.d", "etc/preferences.d", "log"):
        (tmp_path / folder).mkdir(parents=True)
    write(tmp_path / "dpkg/status", "")
    write(tmp_path / "archive/example.deb", "deb")
    entry = "Package: example\nVersion: 1\nArchitecture: all\nFilename: example.deb\nSize: 3\n"
    write(tmp_path / "archive/Packages", f"{entry}SHA256: {hashlib.sha256(b'deb').hexdigest()}\n")
    write(tmp_path / "etc/sources.list", f"deb [trusted=yes] file:{tmp_path}/archive ./\n")
    folders = {"State": "state", "State::status": "dpkg/status", "Cache": "cache", "Etc": "etc", "Log": "log"}
    settings = [f'Dir::{name} "{tmp_path / path}";' for name, path in (folders | {"Bin::dpkg": "bin/mock"}).items()]
    write(tmp_path / "apt.conf", "\n".join([*settings, 'APT::Sandbox::User "root";\n']))
    write(tmp_path / "bin/mock", f'#!/bin/sh\necho "$@" >>{tmp_path}/dpkg/calls\n')
    write(tmp_path / "bin/dpkg-query", '#!/bin/sh\ncase "$*" in *example*) exit 1 ;; esac\necho installed\n')
    write(tmp_path / "bin/sudo", '#!/bin/sh\nexec "$@"\n')
    env = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "APT_CONFIG": str(tmp_path / "apt.conf")}

    def start(package, **variables):
        command = [ROOT / "bootstrap", "--no-build", package]
        return subprocess.Popen(command, env=env | variables, stderr=subprocess.PIPE, text=True)

    return start


@needs("apt-get")
@pytest.mark.parametrize("lock", ["state/lists/lock", "dpkg/lock-frontend", "cache/archives/lock"])
def test_bootstrap_waits_for_apts_lock(bootstrap, tmp_path, lock):
    with open(tmp_path / lock, "w") as held:
        fcntl.lockf(held, fcntl.LOCK_EX)
        process = bootstrap("example")
        assert lock in next((line for line in process.stderr if line.startswith("Waiting")), "")
    log = process.communicate(timeout=60)[1]
    assert process.returncode == 0, log
    assert "example.deb" in (tmp_path / "dpkg/calls").read_text()


@needs("apt-get")
def test_bootstrap_stops_at_any_other_fault_of_apt(bootstrap):
    process = bootstrap("no-example")
    assert "Unable to locate package no-example" in process.communicate(timeout=60)[1]
    assert process.returncode != 0


def test_bootstrap_installs_nothing_offline(bootstrap):
    process = bootstrap("no-example", SPECTRAL_OFFLINE="1")
    assert process.communicate(timeout=60)[1] == ""
    assert process.returncode == 0


# The real build would take minutes, and tests/manual packs that.
STAND_IN = """
project('stand-in', 'c', version: '{version}')
import('pkgconfig').generate(shared_library('spectral', 'empty.c', install: true))
shared_library('plugin', 'empty.c', install: true, install_dir: get_option('libdir') / 'gstreamer-1.0')
"""


@needs("dpkg-deb", "dpkg-shlibdeps", "dpkg-parsechangelog")
def test_the_debian_package_has_its_copyright_and_changelog(tmp_path):
    def run(*command):
        env = os.environ | {"SPECTRAL_OFFLINE": "1"}
        return subprocess.run(command, cwd=tmp_path, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout

    version = re.search(r"\bversion: '(.*)'", (ROOT / "meson.build").read_text())[1]
    run("cp", "-r", *(ROOT / name for name in ("bootstrap", "packaging", "docs", "LICENSE", "README.md")), ".")
    write(tmp_path / "meson.build", STAND_IN.format(version=version))
    write(tmp_path / "meson_options.txt", "option('tests', type: 'feature')")
    write(tmp_path / "empty.c", "int nothing;")
    run("dpkg-deb", "--extract", run("packaging/deb").strip(), "package")
    docs = tmp_path / "package/usr/share/doc/gstreamer1.0-cudaspectral"
    assert (docs / "copyright").read_text() == (ROOT / "LICENSE").read_text()
    (tmp_path / "changelog").write_bytes(gzip.decompress((docs / "changelog.gz").read_bytes()))
    assert run("dpkg-parsechangelog", "-l", "changelog", "-S", "Version").strip() == version
