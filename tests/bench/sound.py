"""Pitch, noise and features beside their peers. It fails where a result is worse than the manual says.

Recordings come from the folder that SPECTRAL_TEST_DATA names.
"""

import os
import sys
from pathlib import Path

from timing import median_seconds, processor, row, table

# isort: split
import cudaspectral as cs
import librosa
import numpy as np
import torch
from scipy import signal
from scipy.io import wavfile
from torchaudio.compliance import kaldi

RANDOM = np.random.default_rng(0)


def recording(name):
    if "SPECTRAL_TEST_DATA" not in os.environ:
        sys.exit("this part needs recordings: set SPECTRAL_TEST_DATA")
    rate, samples = wavfile.read(Path(os.environ["SPECTRAL_TEST_DATA"]) / name)
    return samples / np.float32(32768), rate


def percent(truths):
    return f"{100 * truths.mean():.1f}%" if truths.size else ""


def pitch():
    columns = ["voiced where pYIN is sure", "of all it voices", "within 50 cents", "us a frame", "`yin`", "speed-up"]
    table("recording", *columns)
    ours = cs.Pitch()
    for name in "flute-A4.wav", "sax-phrase-short.wav", "carnatic.wav", "jfk.wav":
        y, rate = recording(name)
        options = {"sr": rate, "fmin": 50, "fmax": 2000, "hop_length": rate // 100}
        # The power of two that is nearest to our own frame.
        options["frame_length"] = 1 << round(np.log2(0.058 * rate))
        expected, voiced, probability = librosa.pyin(y, **options)
        hz = ours(y, rate).frequency
        found = np.isfinite(hz)
        sure, near = found[voiced & (probability > 0.5)], abs(1200 * np.log2(hz / expected))[found & voiced] < 50
        assert sure.sum() >= 0.9 * sure.size and near.mean() >= 0.95, name
        assert name != "jfk.wav" or found[voiced].mean() >= 0.7
        y = np.resize(y, 30 * rate)
        calls = (lambda y=y, rate=rate: ours(y, rate), lambda y=y, options=options: librosa.yin(y, **options))
        own, peer = (1e6 * median_seconds(call) / 3001 for call in calls)
        row(name, percent(sure), percent(found[voiced]), percent(near), own, peer, f"{peer / own:.1f}x")


def si_sdr(result, clean):
    target = clean * (result @ clean) / (clean @ clean)
    return 10 * np.log10(target @ target / np.sum((result - target) ** 2))


def denoise():
    import noisereduce

    speech, rate = recording("jfk.wav")
    speech, white = np.float64(speech), RANDOM.standard_normal(len(speech))
    noises = {
        "white": white,
        "rumble": signal.sosfilt(signal.butter(2, 200, fs=rate, output="sos"), white),
        "hum": sum(np.sin(2 * np.pi * 50 * number * np.arange(len(speech)) / rate) / number for number in range(1, 9)),
    }
    tracking = cs.Filter(mode="wiener", sigma=-1)
    ours = cs.Frames(frame_size=640, tail="pad") | cs.Fft() | tracking | cs.Ifft() | cs.OverlapAdd()
    inputs = {name: speech + each * np.sqrt(speech @ speech / (each @ each) / 10**0.5) for name, each in noises.items()}
    table("noise", "SI-SDR after `sigma=-1`, dB", "noisereduce", "noisereduce, stationary")
    for (name, noisy), least in zip([*inputs.items(), ("none", speech)], [12.5, 8, 8, 25], strict=True):
        results = [
            ours(noisy, rate),
            *(noisereduce.reduce_noise(noisy, rate, stationary=each) for each in (False, True)),
        ]
        own, *peers = (si_sdr(result, speech) for result in results)
        assert own > max(least, *peers), name
        row(name, own, *peers)
    own, peer = (
        median_seconds(call) for call in (lambda: ours(speech, rate), lambda: noisereduce.reduce_noise(speech, rate))
    )
    print(f"\n{len(speech) / rate / own:.0f} times real time, and noisereduce {len(speech) / rate / peer:.0f}")


def false_alarms():
    spectra = cs.Frames(frame_size=1024, overlap=0, center=False) | cs.Fft()
    chain = spectra | cs.Peaks(max_peaks=64, snr=8)
    snrs = np.concatenate([chain(RANDOM.standard_normal(1 << 25, np.float32))["snr"] for _ in range(30)])
    levels = [8, 10, 12, 13, 14, 15, 16]
    table("`snr`", *map(str, levels))
    row(
        "false peaks for each bin",
        *(f"{np.mean(snrs >= level) * len(snrs) / (30 * 513 << 15):.1e}" for level in levels),
    )


def kaldis_own(samples, rate):
    import kaldi_native_fbank as native

    options = native.FbankOptions()
    options.frame_opts.samp_freq, options.frame_opts.dither, options.mel_opts.num_bins = rate, 0, 80
    bank = native.OnlineFbank(options)
    bank.accept_waveform(rate, samples.tolist())
    bank.input_finished()
    return np.array([bank.get_frame(frame) for frame in range(bank.num_frames_ready)])


def features():
    table(
        "recording",
        "`fbank` from Kaldi's",
        "from torchaudio's",
        "in double",
        "`mfcc` from librosa's",
        "Kaldi's from double",
    )
    for name in "jfk.wav", "sax-phrase-short.wav", "carnatic.wav":
        y, rate = recording(name)
        options, x = {"num_mel_bins": 80, "sample_frequency": rate}, torch.from_numpy(32768 * y)[None]
        peers = [kaldis_own(32768 * y, rate), *(kaldi.fbank(each, **options).numpy() for each in (x, x.double()))]
        errors = [abs(cs.fbank(32768 * y, **options) - peer).max() for peer in peers]
        exact = abs(peers[0] - peers[2]).max()
        errors.append(abs(cs.mfcc(y=y, sr=rate) - librosa.feature.mfcc(y=y, sr=rate)).max())
        row(name, *(f"{error:.1e}" for error in [*errors, exact]))
        assert errors[2] < max(2e-3, exact) and errors[3] < 2e-3, name


def fbank():
    table("on", "rate", "length", "`fbank`, ms", "torchaudio", "speed-up")
    for device in ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]:
        waits = torch.cuda.synchronize if device == "cuda" else lambda: None
        for rate, seconds in (16000, 10), (16000, 1000), (44100, 300):
            x = torch.from_numpy(3000 * RANDOM.standard_normal((1, rate * seconds), np.float32)).to(device)
            options = {"num_mel_bins": 80, "sample_frequency": rate}
            calls = [lambda each=each, x=x, options=options: each.fbank(x, **options) for each in (cs, kaldi)]
            # Of millions of narrow bands of noise, a few are so weak that floats do not hold them.
            assert ((calls[0]() - calls[1]()).abs() < 2e-3).float().mean() > 0.9999
            own, peer = (1e3 * median_seconds(call, waits) for call in calls)
            name = torch.cuda.get_device_name() if device == "cuda" else "one thread"
            row(name, str(rate), f"{seconds} s", own, peer, f"{peer / own:.1f}x")


def main(names):
    torch.set_num_threads(1)
    print(f"{processor()}, librosa {librosa.__version__}, PyTorch {torch.__version__}")
    parts = {part.__name__: part for part in (pitch, denoise, false_alarms, features, fbank)}
    for name in names or parts:
        parts[name]()


main(sys.argv[1:])
