"""Memory stays bounded. These cap the address space, which CUDA does not allow, so the work is the CPU's."""

import pytest

TONE = "audiotestsrc num-buffers={} samplesperbuffer={} ! audio/x-raw,format=S16LE,channels={},channel-mask=(bitmask)0"
GRAY = "videotestsrc num-buffers=1 pattern=black ! video/x-raw,format=GRAY8,width={},height={}"


@pytest.fixture
def capped(shell):
    if shell.backend != "cpu":
        pytest.skip("CUDA reserves more address space than the cap")

    def launch(line, mebibytes=1024, seconds=1):
        command = ["prlimit", f"--as={mebibytes << 20}", f"--cpu={seconds}", "gst-launch-1.0", "-q", *line.split()]
        return shell.run(*command, "!", "fakesink", check=False)

    return launch


@pytest.mark.parametrize(
    "line, cause",
    [
        (TONE.format(1, 9, 1) + " ! cudaframer fft-size=16777217", "at most 16777216"),
        (TONE.format(1, 9, 1025) + " ! cudaframer", "1 to 1024"),
        (TONE.format(1, 9, 64) + " ! cudaframer frame-size=16777216", "under 4 GiB"),
        (GRAY.format(64, 64) + " ! cudatile2d fft-width=16385", "at most 16384"),
        (GRAY.format(16400, 8) + " ! cudatile2d tile-width=0", "16384 a side"),
        (GRAY.format(3840, 2160) + " ! cudatile2d step-x=1 step-y=1 ! cudafft", "under 4 GiB"),
    ],
)
def test_a_limit_is_refused_within_a_second_and_a_gibibyte(capped, line, cause):
    assert cause in capped(line).stderr


def test_a_hop_of_one_with_a_large_fft_and_a_slow_sink(capped):
    job = "cudaframer frame-size=65536 hop-size=1 ! cudafft ! queue ! identity sleep-time=20000"
    done = capped(f"{TONE.format(1, 8000, 1)} ! {job}", seconds=60)
    assert done.returncode == 0, done.stderr


def test_one_buffer_of_a_gibibyte(capped):
    source = "fakesrc num-buffers=1 sizetype=fixed sizemax=1073741824 filltype=zero"
    caps = "audio/x-raw,format=F64LE,channels=1,rate=48000,layout=interleaved"
    done = capped(f"{source} ! {caps} ! cudaframer overlap=0.5 ! cudafft", mebibytes=1536, seconds=60)
    assert done.returncode == 0, done.stderr
