"""Each job of the command from end to end, against NumPy, SciPy or what the input was made of."""

import json
import re

import numpy as np
import pytest
from media import mel_bank, read_picture, save_film, save_picture, save_sound, stft, texture, tone, whisper_features
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal
from scipy.io import wavfile


def test_peaks_are_the_tones_of_a_sound(shell):
    save_sound(shell, "in.wav", tone(1000) + tone(2500, level=0.05))
    peaks = shell.table(shell.command("peaks in.wav --frame-size 400 --max-peaks 2 --no-center"))
    assert peaks["frequency"] == pytest.approx([1000, 2500] * 77, abs=0.01)
    assert peaks["level"] == pytest.approx(20 * np.log10([0.5, 0.05] * 77), abs=0.01)
    assert peaks["time"][::2] == pytest.approx(np.arange(200, 7801, 100) / 8000)


def test_peaks_are_the_gratings_of_a_picture(shell):
    y, x = np.mgrid[:64, :96]
    save_picture(shell, "in.png", np.uint8(128 + 100 * np.cos(2 * np.pi * (x / 8 + y / 4))))
    lines = [json.loads(line) for line in shell.command("peaks in.png --format jsonl").splitlines()]
    assert [value for line in lines for value in (line["fx"], line["fy"])] == pytest.approx(
        [1 / 8, 1 / 4] * 6, abs=1e-3
    )


def test_a_spectrogram_is_the_stft_with_its_axes(shell, rng, error):
    save_sound(shell, "in.wav", samples := np.float32(rng.standard_normal((90000, 2))))
    shell.command("spectrogram in.wav --frame-size 256 --output complex -o out.npz")
    arrays = shell.load("out.npz")
    assert error(arrays["values"], stft(samples, 256, 64)) < 2e-6
    assert arrays["time"] == pytest.approx(np.arange(1407) * 64 / 8000, abs=1e-9)
    assert arrays["frequency"].tolist() == np.fft.rfftfreq(256, 1 / 8000).tolist()
    assert arrays["channel"].tolist() == [0, 1]


@pytest.mark.parametrize("name, level", [("out.png", 0.5), ("out.jpg", 1e-5)])
def test_a_spectrogram_shows_a_sweep_at_any_level(shell, name, level):
    save_sound(shell, "in.wav", np.float32(level * signal.chirp(np.arange(32000) / 8000, 0, 4, 4000)))
    shell.command("spectrogram in.wav --no-axes --colormap gray --width 200 --height 100 -o", name)
    picture = read_picture(shell, name)[:, 10:-10, 1]
    assert picture.argmax(axis=0) == pytest.approx(99.5 - np.arange(10, 190) / 2, abs=1.6)
    assert picture.max(axis=0).min() > 220
    assert np.median(picture) < 60


def test_averaged_spectra_fill_the_picture(shell):
    save_sound(shell, "in.wav", tone(1020, 2.5))
    shell.command("spectrogram in.wav --interval 1s --no-axes --colormap gray --width 200 --height 100 -o out.png")
    assert read_picture(shell, "out.png")[74, :, 1].min() > 220


def test_a_mosaic_has_the_shape_of_its_picture(shell, rng):
    save_picture(shell, "in.png", texture(rng, 64, 256))
    shell.command("spectrogram in.png --no-axes --colormap gray -o out.png")
    lines, columns = np.nonzero(read_picture(shell, "out.png")[..., 1] > 40)
    assert (np.ptp(columns) + 1) / (np.ptp(lines) + 1) == pytest.approx(4, abs=0.05)


def test_the_spectrum_is_welchs(shell, rng):
    save_sound(shell, "in.wav", samples := np.float32(rng.standard_normal((50000, 2))))
    table = shell.table(shell.command("spectrum in.wav --frame-size 512 --scaling density -o - -o out.npy"))
    hz, density = signal.welch(np.float64(samples.T), 8000, nperseg=512, detrend=False)
    assert table["frequency"].tolist() == 2 * hz.tolist()
    assert table["channel"].tolist() == [0] * 257 + [1] * 257
    assert table["level"] == pytest.approx(10 * np.log10(density).ravel(), abs=1e-3)
    assert np.array_equal(shell.load("out.npy").ravel(), np.float32(table["level"]))


def test_the_plot_fills_its_frame_and_marks_the_peaks(shell, rng):
    save_sound(
        shell, "in.wav", tone(1000, 9) + tone(3000, 9, level=0.02) + np.float32(1e-3 * rng.standard_normal(72000))
    )
    shell.command("spectrum in.wav -o out.png")
    shell.command("spectrum in.wav --threshold 0 -o bare.png")
    marked, bare = (np.int32(read_picture(shell, name)) for name in ["out.png", "bare.png"])
    lines, columns = np.nonzero(bare[..., 0] - bare[..., 2] > 80)
    assert np.ptp(lines) > 0.7 * 500
    assert np.ptp(columns) > 0.9 * 1200
    places = columns.min() + np.ptp(columns) * np.array([0.25, 0.75])
    assert columns[lines.argmin()] == pytest.approx(places[0], abs=2)
    distances = abs(np.nonzero((marked != bare).any(axis=2))[1][:, None] - places)
    assert distances.min(axis=0).max() < 1
    assert distances.min(axis=1).max() < 40


