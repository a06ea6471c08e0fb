"""Chains on whole arrays, against NumPy."""

import cudaspectral as cs
import numpy as np
import pytest
from conftest import assert_close
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal

SPECTRA = cs.Frames(frame_size=64, hop_size=20, center=False) | cs.Fft()


def full_scale(values):
    if values.dtype.kind not in "iu":
        return values.astype(np.result_type(values, float))
    return (values - 128.0 * (values.dtype == np.uint8)) / 2 ** (8 * values.itemsize - 1)


def spectra_of(values):
    frames = sliding_window_view(full_scale(values), 64, -1)[..., ::20, :] * signal.get_window("hann", 64)
    return np.fft.fftshift(np.fft.fft(frames), -1) if np.iscomplexobj(values) else np.fft.rfft(frames)


def tiles_of(pictures, size):
    return sliding_window_view(pictures, (size, size), (-2, -1))[..., ::size, ::size, :, :]


@pytest.mark.parametrize(
    "dtype", ["uint8", "int8", "int16", "int32", "float16", "float32", "float64", "complex64", "complex128"]
)
def test_every_type_of_sample(place, dice, dtype):
    x = dice.noise(2, 3, 501, dtype=dtype)
    assert_close(place.run(SPECTRA, x), spectra_of(x))


@pytest.mark.parametrize(
    "part", [np.s_[:, 0], np.s_[..., 1::3], np.s_[::2, :, 7:], np.s_[1, :, 3:], np.s_[:1, 1:2], np.s_[:0]], ids=str
)
def test_strided_input(place, dice, part):
    x = dice.noise(4, 3, 700)
    assert_close(place.get(SPECTRA(place.put(x)[part], **place.options)), spectra_of(x[part]))


def test_what_else_numpy_can_hold(dice):
    x = dice.noise(3, 400)
    unaligned = np.frombuffer(b"." + x.tobytes(), np.float32, offset=1).reshape(x.shape)
    for each in x[::-1], x[:, ::-1], np.asfortranarray(x), x.astype(">f4"), np.broadcast_to(x[0], x.shape), unaligned:
        assert_close(SPECTRA(each), spectra_of(each))
    assert_close(SPECTRA(x.tolist()), spectra_of(x))


@pytest.mark.parametrize("shape", [(3000, 130), (3, 900_000)], ids=str)
def test_batches_of_many_pieces(place, dice, shape):
    x = dice.noise(*shape, dtype="int16")
    assert_close(place.run(SPECTRA, x, n_threads=2), spectra_of(x))


@pytest.mark.seeds(60)
@pytest.mark.places("numpy", "torch-cuda")
def test_any_bank_of_bands(place, dice):
    size = dice.one_of(dice.between(2, 40), dice.between(41, 700), 400, 2048, 3000, 8192)
    x = dice.noise(3, 7 * size, dtype=dice.one_of("float32", "float32", "complex64"))
    frames = x.astype(complex).reshape(3, 7, size)
    powers = abs(np.fft.fftshift(np.fft.fft(frames), -1) if np.iscomplexobj(x) else np.fft.rfft(frames.real)) ** 2
    bins = powers.shape[-1]
    weights = np.zeros((dice.between(1, dice.one_of(9, min(300, 2 * bins))), bins), np.float32)
    widest = min(bins, dice.one_of(3, 40, bins))
    for band in weights:
        count = dice.between(0, widest)
        band[dice.between(0, bins - count) :][:count] = dice.uniform(0.1, 1, count)
    x[1, 2 * size] = np.nan
    chain = cs.Frames(frame_size=size, hop_size=size, center=False, window=np.ones(size)) | cs.Fft()
    bands = place.run(chain | cs.Bands(weights=weights), x, 1)
    assert np.isnan(bands[1, 2]).all()
    bands[1, 2] = powers[1, 2] = 0
    assert_close(bands, powers @ weights.T, 4e-6)


