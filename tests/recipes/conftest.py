"""Runs command lines as users do, on both back ends."""

import csv
import io
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.io import wavfile

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GST_PLUGIN_PATH", "").split(":")[0]).parent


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
        self.env["PATH"] = f"{BUILD}/tools:{Path(sys.executable).parent}:{self.env['PATH']}"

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
        if "this build has no FFmpeg, " in done.stderr and "SPECTRAL_OFFLINE" in os.environ:
            pytest.skip("the command was built without FFmpeg")
        assert not check or done.returncode == 0, done.stderr
        return done

    def launch(self, line, check=True):
        return self.run("gst-launch-1.0", "-q", *shlex.split(line), check=check)

    def recipe(self, name, *arguments):
        return self.run(ROOT / "pipelines" / name, *arguments)

    def command(self, line, *more):
        """Runs cudaspectral, which must succeed without a word on standard error, and gives what it prints."""
        done = self.run("cudaspectral", *shlex.split(line), *more)
        assert self.messages(done.stderr) == []
        return done.stdout

    @staticmethod
    def messages(stderr):
        """The command's own lines. On a machine with no fonts, the library that looks for them adds one."""
        return [line for line in stderr.splitlines() if not line.startswith("Fontconfig")]

    def failure(self, line, *more, status=1):
        """Runs cudaspectral, which must fail with one line and change no file, and gives that line."""
        before = self.files()
        done = self.run("cudaspectral", *shlex.split(line), *more, check=False)
        assert (done.returncode, done.stdout, len(self.messages(done.stderr))) == (status, "", 1), done.stderr
        assert self.files() == before
        return done.stderr

    def start(self, line, **streams):
        return subprocess.Popen(["cudaspectral", *shlex.split(line)], env=self.env, cwd=self.folder, **streams)

    def files(self):
        found = (path for path in self.folder.rglob("*") if path.is_file())
        return {str(path.relative_to(self.folder)): path.read_bytes() for path in found}

    def load(self, name):
        return np.load(self.folder / name)

    def ffmpeg(self, line):
        """Makes or reads a file independently of the product."""
        if not shutil.which("ffmpeg"):
            pytest.skip("no ffmpeg")
        env = {name: value for name, value in self.env.items() if name != "LD_PRELOAD"}
        words = ["ffmpeg", "-v", "error", "-y", "-nostdin", *shlex.split(line)]
        return subprocess.run(words, env=env, cwd=self.folder, check=True, stdout=subprocess.PIPE).stdout

    def streams(self, name):
        return json.loads(self.run("ffprobe", "-v", "error", "-show_streams", "-of", "json", name).stdout)["streams"]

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


@pytest.fixture(params=["cpu"])
def tool(request, tmp_path):
    """A shell for what does not depend on the back end."""
    return Shell(request.param, tmp_path)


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
