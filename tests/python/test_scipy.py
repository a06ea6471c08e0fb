"""The drop-ins against SciPy in double precision."""

import inspect

import cudaspectral as cs
import numpy as np
import pytest
from conftest import PLACES, assert_close
from scipy import signal

pytestmark = [pytest.mark.places(*PLACES[:-1]), pytest.mark.filterwarnings("ignore:.*(nperseg|complex)")]


def double(values):
    return values.astype(np.result_type(values, float))


def random_job(dice):
    size = dice.one_of(dice.between(6, 500), 128, 256)
    shape = list(dice.one_of((), (2,), (3, 2)))
    axis = dice.between(0, len(shape))
    shape.insert(axis, dice.between(max(size, 256), 8 * max(size, 256)))
    x = dice.noise(*shape, dtype=dice.one_of("float32", "float64", "complex64", "int16"))
    options = dice.one_of(
        {"nperseg": size}, {"nperseg": size, "window": dice.window(size)}, {"window": dice.uniform(0.1, 1, size)}
    )
    return x, options | {"axis": dice.one_of(axis, axis - len(shape))} | dice.some_of(
        fs=dice.uniform(0.01, 1e6),
        noverlap=dice.between(0, size - 1),
        nfft=dice.between(size, 2 * size),
        return_onesided=False,
        detrend=dice.one_of(False, "constant", "linear", lambda segments: 0.5 * segments),
        scaling="spectrum",
    )


@pytest.mark.seeds(60)
def test_welch(place, dice):
    x, options = random_job(dice)
    options |= dice.some_of(average="median")
    frequencies, power = cs.welch(place.put(x), **options)
    expected = signal.welch(double(x), **options)
    np.testing.assert_allclose(frequencies, expected[0], rtol=1e-12)
    assert_close(place.get(power), expected[1], 4e-6)


@pytest.mark.seeds(36)
def test_csd_and_coherence(place, dice):
    x, options = random_job(dice)
    x = x.astype(np.complex64 if np.iscomplexobj(x) else np.float32)
    y = np.roll(x, 1, options["axis"]) + dice.noise(*x.shape, dtype=x.dtype) * x.std()
    average = dice.some_of(average="median")
    frequencies, power = cs.csd(place.put(x), place.put(y), **options, **average)
    expected = signal.csd(double(x), double(y), **options, **average)
    np.testing.assert_allclose(frequencies, expected[0], rtol=1e-12)
    assert_close(place.get(power), expected[1], 4e-6)
    # What is left at DC after a detrend may be rounding errors alone, which have any coherence.
    options = {name: value for name, value in options.items() if name not in ("scaling", "return_onesided")}
    options["detrend"] = False
    coherence = cs.coherence(place.put(x), place.put(y), **options)[1]
    assert_close(place.get(coherence), signal.coherence(double(x), double(y), **options)[1], 1e-5)


@pytest.mark.seeds(60)
def test_spectrogram(place, dice):
    x, options = random_job(dice)
    mode = dice.one_of("psd", "complex", "magnitude", "angle", "phase")
    frequencies, times, actual = cs.spectrogram(place.put(x), **options, mode=mode)
    actual, expected = place.get(actual), signal.spectrogram(double(x), **options, mode=mode)
    np.testing.assert_allclose(frequencies, expected[0], rtol=1e-12)
    np.testing.assert_allclose(times, expected[1], rtol=1e-12)
    if mode not in ("angle", "phase"):
        return assert_close(actual, expected[2], 4e-6)
    # A weak bin has no phase to speak of. An unwrapped one is large, and so is a float's step there.
    spectra = signal.spectrogram(double(x), **options, mode="complex")[2]
    assert_close(
        (abs(spectra) * np.exp(1j * actual)).astype(np.complex64), spectra, 2e-6 + np.spacing(abs(actual).max()) / 2
    )
    if mode == "phase":
        assert abs(np.diff(actual, axis=options["axis"] % x.ndim)).max() <= np.pi + 1e-4


