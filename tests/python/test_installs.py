"""pip's three ways, each into a new virtual environment outside the checkout."""

import os
import re
import shutil
import subprocess
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
WHEEL = os.environ.get("SPECTRAL_TEST_WHEEL")
MOCK_DRIVER = ROOT / "build/tests/mock"
MAIN_JOB = """
import cudaspectral as cs, numpy as np
tone = np.sin(2 * np.pi * 1000 * np.arange(4000) / 16000)
peaks = (cs.Frames(frame_size=400) | cs.Fft() | cs.Peaks())(tone, 16000)
print(np.median(peaks["frequency"]).round(), cs.stft(tone).shape)
"""

pytestmark = pytest.mark.skipif(WHEEL is None, reason="installing needs the network")


class Environment:
    def __init__(self, folder):
        self.folder = folder
        venv.create(folder / "venv", with_pip=True)
        self.variables = {name: value for name, value in os.environ.items() if not re.match("PYTHON|CUDA|LD_", name)}
        self.variables |= {
            "PATH": "/usr/bin:/bin",
            "TMPDIR": str(folder),
            "CCACHE_BASEDIR": str(folder),
            "XDG_CACHE_HOME": str(folder / "cache"),
        }
        self.variables |= {"PIP_CACHE_DIR": str(ROOT / "build/pip-cache")}

    def run(self, *arguments, cwd=None, **variables):
        done = subprocess.run(
            list(map(str, arguments)),
            cwd=cwd or self.folder,
            env=self.variables | variables,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    def python(self, *arguments, **options):
        return self.run(self.folder / "venv/bin/python", *arguments, **options)

    def install(self, *requirements, cwd=None):
        self.python("-m", "pip", "install", "--no-compile", *requirements, cwd=cwd)

    def copy_repository(self):
        source = self.folder / "source"
        for name in self.run("git", "ls-files", "-z", cwd=ROOT).split("\0")[:-1]:
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name)
        for command in "init -q", "add .", "-c user.name=test -c user.email=test@localhost commit -qm Copy":
            self.run("git", *command.split(), cwd=source)
        return source

    def check(self):
        assert self.python("-c", MAIN_JOB) == "1000.0 (1025, 8)\n"
        (package,) = self.folder.glob("venv/lib/*/site-packages/cudaspectral")
        assert list(package.glob("libspectral-cuda*")), "the GPU back end was not built"
        needed = self.run("ldd", *package.glob("*.so"))
        assert not re.search(r"not found|libspectral\.so|libgst|lib(cuda|cudart|cufft|nvrtc)\.so", needed), needed
        return needed


@pytest.mark.parametrize("way", ["folder", "git"])
def test_from_the_source(tmp_path, way):
    environment = Environment(tmp_path)
    source = environment.copy_repository()
    environment.install("." if way == "folder" else f"git+{source.as_uri()}", cwd=source)
    shutil.rmtree(source)
    environment.check()


def test_the_wheel(tmp_path):
    environment = Environment(tmp_path)
    environment.install(WHEEL)
    assert not re.search(r"=> /(usr/)?lib\S*lib(hwy|sndfile)", environment.check())
    assert {"cudaspectral/py.typed", "cudaspectral/_steps.pyi"} <= set(zipfile.ZipFile(WHEEL).namelist())
    if not (MOCK_DRIVER / "libcuda.so.1").exists():
        return
    environment.install("nvidia-cuda-nvrtc-cu12")
    job = "import cudaspectral as cs; cs.Frames()([0.0] * 9, backend='cuda'); print(open('/proc/self/maps').read())"
    printed = environment.python(
        "-c", job, LD_LIBRARY_PATH=str(MOCK_DRIVER), MOCK_CAPABILITY="86", MOCK_DRIVER_VERSION="12080"
    )
    assert "loaded machine code" in printed
    assert all(path.startswith(str(tmp_path)) for path in re.findall(r"/\S*/libnvrtc\S*", printed))
