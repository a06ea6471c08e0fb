import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import signal

ROOT = Path(__file__).resolve().parents[2]
APPS = Path(os.environ.get("GST_PLUGIN_PATH", "").split(":")[0]).parent / "pipelines/apps"

# With ctypes, as PyTorch's machines often lack PyGObject.
TO_TORCH = """
import ctypes, numpy, torch
from cudaspectral import Tensor
gst, app = (ctypes.CDLL(f"libgst{name}-1.0.so.0") for name in ("reamer", "app"))
def call(function, *arguments):
    function.restype = ctypes.c_void_p
    return ctypes.c_void_p(function(*arguments))
gst.gst_init(None, None)
line = b"filesrc location=in.wav ! wavparse ! cudaframer center=false frame-size=400 ! cudafft ! appsink name=sink"
pipeline = call(gst.gst_parse_launch, line, None)
gst.gst_element_set_state(pipeline, 4)
sample = call(app.gst_app_sink_pull_sample, call(gst.gst_bin_get_by_name, pipeline, b"sink"))
spectra = torch.from_dlpack(Tensor(sample.value))
mapping = (ctypes.c_void_p * 16)()
parts = call(gst.gst_sample_get_buffer, sample), call(gst.gst_sample_get_caps, sample)
assert ctypes.CDLL("libgstcudaspectral.so").gst_spectral_map(*parts, 1, mapping, None)
assert spectra.data_ptr() == mapping[0]
gst.gst_element_set_state(pipeline, 1)
numpy.save("out.npy", spectra.cpu().numpy())
print(spectra.device.type)
"""


def python(shell, *arguments):
    shell.env["PYTHONPATH"] = str(ROOT / "python")
    return shell.run(sys.executable, *arguments).stdout


def test_the_library_works_alone(shell):
    assert shell.run(APPS / "library_alone").stdout == "440.0 Hz at -6.0 dBFS\n"


def test_the_library_streams(shell):
    assert shell.run(APPS / "library_stream").stdout == "440.0 Hz at -6.0 dBFS\n"


def test_an_application_pushes_and_pulls(shell):
    assert shell.run(APPS / "push_and_pull").stdout == "0.125 s: 440.0 Hz\n0.375 s: 440.0 Hz\n"


def test_an_applications_kernel_masks_the_spectra(shell):
    if shell.backend != "cuda":
        pytest.skip("it is a CUDA program")
    sound = np.frombuffer(
        subprocess.run([APPS / "own_kernel"], capture_output=True, check=True, timeout=60).stdout, "f4"
    )
    frequencies, density = signal.welch(sound)
    assert len(sound) == 40960
    assert density[(frequencies > 0.02) & (frequencies < 0.2)].max() < 1e-4 * density[frequencies > 0.3].mean()


def test_plain_pygobject_reads_messages_as_numbers(shell):
    pytest.importorskip("gi")
    assert python(shell, ROOT / "pipelines/apps/messages.py").splitlines()[:2] == ["1000 Hz at -2 dBFS"] * 2


def test_python_receives_tensors(shell):
    pytest.importorskip("gi")
    assert python(shell, ROOT / "pipelines/apps/tensors.py", "numpy") == "(1, 1, 513), strongest in bin 128\n" * 4


def test_pytorch_gets_the_spectra_where_they_lie(shell, rng, error):
    pytest.importorskip("torch")
    shell.wav(samples := rng.standard_normal(400).astype(np.float32), 8000)
    assert python(shell, "-c", TO_TORCH).strip() == shell.backend
    assert error(np.load(shell.folder / "out.npy")[0, 0], np.fft.rfft(samples * signal.get_window("hann", 400))) < 2e-6


def test_files_are_spread_over_gpus(shell):
    for number in (1, 2):
        shell.wav(np.float32(np.sin(np.pi * number / 4 * np.arange(9000))), 8000, f"{number}.wav")
    shell.recipe("many-gpus", 1, "1.wav", "2.wav")
    for number in (1, 2):
        assert shell.table((shell.folder / f"{number}.wav.csv").read_text())["frequency"][5] == pytest.approx(
            1000 * number
        )


def test_spectra_reach_another_process(shell, rng):
    source = shell.wav(rng.standard_normal(20000).astype(np.float32), 8000)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    received = shell.table(shell.recipe("two-processes", "in.wav", port).stdout)
    for name, column in shell.peaks(f"{source} ! cudaframer ! cudafft ! cudapeak").items():
        assert received[name] == pytest.approx(column, abs=1e-3)


def test_ranges_join_to_a_single_pass(shell, rng):
    if shell.run("sh", "-c", "command -v parallel", check=False).returncode != 0:
        pytest.skip("no GNU parallel")
    rng.integers(-9000, 9000, 60_001).astype(np.int16).tofile(shell.folder / "my take.raw")
    shell.run("sh", "-c", '"$0" "my take.raw" 8000 25 >joined.raw', ROOT / "pipelines/in-ranges")
    source = "filesrc 'location=\"my take.raw\"' ! rawaudioparse num-channels=1 sample-rate=8000"
    assert (shell.folder / "joined.raw").read_bytes() == shell.array(
        f"{source} ! cudaframer center=false ! cudafft output=db"
    ).tobytes()
