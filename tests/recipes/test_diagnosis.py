"""What there is to look at when something goes wrong."""

import re

import pytest

TONE = "audiotestsrc num-buffers=9 ! cudaframer"


@pytest.mark.parametrize(
    "category, line, said",
    [
        ("negotiation", f"{TONE} ! cudafft", r"cudafft0> gives application/x-spectral-bins"),
        ("fusion", f"{TONE} ! identity drop-allocation=true ! cudafft", r"cudaframer0> ends a kernel: the next"),
        ("fusion", f"{TONE} ! cudafft ! cudacorrelate", r"starts a kernel: it reads other rows than its own"),
        ("plan", f"{TONE} ! cudafft", r"frames, fft: route=(simd|fused) kernels=1 on .*: \w"),
        ("backend", f"{TONE} ! cudafft", r"cudaframer!cudafft computes on .*: backend=(cpu|cuda)"),
        ("breaks", TONE, r"cudaframer0> the stream breaks: eos"),
    ],
)
def test_each_category_says_why(shell, category, line, said):
    assert shell.launch(f"{line} ! fakesink").stderr == ""
    shell.env |= {"GST_DEBUG": f"spectral-{category}:4", "GST_DEBUG_NO_COLOR": "1"}
    assert re.search(said, shell.launch(f"{line} ! fakesink").stderr)


@pytest.mark.parametrize(
    "line, on_gpu",
    [
        (f"{TONE} ! cudafft ! cudapeak", 1),
        (f"{TONE} ! cudafft ! cudaaverage", 2),
        (f"{TONE} ! cudafft ! cudaifft ! cudaoverlapadd", 2),
        (f"{TONE} frame-size=2062 ! cudafft output=db", 1),
        (f"{TONE} frame-size=131072 ! cudafft output=db", 2),
    ],
)
def test_a_plan_counts_its_kernels(shell, line, on_gpu):
    messages = shell.run("gst-launch-1.0", "-m", *f"{line} ! fakesink".split()).stdout
    assert re.findall(r"spectral-plan,.*kernels=\(int\)(\d+)", messages) == [
        str(on_gpu if shell.backend == "cuda" else 1)
    ]
