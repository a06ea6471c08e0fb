"""What `meson install` gives, used as from outside the project."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, ROOT
from media import write_example_files

MAIN_JOB = "audiotestsrc num-buffers=4 ! cudaframer frame-size=400 hop-size=50 fft-size=2048 ! cudafft ! cudapeak"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    if not (BUILD / "build.ninja").exists():
        pytest.skip("the plugin is not in a build folder")
    root = tmp_path_factory.mktemp("root")
    subprocess.run(["meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir", root], check=True)
    staged = next(root.rglob("include")).parent
    for file in root.rglob("*.pc"):
        file.write_text(re.sub("^prefix=.*", f"prefix={staged}", file.read_text()))
    return staged


@pytest.fixture
def libraries(prefix):
    return next(prefix.rglob("libspectral.so")).parent


@pytest.fixture
def outside(shell, libraries):
    shell.env |= {"GST_PLUGIN_PATH": str(libraries / "gstreamer-1.0"), "GST_REGISTRY": str(libraries / "registry")}
    # Meson points its tests at the build's libraries.
    folders = shell.env.get("LD_LIBRARY_PATH", "").split(":")
    shell.env["LD_LIBRARY_PATH"] = ":".join(folder for folder in folders if not Path(folder).is_relative_to(BUILD))
    return shell


def test_the_plugin_runs_on_its_own_files(outside, libraries):
    assert np.median(outside.peaks(MAIN_JOB)["frequency"]) == pytest.approx(440, abs=1)
    assert str(BUILD) not in outside.run("ldd", libraries / "gstreamer-1.0/libgstcudaspectral.so").stdout


def test_the_cpu_needs_no_cuda_library(outside, libraries):
    needed = outside.run("ldd", libraries / "gstreamer-1.0/libgstcudaspectral.so").stdout
    assert "libspectral.so" in needed
    assert not re.search(r"\blib(cuda|cudart|cufft|nvrtc)\.so", needed)


def test_the_command_runs_every_job(outside, prefix):
    outside.env["PATH"] = f"{prefix}/bin:{outside.env['PATH']}"
    del outside.env["GST_PLUGIN_PATH"]
    assert str(BUILD) not in outside.run("ldd", prefix / "bin/cudaspectral").stdout
    write_example_files(outside)
    jobs = re.findall(r"^  ([a-z]+) ", outside.command("--help").split("\n\n")[2], re.M)
    assert len(jobs) >= 13
    for job in jobs:
        example = re.search(r"^  cudaspectral (.*)", outside.command(f"{job} --help"), re.M)[1]
        before = outside.files()
        assert outside.command(example) or outside.files() != before, example


def test_the_man_page_and_the_completion_are_installed(outside, prefix):
    if shutil.which("groff"):
        page = outside.run("groff", "-man", "-ww", "-Tascii", "-P-cbu", prefix / "share/man/man1/cudaspectral.1")
        assert page.stderr == ""
        assert "--max-peaks" in page.stdout
    script = prefix / "share/bash-completion/completions/cudaspectral.bash"
    completing = 'source "$0"; COMP_WORDS=(cudaspectral "$@"); COMP_CWORD=$#; _cudaspectral; echo "${COMPREPLY[@]}"'
    for words, expected in [
        (["spectr"], "spectrogram spectrum"),
        (["peaks", "in.wav", "--max-p"], "--max-peaks"),
        (["features", "--preset", ""], "whisper whisper-v3 kaldi mfcc"),
        (["peaks", "in"], ""),
    ]:
        assert outside.run("bash", "-c", completing, script, *words).stdout.strip() == expected


PROGRAMS = pytest.mark.parametrize(
    "program, packages, printed",
    [
        ("library_alone", ["spectral"], "440.0 Hz at -6.0 dBFS"),
        ("library_stream", ["spectral"], "440.0 Hz at -6.0 dBFS"),
        ("push_and_pull", ["gstreamer-cudaspectral-1.0", "gstreamer-app-1.0"], "0.125 s: 440.0 Hz"),
    ],
)


@PROGRAMS
def test_a_program_builds_with_pkg_config(outside, libraries, program, packages, printed):
    outside.env["PKG_CONFIG_PATH"] = f"{libraries}/pkgconfig:{outside.env.get('PKG_CONFIG_PATH', '')}"
    flags = outside.run("pkg-config", "--cflags", "--libs", *packages).stdout.split()
    outside.run("c++", "-std=c++20", ROOT / f"pipelines/apps/{program}.cpp", *flags, f"-Wl,-rpath,{libraries}")
    assert outside.run("./a.out").stdout.startswith(printed)


@PROGRAMS
def test_a_program_builds_against_the_build_folder(outside, program, packages, printed):
    outside.env["GST_PLUGIN_PATH"] = str(BUILD / "plugins")
    outside.env["GST_REGISTRY"] = os.environ.get("GST_REGISTRY", str(outside.folder / "registry"))
    outside.env["PKG_CONFIG_PATH"] = f"{BUILD}/meson-uninstalled:{outside.env.get('PKG_CONFIG_PATH', '')}"
    flags = shlex.split(outside.run("pkg-config", "--cflags", "--libs", *packages).stdout)
    outside.run("c++", "-std=c++20", ROOT / f"pipelines/apps/{program}.cpp", *flags)
    assert outside.run("./a.out").stdout.startswith(printed)


def test_the_header_is_c(outside, prefix):
    flags = outside.run("pkg-config", "--cflags", "gstreamer-1.0").stdout.split()
    (outside.folder / "use.c").write_text("#include <gst/spectral/spectral.h>\n")
    assert outside.run("cc", "-std=c99", "-fsyntax-only", "use.c", f"-I{prefix}/include", *flags).stderr == ""


# Whatever is listed here stays for good.
def test_only_the_interface_is_exported(outside, libraries):
    def exported(library):
        lines = outside.run("nm", "-DC", "--defined-only", libraries / library).stdout
        return set(re.findall(r" [TD] (?:spectral::)?(\w+)", lines))

    assert exported("libspectral.so") == {
        *("layout_of", "frame_count", "samples_read", "frame_type", "frames_for", "tiles_for", "make_batch"),
        *("add_log_hook", "Plan", "Stream", "Batch", "Gpu", "SignalOverlapAdd", "PictureOverlapAdd"),
        "internal",  # For the plugin. No installed header declares any of it.
    }
    assert exported("gstreamer-1.0/libgstcudaspectral.so") == {
        *(f"gst_plugin_cudaspectral_{name}" for name in ("get_desc", "register")),
        *(
            f"gst_spectral_{name}"
            for name in ("map", "unmap", "frame_time", "foreach_axis", "to_dlpack", "context_new")
        ),
    }