def test_one_chain_takes_other_arrays_in_turn(place, dice):
    x = dice.noise(2, 300)
    for each in x, x[:, :200], x[:1, :200], x, dice.noise(2, 300, dtype="int16"), x:
        assert_close(place.run(SPECTRA, each), spectra_of(each))
        assert_close(SPECTRA(each), spectra_of(each))
        assert_close(SPECTRA(each.T, channel_axis=-1), spectra_of(each))


def test_a_signal_too_short_for_a_frame_gives_none(place):
    assert place.run(SPECTRA, np.zeros((2, 10), np.float32)).shape == (2, 0, 33)


@pytest.mark.places("numpy", "torch", "torch-cuda", "cupy", "through-cuda")
def test_results_belong_to_the_caller(place, dice):
    x = dice.noise(500)
    first = SPECTRA(place.put(x), **place.options)
    first *= 2
    place.run(SPECTRA, 0 * x)
    assert_close(place.get(first), 2 * spectra_of(x))


def test_channels(place, dice):
    x = dice.noise(2, 3, 500)
    source = SPECTRA.steps[0]
    assert_close(place.run(SPECTRA, x.swapaxes(1, 2).copy(), channel_axis=-1), spectra_of(x))
    assert_close(place.run(source.replace(channels="mix") | cs.Fft(), x), spectra_of(x.mean(1, dtype=float)))
    assert_close(place.run(source.replace(channels=[2, 0]) | cs.Fft(), x), spectra_of(x[:, [2, 0]]))
    assert_close(place.run(source.replace(iq=True) | cs.Fft(), x[:, :2]), spectra_of(x[:, :1] + 1j * x[:, 1:2]))


def test_an_average(place, dice):
    x = dice.noise(2, 3, 9000)
    powers = abs(spectra_of(x)) ** 2
    assert_close(place.run(SPECTRA | cs.Average(), x), powers.mean(-2, keepdims=True), 4e-6)
    in_db = SPECTRA.steps[0] | cs.Fft(output="db") | cs.Average(mode="max", frames=200)
    expected = np.stack([powers[..., first : first + 200, :].max(-2) for first in (0, 200, 400)], -2)
    np.testing.assert_allclose(place.run(in_db, x), 10 * np.log10(expected), atol=0.01)
    np.testing.assert_allclose(in_db.times(9000, 1000), (32 + 20 * np.array([0, 200, 400])) / 1000)


def test_a_filter_for_each_channel(place, dice):
    x, taps = dice.noise(2, 3000), dice.noise(2, 40)
    blocks = cs.Frames(frame_size=200, fft_size=256, overlap=0, window="rectangular", tail="pad")
    chain = blocks | cs.Fft() | cs.Filter(mode="fir", taps=taps) | cs.Ifft() | cs.OverlapAdd(tail="keep")
    assert_close(place.run(chain, x), signal.fftconvolve(full_scale(x), full_scale(taps), axes=1), 5e-6)


def test_arrays_as_settings(dice):
    x, weights = dice.noise(500), dice.noise(5, 33)
    powers = abs(spectra_of(x)) ** 2
    assert_close((SPECTRA | cs.Bands(weights=weights))(x, 1), powers @ weights.T, 4e-6)
    levels = (SPECTRA.steps[0] | cs.Fft(scaling="ortho") | cs.MaxPool(ranges=[(0, 3), (3, 30)]))(x)
    np.testing.assert_allclose(levels, 10 * np.log10(np.maximum.reduceat(powers, [0, 3], -1) / 64), atol=0.01)


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32", "float64"])
def test_tiles(place, dice, dtype):
    pictures = dice.noise(2, 3, 40, 52, dtype=dtype)
    values = pictures / (np.iinfo(dtype).max if dtype.startswith("u") else np.float64(1))
    assert_close(place.run(cs.Tiles(tile_width=16) | cs.Fft(), pictures), np.fft.rfft2(tiles_of(values, 16)))