def test_features_are_log_mel_bands(shell, rng):
    save_sound(shell, "in.wav", samples := np.float32(rng.standard_normal(30000)), 22050)
    shell.command("features in.wav --bands 40 -o out.npy")
    expected = 10 * np.log10(abs(stft(samples, 2048, 512)) ** 2 @ mel_bank(22050, 2048, 40).T)
    assert shell.load("out.npy")[:, 0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    "options, bands, length", [("whisper", 80, 90001), ("whisper-v3", 128, 90001), ("whisper --pad 30", 80, 480000)]
)
def test_the_presets_are_whispers(shell, rng, options, bands, length):
    samples = np.int16(9000 * rng.standard_normal((90001, 2)) * np.geomspace(0.5, 1e-4, 90001)[:, None])
    save_sound(shell, "in.wav", samples, 16000)
    shell.command(f"features in.wav -o out.npy --preset {options}")
    expected = whisper_features(np.pad(samples.mean(axis=1) / 32768, (0, length - 90001)), bands)
    assert shell.load("out.npy").shape == (bands, length // 160)
    assert abs(shell.load("out.npy") - expected).max() < 1e-4


def test_padding_cuts_a_longer_sound_and_says_so(tool, rng):
    save_sound(tool, "in.wav", samples := np.float32(rng.standard_normal(40000)), 16000)
    done = tool.run("cudaspectral", *"features --preset whisper --pad 2 in.wav -o out.npz".split())
    assert "only its first 2 s" in done.stderr
    arrays = tool.load("out.npz")
    assert abs(arrays["values"] - whisper_features(samples[:32000])).max() < 1e-4
    assert (len(arrays["frequency"]), len(arrays["time"])) == (80, 200)


@pytest.mark.parametrize("made", ["-ar 44100 -ac 2 in.mp3", "-ar 8000 in.flac", "-ar 48000 -ac 6 in.wav", "in.opus"])
def test_other_rates_give_the_features_of_whispers_loader(tool, made):
    tool.ffmpeg(f"-f lavfi -i anoisesrc=d=2:c=brown:a=0.2:seed=1 -af tremolo=3:1 {made}")
    name = made.split()[-1]
    tool.command("features --preset whisper -o out.npy", name)
    loaded = np.frombuffer(tool.ffmpeg(f"-i {name} -f s16le -ac 1 -acodec pcm_s16le -ar 16000 -"), "<i2") / 32768
    assert abs(tool.load("out.npy") - whisper_features(loaded)).mean() < 0.002


def test_a_filter_removes_its_band(shell):
    save_sound(shell, "in.wav", tone(500, 3) + tone(2000, 3, level=0.3))
    shell.command("filter in.wav --min-frequency 1.5k --max-frequency 2.5k --invert -o out.wav")
    rate, result = wavfile.read(shell.folder / "out.wav")
    assert (rate, len(result)) == (8000, 24000)
    assert abs(result - tone(500, 3))[2048:-2048].max() < 1e-5


@pytest.mark.parametrize("taps, options", [(1, ""), (3000, ""), (300_000, ""), (700, "--frame-size 100")])
def test_convolve_is_scipys(shell, rng, error, taps, options):
    save_sound(shell, "in.wav", samples := np.float32(rng.standard_normal((20000, 2))))
    save_sound(shell, "hall.wav", response := np.float32(rng.standard_normal((taps, 2))))
    shell.command(f"convolve --taps-location hall.wav in.wav -o out.wav {options}")
    expected = signal.fftconvolve(np.float64(samples), response, axes=0)
    assert error(wavfile.read(shell.folder / "out.wav")[1], expected) < 5e-6


def test_clipping_is_reported(tool):
    save_sound(tool, "in.wav", samples := np.int16([1000, 20000, -20000, 7]))
    done = tool.run("cudaspectral", *"convolve --taps 2,0 --tail drop in.wav -o out.wav".split())
    assert "2 samples were clipped, by up to 1.8 dB" in done.stderr
    assert wavfile.read(tool.folder / "out.wav")[1].tolist() == np.clip(2.0 * samples, -32768, 32767).tolist()


def test_denoise_is_a_wiener_filter_of_tiles(shell, rng):
    save_picture(shell, "in.png", noisy := texture(rng, 64, 96))
    shell.command("denoise in.png --sigma 0.05 --tile-width 16 -o out.png")
    window = np.outer(*2 * [np.sin(np.pi * (np.arange(16) + 0.5) / 16)])
    tiles = sliding_window_view(noisy / 255, (16, 16))[::8, ::8]
    means = tiles.mean(axis=(2, 3), keepdims=True)
    bins = np.fft.rfft2((tiles - means) * window)
    gains = np.maximum(0, 1 - 2 * 0.05**2 * (window**2).sum() / abs(bins) ** 2)
    gains[..., 0, 0] = 1
    expected = np.zeros(noisy.shape)
    rebuilt = (np.fft.irfft2(bins * gains) + means * window) * window
    for row, column in np.ndindex(bins.shape[:2]):
        expected[8 * row :, 8 * column :][:16, :16] += rebuilt[row, column]
    assert abs(read_picture(shell, "out.png") - 255 * expected.clip(0, 1))[8:-8, 8:-8].max() < 0.501


def test_dtmf_names_every_key(shell, rng):
    keys = rng.permutation(16)
    pairs = [([697, 770, 852, 941][key // 4], [1209, 1336, 1477, 1633][key % 4]) for key in keys]
    presses = [np.pad(sum(tone(hz, 0.08, 44100, 0.2) for hz in pair), (0, 5292)) for pair in pairs]
    save_sound(shell, "in.wav", np.concatenate(presses), 44100)
    lines = [json.loads(line) for line in shell.command("dtmf in.wav --to jsonl").splitlines()]
    assert [line["key"] for line in lines] == ["123A456B789C*0#D"[key] for key in keys]
    assert [line["time"] for line in lines] == pytest.approx(0.2 * np.arange(16) + 0.02, abs=0.021)


def test_delay_finds_each_channels(shell, rng):
    first = np.float32(rng.standard_normal(20000))
    save_sound(shell, "in.wav", np.stack([first, np.roll(first, 7), np.roll(first, -30)], axis=1))
    delays = shell.table(shell.command("delay in.wav --interval 0"))
    assert delays["channel"].tolist() == [1, 2]
    assert delays["delay"] * 8000 == pytest.approx([7, -30], abs=0.05)


def test_the_alarm_names_the_second_and_the_channel(shell, rng):
    samples = np.float32(0.01 * rng.standard_normal((40000, 5)))
    samples[18000:22000, 3] += tone(1500, 0.5, level=0.1)
    save_sound(shell, "in.wav", samples)
    alarms = shell.table(shell.command("alarm in.wav --threshold -30"))
    assert (np.floor(alarms["time"]).tolist(), alarms["channel"].tolist()) == ([2], [3])
    assert (alarms["frequency"][0], alarms["level"][0]) == pytest.approx((1500, -20), abs=0.3)


def test_piv_measures_each_pair_of_a_folder(shell, rng):
    first, third = texture(rng, 96, 128), texture(rng, 96, 128)
    for number, picture in enumerate([first, np.roll(first, (2, -3), (0, 1)), third, np.roll(third, 4, 1)]):
        save_picture(shell, f"frames/{number + 8}.png", picture)
    vectors = shell.table(shell.command("piv frames -o - -o arrows%02d.png"))
    assert vectors["dx"] == pytest.approx([-3] * 165 + [4] * 165, abs=0.3)
    assert vectors["dy"] == pytest.approx([2] * 165 + [0] * 165, abs=0.3)
    assert sorted(file.name for file in shell.folder.iterdir()) == ["arrows00.png", "arrows01.png", "frames"]
    assert shell.table(shell.run("sh", "-c", "cudaspectral piv frames/*").stdout)["dx"].tolist() == list(vectors["dx"])


def test_motion_follows_a_pan(shell, rng):
    scene = texture(rng, 128, 160)
    save_film(shell, "in.y4m", [scene[n : n + 64, n * n : n * n + 96] for n in range(4)])
    vectors = shell.table(shell.command("motion in.y4m"))
    assert vectors["time"] == pytest.approx(np.repeat([0.1, 0.2, 0.3], 6))
    assert vectors["dx"] == pytest.approx(np.repeat([-1, -3, -5], 6), abs=0.3)
    assert vectors["dy"] == pytest.approx([-1] * 18, abs=0.3)


def test_info_agrees_with_the_machine(shell):
    lines = shell.command("info")
    has_gpu = (
        shell.launch("audiotestsrc num-buffers=1 ! cudaframer backend=cuda ! fakesink", check=False).returncode == 0
    )
    assert re.search(r"^GPU 0: .*a kernel runs$" if has_gpu else r"^GPU.*(none|not usable): \w", lines, re.M)
    with open("/proc/cpuinfo") as processor:
        assert ("avx2" in processor.read()) == bool(re.search(r"^CPU: +AVX", lines, re.M))


@pytest.mark.parametrize("seed", range(4))
def test_an_excerpt_is_that_part_alone_at_its_own_times(shell, rng, error, seed):
    rng = np.random.default_rng([seed, rng.integers(1 << 30)])
    rate, channels = int(rng.choice([8000, 11025, 48000])), rng.integers(1, 5)
    first, count = rng.integers(0, 90000), rng.integers(300, 90000)
    save_sound(shell, "in.wav", samples := rng.integers(-9000, 9000, (150_000, channels), np.int16), rate)
    job = f"spectrogram --frame-size 128 --output complex --start {first / rate} --duration {count / rate} -o out.npz"
    shell.run("sh", "-c", f"cat in.wav | cudaspectral {job} -" if seed % 2 else f"cudaspectral {job} in.wav")
    arrays = shell.load("out.npz")
    assert error(arrays["values"], stft(samples[first:][:count] / 32768, 128, 32)) < 2e-6
    assert arrays["time"] * rate == pytest.approx(first + 32 * np.arange(len(arrays["time"])), abs=1e-3)
