"""For test_queueing.py, on the mock driver: runs jobs on a stand-in for CuPy, and names each before its warm run."""

import contextlib
import ctypes
import os
import sys
from types import ModuleType, SimpleNamespace

import cudaspectral as cs
import numpy as np

STREAM = 77


class Array(np.ndarray):
    """Host memory that says it is on GPU 0."""

    __module__ = "cupy"
    device = SimpleNamespace(id=0)

    def __dlpack__(self, stream):
        capsule = np.asarray(self).__dlpack__()
        ctypes.pythonapi.PyCapsule_GetPointer.restype = ctypes.c_void_p
        tensor = ctypes.pythonapi.PyCapsule_GetPointer(ctypes.py_object(capsule), b"dltensor")
        ctypes.c_int.from_address(tensor + 8).value = 2
        return capsule


cupy = sys.modules["cupy"] = ModuleType("cupy")
vars(cupy).update(
    moveaxis=np.moveaxis,
    swapaxes=np.swapaxes,
    empty=lambda shape, dtype: np.zeros(shape, dtype).view(Array),
    ascontiguousarray=lambda array: np.ascontiguousarray(array).view(Array),
    cuda=SimpleNamespace(Device=contextlib.nullcontext, get_current_stream=lambda _: SimpleNamespace(ptr=STREAM)),
)

clips, video = cupy.empty((2, 3, 9000), "int16"), cupy.empty((3, 32, 48), "uint8")
spectra, tiles = cs.Frames(frame_size=64) | cs.Fft(), cs.Tiles(tile_width=8) | cs.Fft()
average, loop = spectra | cs.Average(frames=200), spectra | cs.Ifft() | cs.OverlapAdd()
motion, denoise = tiles | cs.Correlate() | cs.Peaks(), tiles | cs.Ifft() | cs.OverlapAdd()
live, peaks = loop.stream(), spectra | cs.Average(frames=7) | cs.Peaks()
reverb = cs.Convolve(taps=np.ones(900), block_size=16)
tracking = spectra | cs.Filter(mode="wiener", sigma=-1) | cs.Average(mode="median", frames=20)
whole = cs.Denoise(), cs.Register(), cs.Piv(passes=(32, 16)), tiles | cs.Filter(mode="wiener", sigma=-1, depth=3)
jobs = {
    "clips": lambda: spectra(clips),
    "clips with gaps between them": lambda: spectra(clips[:, 1, 100:]),
    "pictures": lambda: tiles(video),
    "inverse": lambda: spectra.inverse(cupy.empty((2, 3, 50, 33), "complex64")),
    "average": lambda: average(clips),
    "peaks of an average": lambda: peaks(clips).level,
    "loop": lambda: loop(clips),
    "reverb": lambda: reverb(clips),
    "tracking": lambda: tracking(clips, 8000),
    "motion": lambda: motion(video).dx,
    "denoise": lambda: denoise(video),
    "whole pictures": lambda: [chain(video) for chain in whole],
    "live": lambda: [*map(live.push, np.array_split(clips, 4, -1)), live.finish()],
}
for name, job in jobs.items():
    job()
    os.write(2, f"<{name}>\n".encode())
    job()
    os.write(2, b"</>\n")
