import numpy as np
import pytest
import scenes
from media import save_picture


def draw(shell, line, width, height):
    """The green of each picture, from 0 to 255."""
    shell.launch(f"{line} ! video/x-raw,width={width},height={height} ! filesink location=out.raw")
    return np.fromfile(shell.folder / "out.raw", np.uint8).reshape(-1, height, width, 4)[..., 1]


def tone(shell, share, length=80000):
    return shell.wav(np.float32(np.sin(2 * np.pi * share * np.arange(length))), 8000)


@pytest.mark.parametrize("bin_number", [1001, 1017, 1040])
def test_a_narrow_tone_is_never_lost_between_pixels(shell, bin_number):
    job = "cudaframer frame-size=8192 center=false ! cudafft ! cudaspectrogram view=whole axes=false colormap=gray"
    (picture,) = draw(shell, f"{tone(shell, bin_number / 8192)} ! {job}", 50, 64)
    assert (picture[63 - bin_number * 64 // 4096] > 240).all()
    assert (picture[:40] < 10).all()


def test_the_whole_runs_left_to_right_and_keeps_a_click(shell):
    samples = np.zeros((400_000, 2), np.float32)
    samples[301_000, 1] = 1
    job = "cudaframer frame-size=16 ! cudafft ! cudaspectrogram view=whole axes=false colormap=gray"
    (picture,) = draw(shell, f"{shell.wav(samples, 8000)} ! {job}", 100, 41)
    assert set(np.nonzero(picture[21:] > 100)[1]) == {75}
    assert picture[:20].max() < 10


@pytest.mark.parametrize("view", ["waterfall", "bars"])
def test_live_views_follow_the_frame_rate_and_a_log_scale(shell, view):
    job = f"cudaframer ! cudafft ! cudaspectrogram view={view} axes=false colormap=gray frequency-scale=log"
    line = f"{tone(shell, 0.05, 16000)} ! {job} ! video/x-raw,framerate=10/1 ! identity"
    pictures = draw(shell, line, 300, 100)
    assert len(pictures) == 21
    assert pictures[10, 1:8].sum(axis=0).argmax() == pytest.approx(200, abs=1)


def test_a_mosaic_has_each_tiles_spectrum_in_its_place(shell):
    picture = np.zeros((16, 32))
    picture[:, 16:] = 128 + 127 * np.cos(2 * np.pi * np.arange(16) / 4)
    job = "cudatile2d tile-width=16 remove-mean=true ! cudafft ! cudaspectrogram axes=false colormap=gray min-db=-20"
    (mosaic,) = draw(shell, f"{shell.gray(picture)} ! {job}", 32, 16)
    assert np.argwhere(mosaic > 50).tolist() == [[8, 20], [8, 28]]


def test_arrows_point_the_way_that_the_picture_moves(shell, rng):
    first = rng.integers(0, 60, (64, 64))
    source = shell.gray(np.stack([first, np.roll(first, (-4, 0), (0, 1))]))
    (picture,) = draw(
        shell, f"{source} ! cudatile2d tile-width=0 ! cudafft ! cudacorrelate ! cudapeak ! peakoverlay scale=5", 64, 64
    )
    lines, columns = np.nonzero(picture > 150)
    assert [lines.min(), lines.max(), np.mean(columns)] == pytest.approx([12, 32, 31.5], abs=2)
    assert np.array_equal(picture[40:], np.roll(first, -4, 0)[40:])


def test_the_picture_recipes_write_pictures(shell, data):
    shell.recipe("spectrogram", data / "jfk.wav", "speech.png")
    shell.recipe("spectrogram")
    shell.recipe("motion", "", "motion.png")
    for name, shape in [("speech", (500, 1200)), ("spectrogram", (500, 1200)), ("motion", (240, 320))]:
        picture = shell.picture(f"{name}.png")
        assert picture.shape == shape
        assert picture.std() > 0.1


@pytest.mark.parametrize("ends", ["min-db=-inf max-db=inf", "min-db=-170 max-db=inf", "min-db=-inf max-db=-110"])
def test_infinite_ends_of_the_range_follow_the_data(shell, rng, ends):
    samples = 1e-6 * (np.sin(2 * np.pi * np.arange(40000) / 8) + 0.01 * rng.standard_normal(40000))
    job = f"cudaframer frame-size=256 ! cudafft ! cudaspectrogram view=whole axes=false colormap=gray {ends}"
    (picture,) = draw(shell, f"{shell.wav(np.float32(samples), 8000)} ! {job}", 50, 64)
    assert picture[47:49].max(axis=0).min() > 190
    assert np.median(picture) < 40


def test_a_mosaic_can_keep_the_shape_of_its_picture(shell, rng):
    job = "cudatile2d tile-width=8 ! cudafft ! cudaspectrogram axes=false colormap=gray keep-aspect=true"
    (mosaic,) = draw(shell, f"{shell.gray(rng.integers(0, 256, (64, 32)))} ! {job}", 200, 100)
    lines, columns = np.nonzero(mosaic > 60)
    assert [lines.min(), lines.max(), columns.min(), columns.max()] == [0, 99, 75, 124]


def colours(shell, line, width, height):
    """The red, green and blue of the last picture."""
    shell.launch(f"{line} ! filesink location=out.raw")
    return np.int32(np.fromfile(shell.folder / "out.raw", np.uint8).reshape(-1, height, width, 4)[-1, ..., 2::-1])


def test_arrows_show_their_size_and_a_cross_what_is_invalid(shell, rng):
    pair = scenes.particles(rng, 128, 256, lambda x, y: (0 * x, x / 50))
    pair[:, 44:84, 108:148] = rng.integers(0, 255, (2, 40, 40))
    line = f"{shell.gray(pair // 8)} ! cudapiv passes=32,32 overlap=0.5 ! peakoverlay scale=3"
    fixed, sized, keyed = (
        colours(shell, f"{line} {more}", 256, 128) for more in ["", "color=size", "color=size key=true"]
    )
    red = (fixed[..., 0] > 200) & (fixed[..., 1] < 90)
    assert red[64, 128] and not red[:, :90].any()
    assert sized[:, 20:60, 2].max() > 120 > sized[:, 20:60, 0].max()
    assert sized[:, 215:, 0].max() > 200
    assert np.array_equal(keyed[:90], sized[:90])
    assert (keyed[-1, 0] == [0x10, 0x10, 0x14]).all()
    assert np.ptp(keyed[-24, 60:140, 0]) > 100


def test_a_heat_map_tints_each_tile_by_its_level(shell):
    stripes = 128 + np.repeat([2, 8, 30, 100], 32) * np.cos(2 * np.pi * np.arange(128) / 4)
    line = f"{shell.gray(np.tile(stripes, (32, 1)))} ! cudatile2d remove-mean=true ! cudafft ! cudapeak ! peakoverlay"
    assert (colours(shell, line, 128, 32)[0, 1::32] == 128).all()
    lightness = colours(shell, f"{line} heat-map=level", 128, 32)[0, 1::32] @ [0.21, 0.72, 0.07]
    assert (np.diff(lightness) > 15).all()


@pytest.mark.parametrize("name, dtype", [("k.png", np.uint16), ("k.png", np.uint8), ("k.bmp", np.uint8)])
def test_the_element_reads_a_kernel_from_a_picture(shell, rng, name, dtype):
    kernel = rng.integers(0, np.iinfo(dtype).max, (3, 5), dtype)
    save_picture(shell, name, kernel)
    impulse = np.pad([[255]], (0, 7))
    tiles = "cudatile2d tile-width=8 fft-width=12 fft-height=10"
    rows = shell.array(
        f"{shell.gray(impulse)} ! {tiles} ! cudafft ! cudafftfilter mode=fir taps-location={name} ! cudaifft"
    )
    assert rows[0, 0, 0, 0, :3, :5] == pytest.approx(kernel / kernel.sum(), abs=1e-6)
    (shell.folder / name).write_bytes((shell.folder / name).read_bytes()[:40])
    line = f"{shell.gray(impulse)} ! {tiles} ! cudafft ! cudafftfilter mode=fir taps-location={name} ! fakesink"
    assert f"taps-location={name}" in shell.launch(line, check=False).stderr
