"""Kernels, masks and the finer points of a correlation, against SciPy and the formulas."""

import cudaspectral as cs
import numpy as np
import pytest
from conftest import assert_close
from scipy import ndimage, signal

both_back_ends = pytest.mark.places("numpy", "torch-cuda")


def loop(source, **settings):
    return source | cs.Fft() | cs.Filter(**settings) | cs.Ifft() | cs.OverlapAdd()


@both_back_ends
@pytest.mark.seeds(18)
def test_a_kernel_is_fftconvolve_with_no_seams(place, dice):
    kernel = dice.noise(dice.between(1, 12), dice.between(1, 12))
    picture = dice.noise(dice.between(13, 90), dice.between(13, 90), 2)
    (height, width), spare = kernel.shape, dice.one_of(0, 0, 3)
    edges = dice.one_of("zero", "zero", "reflect")
    if edges == "zero" and dice.one_of(False, True):
        sides = dice.one_of((16, 16), (8, 20), (0, 0))
        tile_height, tile_width = sides if sides[0] else picture.shape[:2]
        cut = {"tile_height": sides[0], "tile_width": sides[1]}
        cut |= {"fft_width": tile_width + width - 1 + spare, "fft_height": tile_height + height - 1 + spare}
    else:
        cut = {"tile_width": 32, "tile_height": 24, "step_x": 33 - width - spare, "step_y": 25 - height - spare}
    tiles = cs.Tiles(edges=edges, components="all", **cut)
    around = np.pad(np.float64(picture), [(12, 12), (12, 12), (0, 0)], "constant" if edges == "zero" else "reflect")
    expected = signal.fftconvolve(around, np.float64(kernel[..., None]), "same", axes=(0, 1))[12:-12, 12:-12]
    assert_close(place.run(loop(tiles, mode="fir", taps=kernel), picture, channel_axis=-1), expected, 5e-6)


@pytest.mark.parametrize(
    "cut, complaint",
    [
        ({}, "fft-width=34 fft-height=36"),
        ({"overlap": 0.5, "window": "hann", "edges": "zero"}, "window=rectangular"),
        ({"overlap": 0.5}, "edges=zero"),
        ({"overlap": 0.5, "edges": "zero", "remove_mean": True}, "remove-mean=false"),
        ({"fft_width": 40, "fft_height": 40, "edges": "reflect"}, "overlap instead of padding"),
    ],
)
def test_tiles_that_would_leave_seams_are_refused(cut, complaint):
    with pytest.raises(ValueError, match=complaint):
        loop(cs.Tiles(**cut), mode="fir", taps=np.ones((5, 3)))(np.zeros((70, 70), np.float32))


def wiener_inverse(response, regularization):
    return response.conj() * (1 + regularization) / (abs(response) ** 2 + regularization * abs(response).max() ** 2)


