"""What differs between the libraries of arrays. A device is the number of a GPU, or HOST."""

from __future__ import annotations

import contextlib
import functools
import importlib
import math
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

native: Any = importlib.import_module("._native", __package__)

HOST = -1
Shape = tuple[int, ...]

_DL_CUDA = 2
_DL_ON_HOST = (1, 3)
_DL_CODES = {"i": 0, "u": 1, "f": 2, "c": 5}
_DEFAULT_STREAM = 1


@functools.cache
def load_cuda_libraries() -> None:
    """From NVIDIA's wheels, conda or the toolkit. The back end says so if it lacks one. Few sizes need cuFFT."""
    from cuda import pathfinder

    for name in "nvrtc", "cufft":
        with contextlib.suppress(pathfinder.DynamicLibNotFoundError):
            pathfinder.load_nvidia_dynamic_lib(name)


@functools.cache
def _dtype_name(dtype: object) -> str:
    return str(dtype).rpartition(".")[2]


class Library:
    """NumPy, and what the others have in common with it. `xp` has the functions that they all have."""

    def __init__(self, xp: Any) -> None:
        self.xp = xp

    def accept(self, array: Any) -> Any:
        """An array of this library, whose memory holds its values as they are."""
        array = np.asarray(array)
        if array.dtype.isnative and array.flags.aligned:
            return array
        return array.astype(array.dtype.newbyteorder("="))

    def dtype(self, array: Any) -> str:
        return _dtype_name(array.dtype)

    def device(self, array: Any) -> int:
        return HOST

    def stream(self, device: int) -> int:
        """The caller's CUDA stream."""
        return 0

    def is_dense(self, array: Any) -> bool:
        return bool(array.flags.c_contiguous)

    def dense(self, array: Any) -> Any:
        return self.xp.ascontiguousarray(array)

    def export(self, array: Any) -> Any:
        """What the extension reads or writes it through."""
        return array

    def empty(self, shape: Shape, dtype: str, device: int) -> Any:
        """Room for a result, which finish() then makes an array of."""
        return np.empty(shape, dtype)

    def finish(self, room: Any, source: Any) -> Any:
        """Work that reads `source` and writes `room` has been queued."""
        return room

    def to_numpy(self, array: Any) -> Any:
        return np.asarray(array)

    def from_numpy(self, values: Any, like: Any) -> Any:
        return self.xp.asarray(values)

    def astype(self, array: Any, dtype: str) -> Any:
        return array.astype(dtype, copy=False)

    def zeros(self, shape: Shape, like: Any) -> Any:
        return self.xp.zeros_like(like, shape=shape)

    def arange(self, count: int, like: Any) -> Any:
        return self.xp.arange(count, dtype="float32")

    def sort(self, array: Any, axis: int) -> Any:
        return self.xp.sort(array, axis)

    def mean(self, array: Any, axis: int) -> Any:
        # NumPy sums an outer axis term by term, which single precision does not bear.
        return self.astype(array.mean(axis, dtype="float64" if self.xp is np else None), self.dtype(array))

    def pad(self, array: Any, before: int, after: int) -> Any:
        """With zeros, along the last axis."""
        ends = [self.zeros((*array.shape[:-1], count), array) for count in (before, after)]
        return self.xp.concatenate([ends[0], array, ends[1]], -1) if before or after else array


class _CuPy(Library):
    def accept(self, array: Any) -> Any:
        return array

    def device(self, array: Any) -> int:
        return int(array.device.id)

    def stream(self, device: int) -> int:
        return int(self.xp.cuda.get_current_stream(device).ptr)

    def export(self, array: Any) -> Any:
        return array.__dlpack__(stream=-1)

    def empty(self, shape: Shape, dtype: str, device: int) -> Any:
        with self.xp.cuda.Device(device):
            return self.xp.empty(shape, dtype)

    def to_numpy(self, array: Any) -> Any:
        return array.get()


