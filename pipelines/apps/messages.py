"""Reads `spectral-peaks` messages with plain PyGObject."""

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

Gst.init([])
pipeline = Gst.parse_launch("audiotestsrc freq=1000 num-buffers=10 ! cudaframer ! cudafft ! cudapeak ! fakesink")
pipeline.set_state(Gst.State.PLAYING)
wanted = Gst.MessageType.ELEMENT | Gst.MessageType.EOS | Gst.MessageType.ERROR
while (message := pipeline.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, wanted)).type == Gst.MessageType.ELEMENT:
    if message.has_name("spectral-peaks"):
        peaks = message.get_structure()
        for frequency, level in zip(peaks.get_value("frequency"), peaks.get_value("level"), strict=True):
            print(f"{frequency:.0f} Hz at {level:.0f} dBFS")
pipeline.set_state(Gst.State.NULL)
