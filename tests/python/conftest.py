"""Each place that an array can lie in. One whose library or GPU is missing is skipped."""

import contextlib
import functools
import os

import numpy as np
import pytest

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

FIRST_SEED = int(os.environ.get("SPECTRAL_TEST_SEED", 0))
NEEDS_GPU = "SPECTRAL_TEST_NEEDS_GPU" in os.environ
PLACES = ["numpy", "torch", "jax", "torch-cuda", "cupy", "jax-cuda", "through-cuda"]


@functools.cache
def gpu_fault():
    import cudaspectral as cs

    try:
        cs.Frames(frame_size=4)(np.zeros(4), backend="cuda")
    except RuntimeError as error:
        return str(error)


def need_gpu():
    if fault := gpu_fault():
        (pytest.fail if NEEDS_GPU else pytest.skip)(f"no GPU: {fault}")


class Place:
    def __init__(self, name):
        self.name = name
        self.options = {"backend": "cuda"} if name == "through-cuda" else {}
        if name.endswith(("cuda", "cupy")):
            need_gpu()
        self.module = np if name in ("numpy", "through-cuda") else pytest.importorskip(name.partition("-")[0])

    def side_stream(self):
        if self.name == "torch-cuda":
            return self.module.cuda.stream(self.module.cuda.Stream())
        return self.module.cuda.Stream(non_blocking=True) if self.name == "cupy" else contextlib.nullcontext()

    def put(self, values):
        if self.name.startswith("torch"):
            return self.module.tensor(np.ascontiguousarray(values), device="cuda" if "cuda" in self.name else "cpu")
        if self.name.startswith("jax"):
            return self.module.device_put(values, self.module.devices("cuda" if "cuda" in self.name else "cpu")[0])
        return self.module.asarray(values)

    def get(self, array):
        """Its values, after a check that it lies here."""
        model = self.put(np.zeros(1, np.float32))
        assert type(array) is type(model)
        assert getattr(array, "device", None) == getattr(model, "device", None)
        return array.get() if self.name == "cupy" else np.asarray(array.cpu() if "torch" in self.name else array)

    def run(self, chain, values, *arguments, **options):
        return self.get(chain(self.put(values), *arguments, **options, **self.options))


def pytest_configure(config):
    config.addinivalue_line("markers", "seeds(count): a random case, with so many seeds in NumPy and fewer elsewhere")
    config.addinivalue_line("markers", "places(*names): only these")


def pytest_generate_tests(metafunc):
    named, seeds = (metafunc.definition.get_closest_marker(name) for name in ("places", "seeds"))
    places = (named.args if named else PLACES) if "place" in metafunc.fixturenames else [None]
    count = seeds.args[0] if seeds else 1
    # Elsewhere each seed compiles kernels, of this project's or of the library's.
    shares = {None: 1, "numpy": 1, "torch": 2, "torch-cuda": 3}
    cases = [(name, FIRST_SEED + seed) for name in places for seed in range(-(-count // shares.get(name, 12)))]
    if places != [None]:
        metafunc.parametrize("place, seed", cases, indirect=["place"])
    elif "seed" in metafunc.fixturenames:
        metafunc.parametrize("seed", [seed for _, seed in cases])


@pytest.fixture
def place(request, seed):
    place = Place(request.param)
    with place.side_stream():
        yield place


class Dice(np.random.Generator):
    def one_of(self, *choices):
        return choices[self.integers(len(choices))]

    def between(self, low, high):
        return int(self.integers(low, high + 1))

    def some_of(self, **options):
        """About half of them, so that defaults are met too."""
        return {name: value for name, value in options.items() if self.random() < 0.5}

    def noise(self, *shape, dtype="float32"):
        if np.dtype(dtype).kind in "iu":
            return self.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
        parts = self.standard_normal((2, *shape))
        return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)

    def window(self, size):
        named = [
            "hann",
            "hamming",
            "boxcar",
            "bartlett",
            "nuttall",
            ("kaiser", 5.0),
            ("gaussian", size / 4),
            ("tukey", 0.4),
        ]
        return self.one_of(*named, self.uniform(0.2, 1, size))


@pytest.fixture
def dice(seed):
    return Dice(np.random.PCG64(seed))


def assert_close(actual, expected, tolerance=2e-6):
    """In relative L2 error. The default is the manual's bound for one FFT."""
    assert actual.shape == expected.shape
    assert actual.dtype == (np.complex64 if np.iscomplexobj(expected) else np.float32)
    assert np.linalg.norm((actual - expected).ravel()) <= tolerance * np.linalg.norm(expected.ravel())
