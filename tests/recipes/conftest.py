"""Runs command lines as users do, on both back ends."""

import csv
import io
import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.io import wavfile

ROOT = Path(__file__).resolve().parents[2]


def pytest_addoption(parser):
    parser.addoption("--shard", default="0/1", metavar="INDEX/COUNT", help="run every COUNT-th test, from INDEX on")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    index, count = map(int, config.getoption("shard").split("/"))
    items[:] = items[index::count]


class Shell:
    def __init__(self, backend, folder):
        self.backend = backend
        self.folder = folder
        self.env = {**os.environ, "GST_SPECTRAL_BACKEND": backend}
        self.env["PATH"] = f"{Path(sys.executable).parent}:{self.env['PATH']}"

    def attempt(self, words):
        """None if gst-launch-1.0 stays after an error. On a busy machine it misses one that comes while it starts."""
        pipe = subprocess.PIPE
        with subprocess.Popen(words, env=self.env, cwd=self.folder, stdout=pipe, stderr=pipe, text=True) as process:
            for _ in range(12):
                try:
                    output = process.communicate(timeout=10)
                    return subprocess.CompletedProcess(words, process.returncode, *output)
                except subprocess.TimeoutExpired as late:
                    if "gst-launch-1.0" in words and b"ERROR: from element" in (late.stderr or b""):
                        process.kill()
                        return None
            process.kill()
            raise subprocess.TimeoutExpired(words, 120)

    def run(self, *command, check=True):
        words = [str(word) for word in command]
        done = self.attempt(words) or self.attempt(words) or self.attempt(words)
        assert done, "it does not exit after its error"
        assert not check or done.returncode == 0, done.stderr
        return done

    def launch(self, line, check=True):
        return self.run("gst-launch-1.0", "-q", *shlex.split(line), check=check)

    def recipe(self, name, *arguments):
        return self.run(ROOT / "pipelines" / name, *arguments)

    def array(self, line):
        self.launch(f"{line} ! npyenc ! filesink location=out.npy")
        return np.load(self.folder / "out.npy")

    def peaks(self, line):
        return self.table(self.launch(f"{line} ! peakenc ! fdsink").stdout)

    def wav(self, samples, rate, name="in.wav"):
        """The start of a pipeline that plays `samples`."""
        wavfile.write(self.folder / name, rate, samples)
        return f"filesrc location={name} ! wavparse"

    def gray(self, pictures):
        """The start of a pipeline that plays 8-bit `pictures`, whose width is a multiple of 4."""
        pictures.astype(np.uint8).tofile(self.folder / "in.gray")
        height, width = pictures.shape[-2:]
        return f"filesrc location=in.gray ! rawvideoparse format=gray8 width={width} height={height}"

    def picture(self, name):
        """The lightness of a picture file, from 0 to 1."""
        return self.array(f"filesrc location={name} ! decodebin ! videoconvert ! cudatile2d tile-width=0")[-1, 0, 0, 0]

    def needs(self, *elements):
        for element in elements:
            if self.run("gst-inspect-1.0", "--exists", element, check=False).returncode != 0:
                pytest.skip(f"GStreamer has no {element}")

    @staticmethod
    def table(text):
        names, *rows = csv.reader(io.StringIO(text))
        return dict(zip(names, np.array(rows, float).reshape(-1, len(names)).T, strict=True))


@pytest.fixture(scope="session", params=["cpu", "cuda"])
def backend(request):
    probe = Shell(request.param, ROOT).launch("audiotestsrc num-buffers=1 ! cudaframer ! fakesink", check=False)
    if "no usable GPU" in probe.stderr and "SPECTRAL_TEST_NEEDS_GPU" not in os.environ:
        pytest.skip("no usable GPU")
    return request.param


@pytest.fixture
def shell(backend, tmp_path):
    return Shell(backend, tmp_path)


@pytest.fixture
def data():
    if "SPECTRAL_TEST_DATA" not in os.environ:
        pytest.skip("SPECTRAL_TEST_DATA names no folder of real files")
    return Path(os.environ["SPECTRAL_TEST_DATA"]).resolve()


@pytest.fixture
def rng():
    return np.random.default_rng(int(os.environ.get("SPECTRAL_TEST_SEED", "0")))


@pytest.fixture
def error():
    """The relative L2 error, of arrays that must have the same shape."""

    def relative(actual, expected):
        assert actual.shape == expected.shape
        return np.linalg.norm(actual - expected) / np.linalg.norm(expected)

    return relative
