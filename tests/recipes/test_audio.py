import json
import shutil

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal
from scipy.io import wavfile

MAIN_JOB = "cudaframer frame-size=400 hop-size=50 fft-size=2048 ! cudafft ! cudapeak"


def test_the_flute_plays_an_a_in_one_run(shell, data):
    name = "my \"flute\" ! a\\b, 'ü'.wav"
    shutil.copy(data / "flute-A4.wav", shell.folder / name)
    done = shell.recipe("peaks", name)
    route = "fused" if shell.backend == "cuda" else "simd"
    assert done.stderr == f"cudaframer!cudafft!cudapeak ran on {shell.backend}, route {route}\n"
    peaks = shell.table(done.stdout)
    assert np.median(peaks["frequency"][abs(peaks["time"] - 0.6) < 0.1]) == pytest.approx(443.6, abs=2)


def test_a_long_frame_resolves_two_tones(shell, data):
    line = f"filesrc location={data}/sine-440-490.wav ! decodebin ! cudaframer frame-size=8192 ! cudafft"
    peaks = shell.peaks(f"{line} ! cudapeak max-peaks=2")
    assert sorted(peaks["frequency"][peaks["frame"] == 11]) == pytest.approx([440, 490], abs=0.1)


def test_each_channel_has_its_dtmf_tones(shell, data):
    peaks = shell.peaks(f"filesrc location={data}/stereo_dtmf_tones.wav ! decodebin ! {MAIN_JOB} max-peaks=2")
    for channel, time, tones in [(0, 0.5, [697, 1209]), (1, 2.5, [697, 1336])]:
        found = peaks["frequency"][(peaks["channel"] == channel) & (abs(peaks["time"] - time) < 0.4)]
        assert np.median(np.sort(found.reshape(-1, 2)), axis=0) == pytest.approx(tones, abs=2)


def test_an_iq_file_has_three_carriers(shell, data):
    caps = "audio/x-raw,format=F32LE,channels=2,rate=1000000,layout=interleaved"
    job = MAIN_JOB.replace("cudaframer", "cudaframer iq=true center-frequency=433e6")
    peaks = shell.peaks(f"filesrc location={data}/three_channels.cf32 ! {caps} ! {job} max-peaks=3 min-distance=100")
    assert sorted(peaks["frequency"][peaks["frame"] == 8]) == pytest.approx([432.76e6, 433.04e6, 433.24e6], abs=5e3)


def test_silence_gives_a_header_alone(shell):
    assert len(shell.peaks("audiotestsrc wave=silence num-buffers=9 ! cudaframer ! cudafft ! cudapeak")["time"]) == 0


def test_the_generated_sound_is_440_hz(shell):
    assert np.median(shell.table(shell.recipe("peaks").stdout)["frequency"]) == pytest.approx(440, abs=0.1)


def test_the_defaults_are_librosas_stft(shell, rng, error):
    samples = rng.standard_normal((20000, 2)).astype(np.float32)
    frames = sliding_window_view(np.pad(samples, [(1024, 1024), (0, 0)]), 2048, axis=0)[::512]
    actual = shell.array(f"{shell.wav(samples, 22050)} ! cudaframer ! cudafft")
    assert actual.dtype == np.complex64
    assert error(actual, np.fft.rfft(frames * signal.get_window("hann", 2048))) < 2e-6


@pytest.mark.parametrize(
    "name, scipys",
    [
        ("hamming", "hamming"),
        ("blackman", "blackman"),
        ("blackman-harris", "blackmanharris"),
        ("flattop", "flattop"),
        ("kaiser", ("kaiser", 8.6)),
        ("kaiser window-param=0", ("kaiser", 0)),
        ("kaiser window-param=700", ("kaiser", 700)),
        ("tukey", ("tukey", 0.5)),
    ],
)
def test_windows_are_scipys(shell, name, scipys):
    line = f"{shell.wav(np.ones(101, np.float32), 8000)} ! cudaframer frame-size=101 center=false window={name}"
    assert shell.array(line)[0, 0] == pytest.approx(signal.get_window(scipys, 101), abs=1e-7)


def test_speech_has_scipys_density(shell, data, error):
    rate, samples = wavfile.read(data / "jfk.wav")
    framer = "cudaframer frame-size=400 center=false remove-mean=true overlap=0.5"
    actual = shell.array(
        f"filesrc location={data}/jfk.wav ! decodebin ! {framer} ! cudafft output=power scaling=density"
    )
    assert error(actual.mean(axis=0, dtype=float)[0], signal.welch(samples / 32768, rate, nperseg=400)[1]) < 2e-6


def test_text_and_npy_hold_the_same_peaks(shell, rng):
    line = f"{shell.wav(rng.standard_normal(3000).astype(np.float32), 8000)} ! {MAIN_JOB} max-peaks=3"
    slots = shell.array(line)
    assert slots.shape == (61, 1, 3, 4)
    lines = [json.loads(each) for each in shell.launch(f"{line} ! peakenc format=jsonl ! fdsink").stdout.splitlines()]
    table = shell.peaks(line)
    for index, name in [(0, "frequency"), (2, "level"), (3, "phase")]:
        assert np.array_equal(np.float32([each[name] for each in lines]), slots[..., index].ravel())
        assert np.array_equal(np.float32(table[name]), slots[..., index].ravel())