def test_colour(place, dice):
    pictures = dice.noise(2, 24, 32, 3, dtype="uint8")
    luma = pictures @ [0.2126, 0.7152, 0.0722] / 255
    assert_close(place.run(cs.Tiles(tile_width=8), pictures, channel_axis=-1), tiles_of(luma, 8))
    planes = np.moveaxis(pictures, -1, 1).copy()
    tiles = cs.Tiles(tile_width=8, components="all")
    assert_close(place.run(tiles, planes, channel_axis=1), np.moveaxis(tiles_of(planes / 255, 8), 1, 3))
    loop = tiles | cs.Fft() | cs.Ifft() | cs.OverlapAdd()
    assert np.array_equal(place.run(loop, planes, channel_axis=1), planes)


def test_motion(place, dice):
    scene = dice.noise(64, 96, dtype="uint8")
    video = np.stack([np.roll(scene, (2 * index, -3 * index), (0, 1)) for index in range(4)])
    motion = (cs.Tiles(tile_width=32) | cs.Fft() | cs.Correlate() | cs.Peaks())(place.put(video), 25, **place.options)
    assert motion.shape == (3, 2, 3, 1)
    np.testing.assert_allclose(place.get(motion.dx), -3, atol=0.1)
    np.testing.assert_allclose(motion["dy"], 2, atol=0.1)
    assert list(motion) == ["frame", "time", "x", "y", "component", "rank", "dx", "dy", "height"]
    assert np.array_equal(motion["x"], np.tile([16, 48, 80], 6))
    np.testing.assert_allclose(motion["time"], np.repeat([0.04, 0.08, 0.12], 6))


def test_delays_between_channels(place, dice):
    source = dice.noise(4100)
    microphones = np.stack([source[20:4020], source[13:4013], source[25:4025]])
    chain = cs.Frames(frame_size=1024) | cs.Fft() | cs.Correlate(reference="channel") | cs.Average() | cs.Peaks()
    peaks = chain(place.put(microphones), 1000, **place.options)
    assert peaks["channel"].tolist() == [1, 2]
    np.testing.assert_allclose(peaks["delay"], [0.007, -0.005], atol=1e-4)


def test_pandas_takes_peaks(place):
    pandas = pytest.importorskip("pandas")
    hz = np.array([[500, 1000, 0], [1500, 2000, 2500]])
    x = np.sin(2 * np.pi * hz[..., None] * np.arange(1024) / 8000).astype(np.float32)
    chain = cs.Frames(frame_size=512, overlap=0, center=False) | cs.Fft() | cs.Peaks(max_peaks=2, threshold=-20)
    table = pandas.DataFrame(chain(place.put(x), rate=8000, **place.options))
    assert list(table) == ["item", "frame", "time", "channel", "rank", "frequency", "level", "phase"]
    assert len(table) == 10
    np.testing.assert_allclose(table.frequency, hz[table["item"], table.channel], atol=0.01)
    np.testing.assert_allclose(table.time, (256 + 512 * table.frame) / 8000)
    np.testing.assert_allclose(table.level, 0, atol=0.01)


def test_a_radio_frequency_keeps_its_digits():
    x = np.exp(2j * np.pi * 125 * np.arange(1024) / 8000)
    peaks = (cs.Frames(frame_size=1024, center=False, center_frequency=433.92e6) | cs.Fft() | cs.Peaks())(x, 8000)
    assert peaks.frequency.item() == peaks["frequency"].item() == pytest.approx(433_920_125, abs=0.01)


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
def test_the_inverse_takes_edited_spectra(place, dice, dtype):
    x = dice.noise(2, 3, 2001, dtype=dtype)
    chain = cs.Frames(frame_size=100, fft_size=128) | cs.Fft(scaling="density")
    spectra = chain(place.put(x), 8000, **place.options) * place.put(np.float32([1, -2, 0])[:, None, None])
    assert_close(place.run(chain.inverse, place.get(spectra), 8000, length=2001), x * [[1], [-2], [0]], 5e-6)
    assert chain.inverse(spectra, 8000).shape == (2, 3, 2000)


