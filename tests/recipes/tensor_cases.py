"""The cases of test_tensors.py, each of which needs a process of its own: tensor_cases.py NAME [ARGUMENT]...

They use ctypes, as machines with PyTorch often lack PyGObject.
"""

import ctypes
import os
import sys

import numpy as np
import pytest
from cudaspectral import Tensor, axes_of

POINTER = ctypes.c_void_p
CPU = (1, 0)
ON_GPU = os.environ["GST_SPECTRAL_BACKEND"] == "cuda"
SOUND = "audiotestsrc wave=white-noise num-buffers=1 ! cudaframer frame-size=400 ! cudafft"
# Results of this lie in a context of GStreamer's, as those behind its decoders do.
UPLOADED = (
    "videotestsrc num-buffers=1 ! video/x-raw,format=NV12 ! cudaupload ! video/x-raw(memory:CUDAMemory) "
    "! cudatile2d ! cudafft"
)
gst, app = (ctypes.CDLL(f"libgst{name}-1.0.so.0") for name in ("reamer", "app"))


class Versioned(ctypes.Structure):
    _fields_ = [
        ("version", ctypes.c_uint32 * 2),
        ("manager", POINTER * 2),
        ("flags", ctypes.c_uint64),
        ("data", POINTER),
        ("device", ctypes.c_int32 * 2),
    ]


def call(function, *arguments):
    function.restype = POINTER
    return POINTER(function(*arguments))


