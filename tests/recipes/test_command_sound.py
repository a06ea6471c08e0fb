"""Pitch, noise, bursts and convolution, as whole jobs."""

import csv
import io
import json

import numpy as np
import pytest
from media import read_picture, save_film, save_sound, texture, tone
from scipy import signal
from scipy.io import wavfile


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_pitch_names_the_note_of_each_voiced_frame(shell):
    notes = [tone(hz, 0.3) for hz in (65.406, 440 * 2 ** (25 / 1200), 1661.22 * 2 ** (-40 / 1200), 0)]
    save_sound(shell, "in.wav", np.concatenate(notes))
    rows = rows_of(shell.command("pitch in.wav"))
    assert list(rows[0]) == ["frame", "time", "channel", "frequency", "clarity", "note", "cents"]
    assert [float(row["time"]) for row in rows] == pytest.approx(np.arange(121) / 100)
    assert [row["note"] for row in rows[15::30]] == ["C2", "A4", "G#6", "nan"]
    assert [float(row["cents"]) for row in rows[15::30]] == pytest.approx([0, 25, -40, np.nan], abs=1, nan_ok=True)
    plain = shell.launch("filesrc location=in.wav ! wavparse ! cudapitch ! peakenc ! fdsink").stdout
    assert rows_of(plain) == [{name: row[name] for name in list(row)[:5]} for row in rows]
    lines = [json.loads(line) for line in shell.command("pitch in.wav --a4 415.3 --to jsonl").splitlines()]
    assert [line["note"] for line in lines[15::30]] == ["C#2", "A#4", "A6", None]


def test_the_pitch_of_a_flute_is_its_spectrums(shell, data):
    shell.command("pitch -o out.npy", data / "flute-A4.wav")
    slots = shell.load("out.npy")[:, 0, 0]
    assert np.isfinite(slots[:, 0]).mean() > 0.98
    # To a cent, at the centre of 8192 samples from 0.5 s on.
    assert slots[59, 0] == pytest.approx(443.6, rel=1 / 1731)


def si_sdr(result, clean):
    target = clean * (result @ clean) / (clean @ clean)
    return 10 * np.log10(target @ target / np.sum((result - target) ** 2))


def test_denoise_needs_no_tuning_for_speech(shell, rng, data):
    rate, speech = wavfile.read(data / "jfk.wav")
    speech, white = speech / 32768, rng.standard_normal(len(speech))
    rumble = signal.sosfilt(signal.butter(2, 200, fs=rate, output="sos"), white)
    hum = sum(np.sin(2 * np.pi * 50 * number * np.arange(len(speech)) / rate) / number for number in range(1, 9))
    noisy = [speech + noise * np.sqrt(speech @ speech / (noise @ noise) / 10**0.5) for noise in (white, rumble, hum)]
    save_sound(shell, "in.wav", np.float32([*noisy, speech]).T, rate)
    shell.command("denoise in.wav -o out.wav")
    results = [si_sdr(channel, speech) for channel in np.float64(wavfile.read(shell.folder / "out.wav")[1].T)]
    assert all(np.greater(results, [5 + 7.5, 5 + 3, 5 + 3, 25])), results


def test_the_output_says_what_denoise_takes_of_a_video(tool, rng):
    save_sound(tool, "in.wav", tone(440, 0.3))
    save_film(tool, "in.y4m", [texture(rng, 32, 32)])
    tool.ffmpeg("-i in.y4m -i in.wav -c:v ffv1 -c:a copy in.mkv")
    tool.command("denoise in.mkv --reduction 0 -o out.wav")
    assert wavfile.read(tool.folder / "out.wav")[1] == pytest.approx(tone(440, 0.3), abs=1e-5)
    tool.command("denoise in.mkv -o out.png")
    assert read_picture(tool, "out.png").shape == (32, 32)
    assert "one kind at a time" in tool.failure("denoise in.mkv -o a.wav -o a.png", status=2)


@pytest.mark.parametrize("hz", [500, 3600])
@pytest.mark.parametrize("law", ["linear", "logarithmic"])
def test_a_tone_over_a_sloping_floor_is_the_only_peak(shell, rng, hz, law):
    def floor_db(at):
        return -40 * at / 4000 if law == "linear" else -20 * np.log10(np.maximum(at, 40) / 40)

    gains = 10 ** (floor_db(np.fft.rfftfreq(65536, 1 / 8000)) / 20)
    noise = np.fft.irfft(np.fft.rfft(0.1 * rng.standard_normal(65536)) * gains)
    # Under a Hann window, a bin holds 6 sigma^2 / size of noise, in the measure of a sine's squared amplitude.
    level = np.sqrt(6 * 0.01 / 1000 * 10 ** (floor_db(hz) / 10) * (10**1.5 - 1)) * (1 if hz % 8 == 0 else 1.18)
    save_sound(shell, "in.wav", np.float32(noise + tone(hz, 8.192, level=level)))
    peaks = shell.table(shell.command("peaks in.wav --frame-size 1000 --interval 10s --snr 10 --max-peaks 9"))
    assert list(peaks)[-3:] == ["level", "phase", "snr"]
    assert peaks["frequency"] == pytest.approx([hz], abs=2)
    assert peaks["snr"] == pytest.approx([15], abs=2)


