"""Pitch, convolution, features and two channels, from arrays."""

import inspect

import cudaspectral as cs
import librosa
import numpy as np
import pytest
from conftest import PLACES, assert_close
from scipy import signal


def test_a_pitch_has_a_value_for_each_frame(place):
    time = np.arange(4000) / 8000
    x = np.float32([np.sin(2 * np.pi * 220 * time), 0 * time])
    pitch = cs.Pitch()(place.put(x), 8000, **place.options)
    assert pitch.shape == (2, 51)
    np.testing.assert_allclose(place.get(pitch.frequency)[:, 25], [220, np.nan], rtol=5e-4)
    assert list(pitch) == ["frame", "time", "channel", "frequency", "clarity"]
    assert pitch["time"] == pytest.approx(np.tile(np.arange(51) / 100, 2))


@pytest.mark.seeds(12)
def test_a_convolution_takes_the_last_axis_but_one_for_channels(place, dice):
    inputs = dice.between(1, 2)
    taps = dice.noise(dice.one_of(1, inputs, 2 * inputs), dice.between(1, 3000))
    x = dice.noise(2, inputs, 2000, dtype=dice.one_of("float32", "float64", "int16"))
    scaled = x / (32768 if x.dtype == np.int16 else np.float64(1))
    if len(taps) in (1, inputs):
        expected = signal.fftconvolve(scaled, np.float64(taps)[None], axes=-1)
    else:
        expected = signal.fftconvolve(scaled[:, :, None], np.float64(taps).reshape(1, inputs, 2, -1), axes=-1).sum(1)
    chain = cs.Convolve(taps=taps, block_size=64, tail="keep")
    assert_close(place.run(chain, x), expected, 5e-6)
    stream = chain.stream(**place.options)
    blocks = [*(stream.push(place.put(block)) for block in np.array_split(x, 5, -1)), stream.finish()]
    assert_close(np.concatenate([place.get(block) for block in blocks], -1), expected, 5e-6)


def test_one_signal_through_two_responses_has_two_channels(dice):
    x, chain = dice.noise(100), cs.Convolve(taps=[[1, 0], [0, 2]])
    assert_close(chain(x), np.array([x, np.r_[0, 2 * x[:-1]]]))
    assert [axis.name for axis in chain.axes(100)] == ["channel", "time"]


def test_what_learns_from_earlier_frames_gives_what_it_gives_on_the_host(place, dice):
    x, spectra = dice.noise(2, 9000), cs.Frames(frame_size=16, hop_size=4) | cs.Fft()
    denoise = spectra | cs.Filter(mode="wiener", sigma=-1)
    # A power that is on the edge of standing out may fall on either side.
    assert_close(place.run(denoise, x, 1000), denoise(x, 1000), 1e-2)
    median = place.run(spectra | cs.Average(mode="median"), x)[:, 0]
    assert abs(10 * np.log10(median / np.median(abs(spectra(x)) ** 2, 1))).max() < 0.1


@pytest.mark.parametrize("chain", [cs.Pitch(), cs.Frames() | cs.Fft() | cs.Filter(mode="wiener", sigma=-1)])
def test_these_need_a_rate(chain):
    with pytest.raises(ValueError, match="needs the rate"):
        chain(np.zeros(9000))


@pytest.mark.places(*PLACES[:-1])
@pytest.mark.seeds(12)
def test_mfcc(place, dice):
    y = dice.noise(*dice.one_of((), (2,)), 9000) * (np.arange(9000) > 4000)
    options = dice.some_of(n_mfcc=13, sr=16000, lifter=22, dct_type=3, norm=None, n_mels=40, n_fft=1024, mel_norm=None)
    assert_close(place.get(cs.mfcc(y=place.put(y), **options)), librosa.feature.mfcc(y=np.float64(y), **options), 1e-5)
    assert list(inspect.signature(cs.mfcc).parameters) == list(inspect.signature(librosa.feature.mfcc).parameters)


@pytest.mark.places(*PLACES[:-1])
@pytest.mark.seeds(24)
def test_fbank(place, dice):
    kaldi = pytest.importorskip("torchaudio.compliance.kaldi")
    x = dice.noise(2, dice.between(2000, 9000), dtype=dice.one_of("float32", "int16"))
    options = dice.some_of(
        num_mel_bins=40,
        channel=1,
        sample_frequency=22050,
        frame_length=32,
        high_freq=-400,
        preemphasis_coefficient=0.5,
        remove_dc_offset=False,
        round_to_power_of_two=False,
        snip_edges=False,
        subtract_mean=True,
        window_type=dice.one_of("hamming", "hanning", "blackman", "rectangular"),
    )
    # It takes no odd size of transform.
    if not options.get("round_to_power_of_two", True):
        options.pop("sample_frequency", None)
    expected = kaldi.fbank(kaldi.torch.tensor(np.float64(x)), **options).numpy()
    np.testing.assert_allclose(place.get(cs.fbank(place.put(x), **options)), expected, atol=2e-3, rtol=0)


def test_fbank_is_the_chain_of_the_manual(dice):
    x = dice.noise(4000, dtype="int16")
    frames = cs.Frames(
        frame_size=400, hop_size=160, fft_size=512, window="povey", center=False, remove_mean=True, pre_emphasis=0.97
    )
    mel = cs.Mel(mel_scale="kaldi", norm="none", min_frequency=20, output="ln", gain=2**30, floor=2**-23)
    for samples in x, np.float32(x):
        np.testing.assert_allclose(cs.fbank(samples, num_mel_bins=80), (frames | cs.Fft() | mel)(x, 16000), atol=1e-4)
    with pytest.raises(ValueError, match="dither=1 is not supported"):
        cs.fbank(x, dither=1)