def pull(line):
    """The address of the first sample of `line`, and its complex values."""
    gst.gst_init(None, None)
    pipeline = call(gst.gst_parse_launch, f"{line} ! appsink name=sink sync=false".encode(), None)
    gst.gst_element_set_state(pipeline, 4)
    sink = call(gst.gst_bin_get_by_name, pipeline, b"sink")
    sample = call(app.gst_app_sink_try_pull_sample, sink, ctypes.c_uint64(60 * 10**9))
    assert sample.value
    gst.gst_element_set_state(pipeline, 1)
    buffer = call(gst.gst_sample_get_buffer, sample)
    values = np.empty(call(gst.gst_buffer_get_size, buffer).value // 8, np.complex64)
    gst.gst_buffer_extract(buffer, ctypes.c_size_t(0), POINTER(values.ctypes.data), ctypes.c_size_t(values.nbytes))
    return sample.value, values


def on_host(sample):
    """A sample of the same bytes in system memory, and a function that counts the tensors which hold its buffer."""
    sample = POINTER(sample)
    whole = call(gst.gst_sample_get_buffer, sample)
    size = call(gst.gst_buffer_get_size, whole)
    data = ctypes.create_string_buffer(size.value)
    gst.gst_buffer_extract(whole, ctypes.c_size_t(0), data, size)
    buffer = call(gst.gst_buffer_new_memdup, data, size)
    copy = call(gst.gst_sample_new, buffer, call(gst.gst_sample_get_caps, sample), None, None)
    # In a GstMiniObject, this follows the type.
    references = ctypes.c_int.from_address(buffer.value + 8)
    return copy.value, lambda before=references.value: references.value - before


def axes():
    framer = "audiotestsrc num-buffers=1 timestamp-offset=2000000000 ! audio/x-raw,rate=8000,channels=2 ! cudaframer"
    sample, values = pull(f"{framer} frame-size=400 center=false channels=1 ! cudafft")
    time, channel, frequency = axes_of(sample)
    assert [axis[:2] for axis in (time, channel, frequency)] == [("time", "s"), ("channel", ""), ("frequency", "Hz")]
    np.testing.assert_allclose(time.coordinates, 2 + (200 + 100 * np.arange(len(values) // 201)) / 8000)
    assert channel.coordinates.tolist() == [1]
    np.testing.assert_allclose(frequency.coordinates, np.fft.rfftfreq(400, 1 / 8000))
    tiles = axes_of(pull("videotestsrc num-buffers=1 ! video/x-raw,width=64,height=32 ! cudatile2d ! cudafft")[0])
    assert [axis.name for axis in tiles] == ["time", "tile-y", "tile-x", "component", "frequency-y", "frequency-x"]
    assert tiles[2].coordinates.tolist() == [16, 48]
    with pytest.raises(ValueError):
        axes_of(pull("audiotestsrc num-buffers=1")[0])


def opened(capsule):
    """What a versioned capsule holds, for as long as it lives."""
    return Versioned.from_address(
        call(ctypes.pythonapi.PyCapsule_GetPointer, ctypes.py_object(capsule), b"dltensor_versioned").value
    )


class Asking:
    """Hands any NumPy the capsule that `options` give."""

    def __init__(self, sample, **options):
        self.capsule = Tensor(sample).__dlpack__(**options)

    def __dlpack_device__(self):
        return CPU

    def __dlpack__(self, **_):
        return self.capsule


def versions():
    sample, _ = pull(SOUND)
    for version in (None, (0, 8)):
        assert '"dltensor"' in repr(Tensor(sample).__dlpack__(max_version=version))
    for version in ((1, 0), (1, 9), (2, 0)):
        shared = opened(capsule := Tensor(sample).__dlpack__(max_version=version, copy=False))
        assert (list(shared.version), shared.flags, list(shared.device)) == ([1, 0], 1, [2 if ON_GPU else 1, 0])
    copied = opened(other := Tensor(sample).__dlpack__(max_version=(1, 0), copy=True))
    assert (copied.flags, list(copied.device)) == (2, list(shared.device))
    assert copied.data != shared.data
    del capsule, other


def copies():
    sample, values = pull(SOUND)
    first, second = (np.from_dlpack(Asking(sample, dl_device=CPU, copy=True)) for _ in range(2))
    assert first.shape[1:] == (1, 201)
    assert np.array_equal(first.ravel(), values)
    assert not np.shares_memory(first, second)
    assert np.array_equal(np.from_dlpack(Asking(sample, dl_device=CPU)).ravel(), values)
    host, holders = on_host(sample)
    shared = np.from_dlpack(Tensor(host))
    assert not shared.flags.writeable
    assert np.shares_memory(shared, np.from_dlpack(Asking(host, dl_device=CPU, copy=False)))
    assert not np.shares_memory(shared, np.from_dlpack(Asking(host, copy=True)))
    assert holders() == 1


def refusals():
    sample, _ = pull(SOUND)
    tensor = Tensor(sample)
    for fault, options in [
        (BufferError, {"dl_device": (4, 0)}),
        (BufferError, {"dl_device": (2, 999)}),
        (BufferError, {"dl_device": CPU if ON_GPU else (2, 0), "copy": False}),
        (ValueError, {"stream": -2 if ON_GPU else 1}),
        (TypeError, {"stream": "default"}),
    ]:
        with pytest.raises(fault):
            tensor.__dlpack__(**options)
    tensor.__dlpack__(stream=-1)
    with pytest.raises(BufferError, match="taken"):
        tensor.__dlpack__()


def untaken():
    host, holders = on_host(pull(SOUND)[0])
    for version in (None, (1, 0)):
        capsule = Tensor(host).__dlpack__(max_version=version)
        assert holders() == 1
        del capsule
        assert holders() == 0
        # This one goes while an exception is on its way.
        with pytest.raises(ZeroDivisionError):
            print(Tensor(host).__dlpack__(max_version=version), 1 / 0)
        assert holders() == 0
    array = np.from_dlpack(Tensor(host))
    assert holders() == 1
    del array
    assert holders() == 0
    # And this one with the interpreter.
    sys.kept = Tensor(host).__dlpack__()


def library(name):
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    arrays = __import__(name, fromlist=["from_dlpack"])
    sample, values = pull(SOUND)
    array = arrays.from_dlpack(Tensor(sample))
    assert np.array_equal(np.ravel(array.tolist()), values)
    if name == "cupy":
        for source in (sample, on_host(sample)[0]):
            array = arrays.from_dlpack(Tensor(source).__dlpack__(dl_device=(2, 0), copy=True))
            assert np.array_equal(array.get().ravel(), values)


def release(source):
    import torch

    torch.zeros(1, device="cuda")
    sample, values = pull(globals()[source])
    for stream in (torch.cuda.default_stream(), torch.cuda.Stream()):
        with torch.cuda.stream(stream):
            tensor = torch.from_dlpack(Tensor(sample))
            assert np.array_equal(tensor.cpu().numpy().ravel(), values)
            torch.cuda._sleep(10**9)
        assert not stream.query()
        del tensor
        assert stream.query()


globals()[sys.argv[1]](*sys.argv[2:])