class _Torch(Library):
    def accept(self, array: Any) -> Any:
        if not (array.is_cuda or array.is_cpu):
            raise TypeError(f"the tensor is on {array.device}, which is neither the CPU nor a CUDA device")
        if array.requires_grad:
            array = array.detach()
        return array.resolve_conj().resolve_neg() if array.is_conj() or array.is_neg() else array

    def device(self, array: Any) -> int:
        return int(array.get_device())

    def stream(self, device: int) -> int:
        # As Triton asks. cuda.current_stream() takes longer than a launch.
        return 0 if device == HOST else int(self.xp._C._cuda_getCurrentRawStream(device))

    def is_dense(self, array: Any) -> bool:
        return bool(array.is_contiguous())

    def dense(self, array: Any) -> Any:
        return array.contiguous()

    def export(self, array: Any) -> Any:
        return self.xp.utils.dlpack.to_dlpack(array)

    def empty(self, shape: Shape, dtype: str, device: int) -> Any:
        return self.xp.empty(*shape, dtype=getattr(self.xp, dtype), device="cpu" if device == HOST else device)

    def to_numpy(self, array: Any) -> Any:
        return array.numpy(force=True)

    def from_numpy(self, values: Any, like: Any) -> Any:
        return self.xp.tensor(np.array(values), device=like.device)

    def astype(self, array: Any, dtype: str) -> Any:
        return array.to(getattr(self.xp, dtype))

    def zeros(self, shape: Shape, like: Any) -> Any:
        return like.new_zeros(shape)

    def arange(self, count: int, like: Any) -> Any:
        return self.xp.arange(count, dtype=self.xp.float32, device=like.device)

    def sort(self, array: Any, axis: int) -> Any:
        return array.sort(axis).values

    def mean(self, array: Any, axis: int) -> Any:
        return array.mean(axis)


class _GpuRoom:
    """Memory of the extension's, for `from_dlpack`."""

    def __init__(self, shape: Shape, dtype: str, device: int) -> None:
        self._shape, self._dtype, self._device = shape, np.dtype(dtype), device
        self._memory = native.GpuMemory(device, math.prod(shape) * self._dtype.itemsize)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DL_CUDA, self._device

    def __dlpack__(self, *, stream: int | None = None, **_versions: object) -> Any:
        consumer = None if stream in (None, -1, _DEFAULT_STREAM) else stream
        return self._memory.export(self._shape, _DL_CODES[self._dtype.kind], 8 * self._dtype.itemsize, consumer)


class _Jax(Library):
    """Its arrays cannot be written, and it shows no stream. DLPack orders it with CUDA's default stream instead."""

    _ALIGNMENT = 64  # With less, JAX copies.

    def __init__(self, xp: Any) -> None:
        super().__init__(xp)
        self._keeper = ThreadPoolExecutor(1, "cudaspectral")

    def accept(self, array: Any) -> Any:
        if isinstance(array, sys.modules["jax"].core.Tracer):
            raise TypeError("a traced array has no values yet: call this outside jit, vmap and grad")
        return array

    def device(self, array: Any) -> int:
        kind, number = array.__dlpack_device__()
        return HOST if kind in _DL_ON_HOST else int(number)

    def stream(self, device: int) -> int:
        return _DEFAULT_STREAM

    def is_dense(self, array: Any) -> bool:
        return True

    def dense(self, array: Any) -> Any:
        return array

    def export(self, array: Any) -> Any:
        if isinstance(array, np.ndarray):
            return array
        return array.__dlpack__(stream=None if self.device(array) == HOST else _DEFAULT_STREAM)

    def empty(self, shape: Shape, dtype: str, device: int) -> Any:
        if device != HOST:
            return _GpuRoom(shape, dtype, device)
        size = math.prod(shape) * np.dtype(dtype).itemsize
        memory = np.empty(size + self._ALIGNMENT, np.uint8)
        return memory[-memory.ctypes.data % self._ALIGNMENT :][:size].view(dtype).reshape(shape)

    def finish(self, room: Any, source: Any) -> Any:
        if (device := self.device(room)) != HOST:
            # JAX would reuse the source's memory without waiting for another stream than its own.
            self._keeper.submit(lambda _kept: native.await_default_stream(device), source)
        return self.xp.from_dlpack(room)

    def from_numpy(self, values: Any, like: Any) -> Any:
        return sys.modules["jax"].device_put(values, like.device)


NUMPY = Library(np)


@functools.cache
def _library_for(kind: type) -> Library:
    packages = {base.__module__.partition(".")[0] for base in kind.__mro__}
    if "torch" in packages:
        return _Torch(sys.modules["torch"])
    if "cupy" in packages:
        return _CuPy(sys.modules["cupy"])
    if packages & {"jax", "jaxlib"}:
        return _Jax(importlib.import_module("jax.numpy"))
    return NUMPY


def take(array: Any) -> tuple[Library, Any]:
    """The library of a caller's array, and the array as that accepts it. Anything unknown goes through NumPy."""
    library = _library_for(type(array))  # type: ignore[arg-type]
    return library, library.accept(array)


def to_numpy(array: Any) -> Any:
    library, array = take(array)
    return library.to_numpy(array)


def as_floats(library: Library, array: Any, is_complex: bool = False) -> Any:
    """In single precision, with integers as the numbers that they are."""
    dtype = library.dtype(array)
    if not dtype.startswith(("bool", "int", "uint", "float", "bfloat", "complex")):
        raise TypeError(f"the array holds {dtype}, and not numbers")
    return library.astype(array, "complex64" if is_complex or dtype.startswith("complex") else "float32")