def test_bursts_have_their_times_and_bands(shell, rng):
    time = np.arange(100_000) / 250e3
    iq = 0.01 * (rng.standard_normal(200_000).view(complex))
    band = signal.sosfilt(signal.butter(16, 10e3, fs=250e3, output="sos"), rng.standard_normal(200_000).view(complex))
    events = [(0.05, 0.1, 40e3, 0.5), (0.08, 0.25, -70e3, 0.3 * band), (0.2, 0.3, 40e3, 0.02), (0.35, 0.4, 99e3, 0.1)]
    for start, end, hz, envelope in events:
        iq += envelope * np.exp(2j * np.pi * hz * time) * ((time >= start) & (time < end))
    np.complex64(iq).tofile(shell.folder / 'a "b".cf32')
    options = """--rate 250k --center-frequency 433M 'a "b".cf32' """
    found = shell.table(shell.command(f"bursts {options} -o - -o out.sigmf-meta"))
    assert list(found) == ["start", "end", "channel", "center", "bandwidth", "snr"]
    assert found["start"] == pytest.approx([event[0] for event in events], abs=1.1e-3)
    assert found["end"] == pytest.approx([event[1] for event in events], abs=2e-3)
    assert found["center"] - 433e6 == pytest.approx([event[2] for event in events], abs=500)
    assert found["bandwidth"] == pytest.approx([500, 20e3, 500, 500], rel=0.1, abs=300)
    assert found["snr"][2:] == pytest.approx(10 * np.log10(np.array([2, 50]) * 512 / 1.5 / np.log(2)) + 1, abs=1.5)
    metadata = json.loads((shell.folder / "out.sigmf-meta").read_text())
    assert [metadata["global"][f"core:{name}"] for name in ("dataset", "datatype")] == ['a "b".cf32', "cf32_le"]
    notes = metadata["annotations"]
    assert [note["core:sample_start"] for note in notes] == pytest.approx(found["start"] * 250e3)
    assert [note["core:freq_upper_edge"] - note["core:freq_lower_edge"] for note in notes] == pytest.approx(
        found["bandwidth"]
    )
    assert shell.table(shell.command("bursts out.sigmf-meta --max-gap 110ms"))["end"] == pytest.approx(
        [0.25, 0.3, 0.4], abs=2e-3
    )


def test_a_response_of_another_rate_keeps_its_gain_and_its_delay(shell, rng, error):
    for rate in 44100, 6000:
        time = np.arange(rate // 10) / rate
        save_sound(shell, "hall.wav", np.float32(np.exp(-(((time - 0.04) * 1500) ** 2)) * 1500 / rate), rate)
        save_sound(shell, "in.wav", samples := np.float32(rng.standard_normal(3000)))
        shell.command("convolve --location hall.wav in.wav -o out.wav")
        taps = np.exp(-(((np.arange(800) / 8000 - 0.04) * 1500) ** 2)) * 1500 / 8000
        assert error(wavfile.read(shell.folder / "out.wav")[1], np.convolve(samples, taps)) < 1e-4


def test_mono_becomes_stereo_and_iq_takes_complex_taps(shell, rng, error):
    save_sound(shell, "in.wav", samples := rng.integers(-9000, 9000, 3000, np.int16))
    np.save(shell.folder / "taps.npy", taps := rng.standard_normal((2, 50)) / 20)
    shell.command("convolve --taps-location taps.npy in.wav --depth float -o out.wav")
    expected = signal.fftconvolve(samples[None] / 32768, taps, axes=1).T
    assert error(wavfile.read(shell.folder / "out.wav")[1], expected) < 5e-6
    (iq := rng.standard_normal(4000, np.float32).view(np.complex64)).tofile(shell.folder / "in.cf32")
    np.save(shell.folder / "taps.npy", taps := taps[0] + 1j * taps[1])
    shell.command("convolve --taps-location taps.npy --rate 8k in.cf32 -o out.wav")
    assert error(wavfile.read(shell.folder / "out.wav")[1] @ [1, 1j], np.convolve(iq, taps)) < 5e-6