def test_phases_unwrap_as_in_scipy(place, dice):
    x = dice.noise(2000)
    actual = place.get(cs.spectrogram(place.put(x), mode="phase")[2])
    np.testing.assert_allclose(actual, signal.spectrogram(double(x), mode="phase")[2], atol=1e-3)


@pytest.mark.seeds(60)
def test_fftconvolve(place, dice):
    dimensions = dice.one_of(1, 1, 2, 3)
    longest = {1: 6000, 2: 70, 3: 14}[dimensions]
    first = [dice.between(1, longest) for _ in range(dimensions)]
    mode = dice.one_of("full", "same", "valid")
    second = [dice.between(1, size if mode == "valid" else dice.one_of(longest, 1 + longest // 20)) for size in first]
    axes = dice.one_of(None, -1, [0], dice.permutation(dimensions)[:2].tolist())
    for axis in set(range(dimensions)) - {
        each % dimensions for each in np.ravel(range(dimensions) if axes is None else axes)
    }:
        second[axis] = dice.one_of(1, first[axis])
    a, b = (
        dice.noise(*shape, dtype=dice.one_of("float32", "float64", "complex64", "int16"))
        for shape in dice.permutation([first, second])
    )
    actual = place.get(cs.fftconvolve(place.put(a), dice.one_of(place.put(b), b), mode, axes))
    expected = signal.fftconvolve(double(a), double(b), mode, axes)
    # A part has the errors of the whole.
    whole = signal.fftconvolve(double(a), double(b), "full", axes)
    assert_close(actual, expected, 5e-6 * max(1, np.sqrt(np.mean(abs(whole) ** 2) / np.mean(abs(expected) ** 2))))


def test_a_convolution_past_the_longest_frame(dice):
    x, taps = dice.noise(2**24 + 5), dice.noise(31)
    assert_close(cs.fftconvolve(x, taps)[-5000:], np.convolve(double(x[-6000:]), double(taps))[-5000:], 5e-6)


@pytest.mark.parametrize(
    "x",
    [1e7 + np.sin(np.arange(4000.0)), np.arange(100), np.int32([-2e9, 2e9, 1e9]), [0.0, 1, 4, 2], np.zeros((0, 3))],
    ids=len,
)
def test_welch_of_odd_signals(x):
    expected = signal.welch(np.array(x, float))[1]
    assert_close(cs.welch(x)[1], expected, 4e-6)


@pytest.mark.parametrize("average", ["mean", "median"])
def test_nan_spreads_as_in_scipy(average, dice):
    x = dice.noise(2, 3000)
    x[1, 1500] = np.nan
    assert np.array_equal(np.isnan(cs.welch(x, average=average)[1]), np.isnan(signal.welch(x, average=average)[1]))


def test_a_long_mean_keeps_its_precision(dice):
    x = dice.noise(3_000_000)
    powers = signal.spectrogram(double(x), window="hann", nperseg=8, noverlap=4)[2]
    assert_close(cs.welch(x, nperseg=8)[1], powers.mean(-1), 4e-6)


@pytest.mark.parametrize("name", ["welch", "csd", "coherence", "spectrogram", "fftconvolve"])
def test_the_arguments_and_their_defaults_are_those_of_scipy(name):
    def arguments(module):
        found = inspect.signature(getattr(module, name)).parameters.values()
        return [(each.name, repr(each.default).replace("_periodic", "")) for each in found]

    assert arguments(cs) == arguments(signal)


@pytest.mark.parametrize(
    "options",
    [
        {"detrend": "cubic"},
        {"scaling": "db"},
        {"average": "max"},
        {"noverlap": 256},
        {"nfft": 9},
        {"axis": 1},
        {"fs": 0},
    ],
    ids=str,
)
def test_what_does_not_work_raises(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        cs.welch(np.zeros(1000), **options)
