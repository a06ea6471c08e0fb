"""Frames, bins and peaks of GStreamer samples as tensors, with no copy: `torch.from_dlpack(Tensor(sample))`."""

import ctypes
import functools
from typing import Any

__all__ = ["Tensor"]

_POINTER = ctypes.c_void_p
_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, _POINTER, ctypes.c_char_p, _POINTER)(
    ("PyCapsule_New", ctypes.pythonapi)
)


class _Error(ctypes.Structure):
    _fields_ = [("domain", ctypes.c_uint32), ("code", ctypes.c_int), ("message", ctypes.c_char_p)]


class _Managed(ctypes.Structure):
    _fields_ = [
        ("data", _POINTER),
        ("device", ctypes.c_int32 * 2),
        ("description", _POINTER * 5),
        ("release", ctypes.CFUNCTYPE(None, _POINTER)),
    ]


@functools.cache
def _plugin() -> ctypes.CDLL:
    # GStreamer has loaded it by the time that there is a sample.
    plugin = ctypes.CDLL("libgstcudaspectral.so")
    for function in plugin.gst_sample_get_buffer, plugin.gst_sample_get_caps, plugin.gst_spectral_to_dlpack:
        function.restype = _POINTER
    return plugin


class Tensor:
    """A sample's buffer for `from_dlpack`, on the device where it lies. It is for reading, and is taken once."""

    def __init__(self, sample: object) -> None:
        """`sample` is a Gst.Sample, or the address of a GstSample."""
        self._managed: _Managed | None = None
        if not isinstance(sample, int) and type(sample).__name__ != "Sample":
            raise TypeError(f"a Gst.Sample is needed, not {type(sample).__name__}")
        plugin = _plugin()
        # PyGObject hashes a sample to its address.
        address = _POINTER(sample if isinstance(sample, int) else hash(sample))
        buffer, caps = _POINTER(plugin.gst_sample_get_buffer(address)), _POINTER(plugin.gst_sample_get_caps(address))
        error = ctypes.POINTER(_Error)()
        if not (managed := plugin.gst_spectral_to_dlpack(buffer, caps, ctypes.byref(error))):
            message = error.contents.message.decode()
            plugin.g_error_free(error)
            raise ValueError(message)
        self._managed = _Managed.from_address(managed)
        self._device: tuple[int, int] = (self._managed.device[0], self._managed.device[1])

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._device

    def __dlpack__(self, **_options: Any) -> Any:
        managed, self._managed = self._managed, None
        if managed is None:
            raise BufferError("this tensor has been taken: make another from the sample")
        return _new_capsule(ctypes.addressof(managed), b"dltensor", None)

    def __del__(self) -> None:
        if self._managed is not None:
            self._managed.release(ctypes.addressof(self._managed))
