"""cudabands, against the standards' formulas and tables."""

import re

import numpy as np
import pytest
from scipy import signal

# The nominal centres of IEC 61260-1, with the A and C weightings of IEC 61672-1 in dB.
TABLE = {31.5: (-39.4, -3.0), 125: (-16.1, -0.2), 1000: (0, 0), 4000: (1.0, -0.8), 16000: (-6.6, -8.5)}


def noise(shell, rng, size, rate, channels=1):
    """The start of a pipeline with the spectra of five frames, and their power."""
    frames = rng.uniform(-0.5, 0.5, (5, size, channels)).astype("f4")
    line = f"{shell.wav(frames.reshape(-1, channels), rate)} ! cudaframer frame-size={size} overlap=0 center=false"
    return line, abs(np.fft.rfft(frames.transpose(0, 2, 1) * signal.get_window("hann", size))) ** 2


def warning_of(shell, line):
    return "".join(re.findall(r"WARNING: .*", shell.run("gst-launch-1.0", *f"{line} ! fakesink".split()).stdout))


@pytest.mark.parametrize("seed", range(6))
def test_octaves_hold_the_power_between_their_edges(shell, rng, error, seed):
    rng = np.random.default_rng([seed, rng.integers(2**32)])
    size, rate = [400, 1102, 2048, 2205, 8192, 30000][seed], rng.choice([8000, 44100, 48000, 96000])
    bank, step = [("third-octave", 1), ("octave", 3)][rng.integers(2)]
    line, power = noise(shell, rng, size, rate, channels=2)
    centres = 1000 * 10 ** (np.arange(-17 if step == 1 else -15, 30, step) / 10)
    centres = centres[centres * 10 ** (step / 20) <= rate / 2]
    # The power up to a frequency rises linearly through each bin.
    edges = np.clip((np.arange(size // 2 + 2) - 0.5) * rate / size, 0, rate / 2)
    up_to = np.pad(power.cumsum(-1), [(0, 0), (0, 0), (1, 0)])
    low, high = (
        np.apply_along_axis(lambda row, at=at: np.interp(at, edges, row), -1, up_to)
        for at in (centres / 10 ** (step / 20), centres * 10 ** (step / 20))
    )
    fft = rng.choice(["complex", "magnitude", "power", "db"])
    bands = shell.array(f"{line} ! cudafft output={fft} ! cudabands bank={bank}")
    assert error(bands / (high - low), np.ones_like(low)) < 2e-5


@pytest.mark.parametrize("nominal", TABLE)
def test_a_tone_has_the_level_of_the_standards_table(shell, nominal):
    exact = 1000 * 10 ** (round(10 * np.log10(nominal / 1000)) / 10)
    source = shell.wav(np.sin(2 * np.pi * exact * np.arange(65536) / 48000).astype("f4"), 48000)
    for weighting, level in zip(["none", "a", "c"], [0, *TABLE[nominal]], strict=True):
        bands = shell.array(
            f"{source} ! cudaframer frame-size=65536 center=false ! cudafft scaling=density ! cudabands output=db "
            f"frequency-weighting={weighting} min-frequency={nominal} max-frequency={nominal}"
        )
        assert bands.shape == (1, 1, 1)
        assert bands.item() + 10 * np.log10(48000 / 65536) == pytest.approx(level - 3.0103, abs=0.06)


def test_chroma_names_each_note(shell):
    time = np.arange(4096) / 22050
    scale = np.concatenate([np.sin(2 * np.pi * 440 * 2 ** ((note - 9) / 12) * time) for note in range(12)])
    line = f"{shell.wav(scale.astype('f4'), 22050)} ! cudaframer frame-size=4096 overlap=0 center=false ! cudafft"
    assert shell.array(f"{line} ! cudabands bank=chroma")[:, 0].argmax(-1).tolist() == list(range(12))


@pytest.mark.parametrize("size, rate", [(400, 16000), (2048, 22050), (1103, 44100)])
def test_chroma_is_librosas_bank(shell, rng, error, size, rate):
    librosa = pytest.importorskip("librosa")
    line, power = noise(shell, rng, size, rate)
    expected = power @ librosa.filters.chroma(sr=rate, n_fft=size, tuning=0).T
    assert error(shell.array(f"{line} ! cudafft ! cudabands bank=chroma"), expected) < 2e-6


def test_chroma_of_a_click_has_the_sums_of_librosas_bank(shell, error):
    # librosa.filters.chroma(sr=16000, n_fft=400).sum(1), of librosa 0.11.0.
    sums = [11.748157, 11.913559, 12.267555, 12.685887, 13.037684, 13.424848]
    sums += [13.800597, 14.173358, 14.363568, 14.6914, 15.157539, 14.122837]
    line = (
        f"{shell.wav(np.eye(1, 400, dtype='f4')[0], 16000)} ! cudaframer frame-size=400 center=false window=rectangular"
    )
    assert error(shell.array(f"{line} ! cudafft ! cudabands bank=chroma")[0, 0], np.array(sums)) < 2e-6


@pytest.mark.parametrize("shape, order", [((7, 201), "C"), ((7, 201), "F"), ((1, 201), "C"), ((500, 201), "C")])
def test_a_file_is_a_matrix_on_the_power(shell, rng, error, shape, order):
    line, power = noise(shell, rng, 400, 16000)
    bank = rng.uniform(0, 1, shape) * (np.arange(201) < rng.integers(1, 250, (shape[0], 1)))
    bank[1:2] = 0
    np.save(shell.folder / "bank.npy", np.asarray(bank, order=order))
    for output, unit in {
        "power": lambda x: x,
        "db": lambda x: 10 * np.log10(x),
        "log10": np.log10,
        "ln": np.log,
    }.items():
        bands = shell.array(f"{line} ! cudafft ! cudabands bank=file location=bank.npy output={output}")
        assert error(bands, unit(np.maximum(power @ bank.T, 1e-10))) < 2e-6


@pytest.mark.parametrize(
    "bank, settings, cause",
    [
        (np.ones((201, 3)), "bank=file location=bank.npy", "save it transposed"),
        (np.ones((3, 200)), "bank=file location=bank.npy", "shape (3, 200), and the input has 201 bins"),
        (np.ones((2, 2, 201)), "bank=file location=bank.npy", "is not (bands, bins)"),
        (np.ones((3, 201), complex), "bank=file location=bank.npy", "complex weights"),
        (np.full((3, 201), np.nan), "bank=file location=bank.npy", "not finite"),
        (0, "bank=file location=lost.npy", "location=lost.npy cannot be used"),
        (0, "bank=file", "set location"),
        (0, "min-frequency=0", "min-frequency=0"),
        (0, "min-frequency=9000", "no whole band"),
        (0, "bank=chroma max-frequency=900", "set them on cudafft"),
    ],
)
def test_what_cannot_work_is_named(shell, rng, bank, settings, cause):
    np.save(shell.folder / "bank.npy", bank)
    done = shell.launch(f"{noise(shell, rng, 400, 16000)[0]} ! cudafft ! cudabands {settings} ! fakesink", check=False)
    assert done.returncode != 0
    assert cause in done.stderr


def test_the_advice_on_narrow_bands_helps(shell):
    line = "audiotestsrc num-buffers=20 ! cudaframer frame-size={} ! cudafft ! cudabands {}"
    size, lowest = re.search(r"to (\d+), or set (\S+)", warning_of(shell, line.format(2048, ""))).groups()
    assert warning_of(shell, line.format(size, "")) == warning_of(shell, line.format(2048, lowest)) == ""
    assert "set bank=file" in warning_of(shell, line.format(size, "location=bank.npy"))


def test_bands_fuse_and_go_on_from_a_stored_stream(shell, rng, error):
    line = f"{noise(shell, rng, 2048, 48000)[0]} ! cudafft ! cudabands bank=octave"
    messages = shell.run("gst-launch-1.0", "-m", *f"{line} ! gdppay ! filesink location=bands.gdp".split()).stdout
    assert re.search(r'steps=\(string\)"?cudaframer\\?!cudafft\\?!cudabands"?, kernels=\(int\)1;', messages)
    mean = shell.array("filesrc location=bands.gdp ! gdpdepay ! cudaaverage")
    assert error(mean[0], shell.array(line).mean(0)) < 2e-6
