"""The drop-ins against librosa in double precision."""

import inspect

import cudaspectral as cs
import numpy as np
import pytest
from conftest import PLACES, assert_close

librosa = pytest.importorskip("librosa")
pytestmark = [pytest.mark.places(*PLACES[:-1]), pytest.mark.filterwarnings("ignore:.*(n_fft|[Ee]mpty)")]


def random_framing(dice):
    n_fft = dice.one_of(dice.between(8, 700), 256, 400, 512, 2048)
    win_length = dice.one_of(n_fft, dice.between(4, n_fft))
    options = {"n_fft": n_fft, "window": dice.one_of(dice.window(win_length), np.hanning, 4.0)}
    options |= {} if win_length == n_fft else {"win_length": win_length}
    return options | dice.some_of(hop_length=dice.between(1 + n_fft // 16, n_fft), center=dice.one_of(True, False))


def random_signal(dice, framing):
    length = dice.between(2 if framing.get("center", True) else framing["n_fft"], 6 * framing["n_fft"])
    return dice.noise(*dice.one_of((), (2,), (2, 3)), length, dtype=dice.one_of("float32", "float64"))


@pytest.mark.seeds(60)
def test_stft(place, dice):
    framing = random_framing(dice)
    y = random_signal(dice, framing)
    framing |= dice.some_of(pad_mode=dice.one_of("constant", "reflect"))
    assert_close(place.run(cs.stft, y, **framing), librosa.stft(y.astype(float), **framing))


@pytest.mark.seeds(60)
def test_istft_of_edited_spectra(place, dice):
    framing = random_framing(dice)
    n_fft = framing["n_fft"]
    spectra = dice.noise(
        *dice.one_of((), (3,)), n_fft // 2 + dice.one_of(1, 1, 1, -1, 3), dice.between(5, 40), dtype="complex64"
    )
    if spectra.shape[-2] == n_fft / 2 + 1 and dice.one_of(True, False):
        del framing["n_fft"]
    framing |= dice.some_of(length=dice.between(n_fft, 12 * n_fft))
    # Each sample is divided by the squared windows over it, and so is its error.
    window = librosa.filters.get_window(framing["window"], framing.get("win_length", n_fft))
    weights = librosa.filters.window_sumsquare(
        window=window,
        n_frames=spectra.shape[-1],
        n_fft=n_fft,
        win_length=len(window),
        hop_length=framing.get("hop_length", len(window) // 4),
        dtype=float,
    )
    expected = librosa.istft(spectra.astype(complex), **framing)
    weights = librosa.util.fix_length(weights[n_fft // 2 * framing.get("center", True) :], size=expected.shape[-1])
    gains = np.where(weights > 1e-20, np.sqrt(weights), weights == 0).astype(np.float32)
    assert_close(place.run(cs.istft, spectra, **framing) * gains, expected * gains)


@pytest.mark.seeds(60)
def test_melspectrogram(place, dice):
    framing = random_framing(dice)
    y = random_signal(dice, framing)
    sr = dice.one_of(8000, 22050, 44100.5)
    options = (
        framing
        | {"sr": sr}
        | dice.some_of(
            pad_mode=dice.one_of("constant", "reflect"),
            power=dice.one_of(1, 2.0, 1.5),
            n_mels=dice.between(1, 100),
            fmin=dice.uniform(0, 1500),
            fmax=dice.uniform(2000, 0.6 * sr),
            htk=True,
            norm=dice.one_of(None, "slaney", 1, 2, np.inf),
        )
    )
    actual = place.get(cs.melspectrogram(y=place.put(y), **options))
    assert_close(actual, librosa.feature.melspectrogram(y=y.astype(float), **options, dtype=float), 4e-6)


@pytest.mark.seeds(6)
def test_melspectrogram_of_a_spectrogram(place, dice):
    powers = dice.noise(2, dice.between(50, 600), 7) ** 2
    options = dice.some_of(n_fft=2 * powers.shape[1] - 1, n_mels=20, sr=8000)
    actual = place.get(cs.melspectrogram(S=place.put(powers), **options))
    assert_close(actual, librosa.feature.melspectrogram(S=powers.astype(float), **options))


def test_a_long_round_trip(place, dice):
    y = dice.noise(2, 700_001)
    assert_close(place.get(cs.istft(cs.stft(place.put(y)), length=700_001)), y, 5e-6)


def test_the_arguments_and_their_defaults_are_those_of_librosa():
    def arguments(*functions):
        found = [each for function in functions for each in inspect.signature(function).parameters.values()]
        return {each.name: (each.kind, each.default) for each in found if each.kind != each.VAR_KEYWORD}

    assert arguments(cs.stft) == arguments(librosa.stft)
    assert arguments(cs.istft) == arguments(librosa.istft)
    assert arguments(cs.melspectrogram) == arguments(librosa.filters.mel, librosa.feature.melspectrogram)


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"pad_mode": "edge"}, "pad_mode='edge'"),
        ({"dtype": np.complex128}, "complex64"),
        ({"out": np.zeros((1025, 9), np.complex64)}, "out is not"),
        ({"hop_length": 0}, "hop_length=0"),
        ({"win_length": 4096}, "win_length=4096"),
        ({"window": np.ones(3)}, "2048 real values"),
        ({"window": "nonesuch"}, "nonesuch|window"),
        ({"n_fft": 8192, "center": False}, "n_fft=8192"),
    ],
)
def test_what_does_not_work_raises(options, cause):
    with pytest.raises(ValueError, match=cause):
        cs.stft(np.zeros(4096), **options)
