import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view


@pytest.mark.parametrize("overlap, step", [(0, 8), (0.5, 4)])
def test_tiles_are_numpys_rfft2(shell, rng, error, overlap, step):
    picture = rng.integers(0, 256, (32, 32))
    actual = shell.array(f"{shell.gray(picture)} ! cudatile2d tile-width=8 overlap={overlap} ! cudafft")
    expected = np.fft.rfft2(sliding_window_view(picture / 255, (8, 8))[::step, ::step])
    assert error(actual, expected[None, :, :, None]) < 2e-6


def test_a_whole_picture_is_one_tile(shell, rng, error):
    pictures = rng.integers(0, 256, (2, 211, 300))
    actual = shell.array(f"{shell.gray(pictures)} ! cudatile2d tile-width=0 ! cudafft")
    assert error(actual[:, 0, 0, 0], np.fft.rfft2(pictures / 255)) < 2e-6


def test_nvdec_hands_over_its_pictures_on_the_gpu(shell):
    shell.needs("nvh264dec", "openh264enc", "openh264dec")
    shell.launch(
        "videotestsrc num-buffers=10 pattern=zone-plate kx2=20 ky2=30 kt=1 ! video/x-raw,width=640,height=360 "
        "! openh264enc ! h264parse ! matroskamux ! filesink location=in.mkv"
    )
    job = "cudatile2d tile-width=32 overlap=0.5 window=hann ! cudafft"
    on_gpu = shell.array(f"filesrc location=in.mkv ! parsebin ! nvh264dec ! video/x-raw(memory:CUDAMemory) ! {job}")
    assert on_gpu.shape == (10, 21, 39, 1, 32, 17)
    assert np.array_equal(on_gpu, shell.array(f"filesrc location=in.mkv ! parsebin ! openh264dec ! {job}"))
