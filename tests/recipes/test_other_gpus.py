"""Other GPUs, drivers and toolkits than this machine's, by a mock driver and a mock cuFFT."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT, Shell
from media import save_sound, tone

MOCK = Path(os.environ.get("GST_PLUGIN_PATH", "").split(":")[0]).parent / "tests/mock"
pytestmark = pytest.mark.skipif(not (MOCK / "libcuda.so.1").exists(), reason="the build has no CUDA back end")


def mocked(folder, capability, driver=99000):
    shell = Shell("cuda", folder)
    shell.run("gst-inspect-1.0", "cudafft")
    shell.env |= {
        "MOCK_CAPABILITY": str(capability),
        "MOCK_DRIVER_VERSION": str(driver),
        "LD_LIBRARY_PATH": f"{MOCK}:{shell.env.get('LD_LIBRARY_PATH', '')}",
        "XDG_CACHE_HOME": str(folder),
        # The registry is current now, and no other plugin is to be scanned with this driver.
        "GST_REGISTRY_UPDATE": "no",
    }
    return shell


@pytest.fixture
def run_on(tmp_path):
    line = "audiotestsrc num-buffers=2 ! cudaframer ! cudafft ! cudapeak ! fakesink"
    return lambda *gpu: mocked(tmp_path, *gpu).launch(line, check=False)


@pytest.mark.parametrize("capability, code", [(75, "machine code"), (85, "PTX with .target sm_80"), (990, "PTX")])
def test_a_gpu_gets_code_that_it_can_run(run_on, capability, code):
    done = run_on(capability)
    assert done.returncode == 0, done.stderr
    assert f"loaded {code}" in done.stderr


def test_an_old_gpu_is_refused_with_the_oldest_that_works(run_on):
    assert re.search(r"no usable GPU: .*capability 6\.1, .* needs 7\.[05] or later", run_on(61).stderr)


def test_an_old_driver_is_refused_with_the_oldest_that_works(run_on):
    assert re.search(r"no usable GPU: .*for CUDA 11\.4, .*install a driver for CUDA 1\d\.0", run_on(80, 11040).stderr)


def test_a_stop_does_not_wait_for_the_gpu_that_auto_prepares(tmp_path):
    gate = tmp_path / "gate"
    env = mocked(tmp_path, 75).env | {"GST_SPECTRAL_BACKEND": "auto", "MOCK_GATE": str(gate), "LC_ALL": "C"}
    line = "timeout --foreground 60 gst-launch-1.0 audiotestsrc ! cudaframer hop-size=1 ! cudafft ! cudapeak ! fakesink"
    with subprocess.Popen(
        line.split(), env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        assert any("waiting at the gate" in printed for printed in process.stdout)
        process.send_signal(signal.SIGINT)
        assert any("Freeing pipeline" in printed for printed in process.stdout)
        gate.touch()
        assert process.wait() == 0


def test_static_cufft_is_linked_for_every_architecture(tmp_path):
    def run(*command, **options):
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True, **options).stdout

    nvcc = Path(shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc").resolve()
    toolkit = nvcc.parents[1]
    if subprocess.run([nvcc, "-M", "-x", "cu", "/dev/null"], capture_output=True).returncode != 0:
        pytest.skip("nvcc refuses the host compiler")
    for folder in ("bin", "lib"):
        (tmp_path / folder).mkdir()
    (tmp_path / "include").symlink_to(toolkit / "include")
    (tmp_path / "bin/nvcc").write_text(f'#!/bin/sh\nexec "{nvcc}" "$@"\n')
    (tmp_path / "bin/nvcc").chmod(0o755)
    (tmp_path / "fft.cu").write_text("__global__ void fft() {}\n")
    run(nvcc, "-lib", "-rdc=true", "-arch=all-major", "fft.cu", "-o", "lib/libcufft_static.a")
    run("ar", "rc", "lib/libculibos.a")
    paths = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "LIBRARY_PATH": f"{toolkit}/lib64:{toolkit}/lib"}
    run("meson", "setup", "build", ROOT, "-Dcufft=static", "-Dtests=disabled", env=os.environ | paths)
    run("ninja", "-C", "build", "lib/cuda/toolkit/cufft_device_code.o")
    linked = re.findall(rb"-arch (sm_\d+)", (tmp_path / "build/lib/cuda/toolkit/cufft_device_code.o").read_bytes())
    assert {name.decode() for name in linked} >= {"sm_87", *run(nvcc, "--list-gpu-code").split()}


def test_the_commands_workers_take_the_gpus_in_turn(tmp_path):
    if len(list(Path("/dev").glob("nvidia[0-9]*"))) == 1:
        pytest.skip("the command sees that this machine has one GPU")
    shell = mocked(tmp_path, 86)
    shell.env["MOCK_GPUS"] = "3"
    for number in range(30):
        save_sound(shell, f"in/{number}.wav", tone(440))
    log = shell.run("cudaspectral", *"spectrogram --frame-size 64 in -o out --to npy --jobs 3".split()).stderr
    assert set(re.findall(r"opened GPU (\d)", log)) == {"0", "1", "2"}


def test_info_says_why_a_gpu_cannot_be_used(tmp_path):
    assert re.search(r"GPU 0: +not usable: .*5\.2", mocked(tmp_path, 52).command("info"))
