"""Receives spectra as tensors, where they lie: tensors.py [torch | cupy | numpy]"""

import importlib
import sys

import gi
from cudaspectral import Tensor

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

Gst.init([])
name = sys.argv[1] if len(sys.argv) > 1 else "torch"
arrays = importlib.import_module(name)
backend = {"numpy": "cpu", "cupy": "cuda"}.get(name, "auto")
pipeline = Gst.parse_launch(
    "audiotestsrc freq=1000 num-buffers=4 ! audio/x-raw,rate=8000 ! cudaframer frame-size=1024 overlap=0 center=false "
    f"! cudafft backend={backend} ! appsink name=sink sync=false"
)
pipeline.set_state(Gst.State.PLAYING)
while sample := pipeline.get_by_name("sink").emit("try-pull-sample", 60 * Gst.SECOND):
    spectra = arrays.from_dlpack(Tensor(sample))
    print(f"{tuple(spectra.shape)}, strongest in bin {int(abs(spectra[0, 0]).argmax())}")
pipeline.set_state(Gst.State.NULL)