@both_back_ends
@pytest.mark.seeds(4)
def test_deconvolution_is_wieners(place, dice):
    kernel = dice.uniform(0.1, 1, (dice.between(1, 5), dice.between(2, 5)))
    picture = dice.noise(48, 60)
    centred = np.roll(
        np.pad(kernel, [(0, 48 - len(kernel)), (0, 60 - kernel.shape[1])]), -((np.array(kernel.shape) - 1) // 2), (0, 1)
    )
    expected = np.fft.ifft2(np.fft.fft2(picture) * wiener_inverse(np.fft.fft2(centred), 0.01)).real
    whole = loop(cs.Tiles(tile_width=0), mode="deconvolve", taps=kernel, regularization=0.01)
    assert_close(place.run(whole, picture), expected, 1e-5)


@both_back_ends
@pytest.mark.parametrize("overlap", [64, 63])
def test_deconvolution_undoes_a_blur_across_tiles(place, dice, overlap):
    kernel = np.outer([0.2, 0.7, 0.1], [0.1, 0.6, 0.2, 0.1])
    picture = dice.noise(150, 170)
    tiles = cs.Tiles(tile_width=96, step_x=96 - overlap, step_y=96 - overlap, edges="reflect")
    blurred = place.run(loop(tiles, mode="fir", taps=kernel), picture)
    sharp = place.run(loop(tiles, mode="deconvolve", taps=kernel, regularization=1e-8), blurred)
    assert_close(sharp[20:-20, 20:-20], picture[20:-20, 20:-20], 1e-4)


@both_back_ends
def test_deconvolution_undoes_an_echo(place, dice):
    sound, echo = dice.noise(20000), [1, 0, 0, 0.5]
    chain = loop(cs.Frames(frame_size=4096, tail="pad"), mode="deconvolve", taps=echo, regularization=1e-8)
    assert_close(place.run(chain, np.float32(signal.lfilter(echo, 1, sound))), sound, 1e-3)


@both_back_ends
@pytest.mark.seeds(6)
def test_a_mask_multiplies_the_bins(place, dice):
    picture = dice.noise(dice.between(9, 40), dice.between(9, 40))
    gains = dice.random(picture.shape)
    whole = cs.Tiles(tile_width=0)
    expected = np.fft.ifft2(np.fft.fft2(picture) * np.fft.ifftshift(gains)).real
    assert_close(place.run(loop(whole, mode="mask", mask=gains), picture), expected, 5e-6)
    half = gains[:, : picture.shape[1] // 2 + 1]
    spectra = place.run(whole | cs.Fft() | cs.Filter(mode="mask", mask=half), picture)
    assert_close(spectra[0, 0], np.fft.rfft2(picture) * half)
    frames, sound = cs.Frames(frame_size=64) | cs.Fft(), dice.noise(300)
    gains = dice.random(dice.one_of(33, 5))
    expected = frames(sound) * np.interp(np.linspace(0, 1, 33), np.linspace(0, 1, len(gains)), gains)
    assert_close(place.run(frames | cs.Filter(mode="mask", mask=gains), sound), expected)


def shifted_pair(dice, shape, shift, blur):
    first = ndimage.gaussian_filter(dice.standard_normal(shape), blur, mode="wrap")
    return np.float32([first, np.fft.ifftn(ndimage.fourier_shift(np.fft.fftn(first), shift)).real])


WHOLE = cs.Tiles(tile_width=0) | cs.Fft()
SHAPES = (32, 32), (31, 45), (24, 64), (200, 150), (301, 400)


@both_back_ends
@pytest.mark.seeds(12)
def test_partial_whitening_is_its_formula(place, dice):
    pair = dice.noise(2, *dice.one_of(*SHAPES))
    low, high, regularization = dice.one_of(0, 0.051), dice.one_of(0.213, 1), dice.one_of(0, 0.5, 10)
    a, b = np.fft.fft2(np.float64(pair))
    cross = b * a.conj() / np.sqrt(np.mean(abs(a) ** 2) * np.mean(abs(b) ** 2))
    radius = np.hypot(*np.meshgrid(*map(np.fft.fftfreq, a.shape), indexing="ij"))
    cross *= ((radius >= low) & (radius <= high)) / (abs(cross) + regularization)
    expected = np.fft.fftshift(np.fft.ifft2(cross).real) / abs(cross).mean()
    step = cs.Correlate(weighting="phase", min_frequency=low, max_frequency=high, regularization=regularization)
    assert_close(place.run(WHOLE | step, pair)[0, 0, 0], expected, 2e-5)


@both_back_ends
@pytest.mark.seeds(12)
def test_the_upsampled_peak_is_the_shift(place, dice):
    shift = dice.uniform(-7, 7, 2)
    step = dice.one_of(cs.Correlate(), cs.Correlate(weighting="phase", max_frequency=0.25))
    pair = shifted_pair(dice, dice.one_of(*SHAPES), shift, 1)
    peaks = (WHOLE | step | cs.Peaks(interpolation="dft", max_peaks=dice.one_of(1, 3)))(place.put(pair))
    assert [peaks["dy"][0], peaks["dx"][0], peaks["height"][0]] == pytest.approx([*shift, 1], abs=1e-3)


@both_back_ends
@pytest.mark.parametrize("size, dtype", [(256, "float32"), (255, "complex64"), (20000, "float32")])
def test_the_upsampled_delay_is_exact(place, dice, size, dtype):
    first = ndimage.gaussian_filter1d(dice.noise(size, dtype=dtype), 1.5, mode="wrap")
    second = np.fft.ifft(ndimage.fourier_shift(np.fft.fft(first), 12.37))
    pair = np.array([first, second if dtype == "complex64" else second.real], dtype)
    frames = cs.Frames(frame_size=size, window="rectangular", center=False) | cs.Fft()
    peaks = (frames | cs.Correlate(reference="channel") | cs.Peaks(interpolation="dft"))(place.put(pair), 1)
    assert peaks["delay"].tolist() == pytest.approx([12.37], abs=1e-3)


@both_back_ends
def test_a_gaussian_peak_is_found_exactly(place):
    y, x = np.indices((32, 32))
    pair = np.float32([np.exp(-((x - 15 - dx) ** 2 + (y - 15 - dy) ** 2) / 2.5) for dx, dy in [(0, 0), (2.3, -1.2)]])
    found = {
        kind: (WHOLE | cs.Correlate() | cs.Peaks(interpolation=kind))(place.put(pair))
        for kind in ("gaussian", "parabolic")
    }
    assert [found["gaussian"]["dx"][0], found["gaussian"]["dy"][0]] == pytest.approx([2.3, -1.2], abs=1e-3)
    assert abs(found["parabolic"]["dx"][0] - 2.3) > 0.01


@both_back_ends
@pytest.mark.seeds(9)
def test_the_ratio_is_the_first_height_over_the_second(place, dice):
    side, distance = dice.one_of(16, 20, 32, 128), dice.one_of(0, 4)
    pair = shifted_pair(dice, (128, 256), (2, 3), 0.8) + 0.2 * dice.noise(2, 128, 256)
    correlations = cs.Tiles(tile_width=side, remove_mean=True) | cs.Fft() | cs.Correlate()
    heights = (correlations | cs.Peaks(max_peaks=2, min_distance=distance))(pair).height
    peaks = (correlations | cs.Peaks(ratio=True, threshold=0.3, min_distance=distance))(place.put(pair))
    assert list(peaks)[-2:] == ["height", "ratio"]
    expected = np.where(heights[..., 0] >= 0.3, heights[..., 0] / heights[..., 1], np.nan)
    np.testing.assert_allclose(place.get(peaks.ratio)[..., 0], expected, 1e-4)
