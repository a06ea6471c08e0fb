"""Frames, bins and peaks of GStreamer samples as tensors, with no copy: `torch.from_dlpack(Tensor(sample))`."""

from __future__ import annotations

import ctypes
import functools
import operator
from typing import Any

from ._axis import Axis

_POINTER = ctypes.c_void_p
_CPU, _CUDA = 1, 2
_AxisFunc = ctypes.CFUNCTYPE(
    None, ctypes.c_char_p, ctypes.c_char_p, ctypes.c_int64, ctypes.POINTER(ctypes.c_double), _POINTER
)


class _Error(ctypes.Structure):
    _fields_ = [("domain", ctypes.c_uint32), ("code", ctypes.c_int), ("message", ctypes.c_char_p)]


class _Methods(ctypes.Structure):
    """As in plugins/access/dlpack.cpp."""

    _fields_ = [
        ("copy", ctypes.CFUNCTYPE(ctypes.c_int, _POINTER, ctypes.c_int, _POINTER)),
        ("capsule", ctypes.PYFUNCTYPE(ctypes.py_object, _POINTER, ctypes.c_int, ctypes.c_int)),
    ]


class _Managed(ctypes.Structure):
    _fields_ = [
        ("data", _POINTER),
        ("device", ctypes.c_int32 * 2),
        ("description", _POINTER * 4),
        ("methods", ctypes.POINTER(_Methods)),
        ("release", ctypes.CFUNCTYPE(None, _POINTER)),
    ]


@functools.cache
def _plugin() -> ctypes.CDLL:
    # GStreamer has loaded it by the time that there is a sample.
    plugin = ctypes.CDLL("libgstcudaspectral.so")
    for function in plugin.gst_sample_get_buffer, plugin.gst_sample_get_caps, plugin.gst_spectral_to_dlpack:
        function.restype = _POINTER
    return plugin


def _take_message(error: Any) -> str:
    message: str = error.contents.message.decode()
    _plugin().g_error_free(error)
    return message


def _open(sample: object) -> tuple[_POINTER, _POINTER]:
    """Its buffer and its caps."""
    if not isinstance(sample, int) and type(sample).__name__ != "Sample":
        raise TypeError(f"a Gst.Sample is needed, not {type(sample).__name__}")
    # PyGObject hashes a sample to its address.
    address = _POINTER(sample if isinstance(sample, int) else hash(sample))
    return _POINTER(_plugin().gst_sample_get_buffer(address)), _POINTER(_plugin().gst_sample_get_caps(address))


def axes_of(sample: object) -> tuple[Axis, ...]:
    """The axes of `Tensor(sample)`. The first is the time of each frame, by the buffer's timestamp. It needs NumPy."""
    import numpy as np

    axes = []

    def add(name: bytes, unit: bytes, size: int, coordinates: Any, _data: object) -> None:
        axes.append(Axis(name.decode(), unit.decode(), np.array(coordinates[:size], float)))

    buffer, caps = _open(sample)
    error = ctypes.POINTER(_Error)()
    if not _plugin().gst_spectral_foreach_axis(buffer, caps, _AxisFunc(add), None, ctypes.byref(error)):
        raise ValueError(_take_message(error))
    return tuple(axes)


class Tensor:
    """A sample's buffer for `from_dlpack`, on the device where it lies. It is for reading, and is taken once."""

    def __init__(self, sample: object) -> None:
        """`sample` is a Gst.Sample, or the address of a GstSample."""
        self._managed: _Managed | None = None
        buffer, caps = _open(sample)
        error = ctypes.POINTER(_Error)()
        if not (managed := _plugin().gst_spectral_to_dlpack(buffer, caps, ctypes.byref(error))):
            raise ValueError(_take_message(error))
        self._managed = _Managed.from_address(managed)
        self._device: tuple[int, int] = (self._managed.device[0], self._managed.device[1])

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._device

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """As in the array API standard. The bytes are complete, so `stream` only decides what their release awaits."""
        device = self._device if dl_device is None else tuple(dl_device)
        if device != (_CPU, 0) and (device[0] != _CUDA or device[1] < 0):
            raise BufferError(f"dl_device={dl_device} is neither the CPU nor a CUDA device")
        is_moved = device != self._device
        if is_moved and copy is not None and not copy:
            raise BufferError(f"the data is on device {self._device}, and copy=False keeps it from device {device}")
        if stream is not None and operator.index(stream) != -1:
            if stream < 0 or _CUDA not in (device[0], self._device[0]):
                raise ValueError(f"stream={stream} is no stream of device {device}: use None")
        is_versioned = max_version is not None and max_version[0] >= 1
        # The standard forbids 0, with which older libraries mean the default stream.
        names_a_stream = stream not in (None, -1, 0, 1)

        managed, self._managed = self._managed, None
        if managed is None:
            raise BufferError("this tensor has been taken: make another from the sample")
        methods, address, error = managed.methods.contents, ctypes.addressof(managed), ctypes.POINTER(_Error)()
        gpu = device[1] if device[0] == _CUDA else -1
        if (copy or is_moved) and not methods.copy(address, gpu, ctypes.byref(error)):
            self._managed = managed
            raise BufferError(_take_message(error))
        return methods.capsule(address, is_versioned, names_a_stream)

    def __del__(self) -> None:
        if self._managed is not None:
            self._managed.release(ctypes.addressof(self._managed))