def test_the_inverse_of_tiles(place, dice):
    pictures = dice.noise(3, 50, 70, dtype="uint8")
    chain = cs.Tiles(tile_width=16, overlap=0.5, window="sine", edges="reflect") | cs.Fft()
    assert_close(place.run(chain.inverse, 0.5 * place.run(chain, pictures), shape=(50, 70)), pictures / 510, 5e-6)


def test_frequencies_and_times():
    np.testing.assert_allclose(SPECTRA.frequencies(8000), np.fft.rfftfreq(64, 1 / 8000))
    np.testing.assert_allclose(SPECTRA.frequencies(8000, dtype=complex), np.arange(-32, 32) * 125)
    np.testing.assert_allclose(SPECTRA.times(110, 8000), np.array([32, 52, 72]) / 8000)
    bands = (SPECTRA | cs.Mel(bands=3, mel_scale="htk")).frequencies(8000)
    np.testing.assert_allclose(bands, 700 * ((1 + 4000 / 700) ** (np.arange(1, 4) / 4) - 1))
    along_y, along_x = (cs.Tiles(tile_width=8) | cs.Fft()).frequencies(shape=(16, 16))
    assert np.array_equal(along_y, np.fft.fftfreq(8)) and np.array_equal(along_x, np.fft.rfftfreq(8))
    assert [axis.name for axis in SPECTRA.axes((5, 2, 110))] == ["item", "channel", "time", "frequency"]


@pytest.mark.parametrize(
    "call, error, cause",
    [
        (lambda x: (SPECTRA | cs.Mel())(x), ValueError, "needs the rate"),
        (lambda x: (SPECTRA | cs.Bands())(x), ValueError, "needs the rate"),
        (lambda x: (SPECTRA | cs.Peaks(max_frequency=900))(x), ValueError, "needs the rate"),
        (lambda x: SPECTRA(x, rate=0.5), ValueError, "rate=0.5"),
        (lambda x: (cs.Frames() | cs.Mel())(x, 8000), ValueError, "bands are made of spectra"),
        (lambda x: (cs.Frames(fft_size=9) | cs.Fft())(np.zeros((2000, 9))), ValueError, "fft-size=9 is less than"),
        (lambda x: (cs.Frames() | cs.OverlapAdd() | cs.Fft())(x), ValueError, "the input is a signal"),
        (lambda x: cs.Fft()(x), ValueError, "starts with Frames or Tiles"),
        (lambda x: SPECTRA(x.astype(int)), TypeError, "int64"),
        (lambda x: SPECTRA("a.wav"), TypeError, "samples of"),
        (lambda x: SPECTRA(x[0]), ValueError, "samples"),
        (lambda x: SPECTRA(x, channel_axis=1), ValueError, "channel_axis=1"),
        (lambda x: SPECTRA(x, backend="gpu"), ValueError, "auto, cpu, cuda"),
        (lambda x: SPECTRA(x, sr=8000), TypeError, "sr"),
        (lambda x: cs.Tiles()(np.zeros((64, 64, 3))), ValueError, "channel_axis"),
        (lambda x: (cs.Tiles() | cs.Fft() | cs.Correlate())(np.zeros((64, 64))), ValueError, "one picture"),
        (lambda x: SPECTRA.inverse(SPECTRA(x).T), ValueError, "bins"),
        (lambda x: SPECTRA.inverse(abs(SPECTRA(x))), TypeError, "complex"),
        (lambda x: (SPECTRA | cs.Average()).inverse(SPECTRA(x)), ValueError, "no inverse"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call(np.zeros(500))


def test_samples_by_channels_are_doubted():
    with pytest.warns(UserWarning, match="channel_axis=-1"):
        SPECTRA(np.zeros((1000, 2)))


def test_the_librarys_advice_is_a_warning():
    with pytest.warns(UserWarning, match="mel bands are empty") as caught:
        (SPECTRA | cs.Mel(bands=100))(np.zeros(100), 8000)
    assert caught[0].filename == __file__
