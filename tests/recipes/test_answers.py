import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal
from scipy.io import wavfile


def bank(shell, settings):
    """The weights of cudamel: its answers to spectra that have a power of 1 in one bin."""
    np.eye(201, dtype=np.float32).tofile(shell.folder / "eye.raw")
    caps = (
        "application/x-spectral-bins,dimensions=1,rate=16000,iq=false,center-frequency=0,frame-size=400,hop-size=160,"
        "fft-size=400,window-offset=0,origin=0,taps=0,window=hann,window-param=0,output=power,scaling=none,"
        "min-db=-200,first-bin=0,bins=201,domain=spectrum,channel-numbers=<0>"
    )
    return shell.array(f"filesrc location=eye.raw blocksize=8040 ! {caps} ! cudamel {settings}")[:, 0].T


@pytest.mark.parametrize("bands", [80, 128])
def test_the_banks_are_whispers(shell, data, bands):
    assert abs(bank(shell, f"bands={bands}") - np.load(data / "whisper_mel_filters.npz")[f"mel_{bands}"]).max() < 1e-7


def test_htk_bands_are_triangles(shell):
    corners = np.geomspace(700 + 300, 700 + 6000, 22) - 700
    expected = [np.interp(np.arange(201) * 40, three, [0, 1, 0]) for three in sliding_window_view(corners, 3)]
    assert (
        abs(bank(shell, "bands=20 mel-scale=htk norm=none min-frequency=300 max-frequency=6000") - expected).max()
        < 1e-7
    )


def test_features_are_whispers(shell, data):
    shell.recipe("whisper", data / "jfk.wav", "out.npy")
    frames = sliding_window_view(np.pad(wavfile.read(data / "jfk.wav")[1] / 32768, 200, "reflect"), 400)[::160][:-1]
    power = abs(np.fft.rfft(frames * signal.get_window("hann", 400))) ** 2
    mel = np.log10(np.maximum(np.load(data / "whisper_mel_filters.npz")["mel_80"] @ power.T, 1e-10))
    assert abs(np.load(shell.folder / "out.npy") - (np.maximum(mel, mel.max() - 8) + 4) / 4).max() < 1e-4


def test_welch_is_scipys(shell, rng):
    shell.wav(samples := (rng.standard_normal((200_000, 2)) + 0.3).astype(np.float32), 8000)
    shell.recipe("welch", "in.wav", "out.npy")
    assert np.load(shell.folder / "out.npy")[0] == pytest.approx(
        signal.welch(samples.T.astype(float), 8000)[1], rel=1e-5
    )


def test_piv_agrees_with_openpiv(shell, data):
    vectors = shell.table(shell.recipe("piv", data / "piv_a.bmp", data / "piv_b.bmp", "out.png").stdout)
    assert len(vectors["dx"]) == 660
    assert [np.median(vectors["dx"]), np.median(vectors["dy"])] == pytest.approx([-0.09, 5.15], abs=0.1)
    assert shell.picture("out.png").shape == (369, 511)


@pytest.mark.parametrize("delay", [3.3, -0.5, 20.8])
def test_a_fraction_of_a_sample_is_found(shell, rng, delay):
    first = rng.standard_normal(48000)
    second = np.fft.irfft(np.fft.rfft(first) * np.exp(-2j * np.pi * np.fft.rfftfreq(48000) * delay))
    shell.wav(np.float32([first, second]).T, 16000)
    assert shell.table(shell.recipe("delay", "in.wav").stdout)["delay"] * 16000 == pytest.approx([delay] * 3, abs=0.05)


def test_the_dtmf_files_digits_are_decoded(shell, data):
    rate, samples = wavfile.read(data / "stereo_dtmf_tones.wav")
    expected = {0: "", 1: ""}
    for second in range(len(samples) // rate):
        for channel, levels in enumerate(abs(np.fft.rfft(samples[second * rate :][:rate].T))):
            row, column = levels[[697, 770, 852, 941]].argmax(), levels[[1209, 1336, 1477, 1633]].argmax()
            key = "123A456B789C*0#D"[4 * row + column]
            if levels.max() > 1e7 and not expected[channel].endswith(key):
                expected[channel] += key
    lines = [line.split(",") for line in shell.recipe("dtmf", data / "stereo_dtmf_tones.wav").stdout.split()[1:]]
    assert {own: "".join(key for _, channel, key in lines if int(channel) == own) for own in (0, 1)} == expected
    assert [expected[0][0], expected[1][0]] == ["1", "2"]


def test_the_tuner_is_not_misled_by_a_harmonic(shell):
    time = np.arange(44100) / 44100
    parts = [level * np.sin(2 * np.pi * 110.5 * number * time) for number, level in enumerate([0, 0.03, 0.2, 0.5, 0.1])]
    shell.wav(np.float32(sum(parts)), 44100)
    assert {line.split(",", 1)[1] for line in shell.recipe("tuner", "in.wav").stdout.split()[1:]} == {"110.50,A2,8"}


@pytest.mark.parametrize(
    "name, kind, scale, bias",
    [("cu8", "u1", 127, 127.5), ("cs8", "i1", 127, 0), ("cs16", "i2", 32767, 0), ("cf32", "f4", 1, 0)],
)
def test_carriers_are_listed_at_their_radio_frequencies(shell, rng, name, kind, scale, bias):
    iq = sum(0.3 * np.exp(2j * np.pi * share * np.arange(100_000)) for share in [-0.24, 0.11]).view(float)
    ((iq + 0.01 * rng.standard_normal(iq.size)) * scale + bias).astype(kind).tofile(shell.folder / f"in.{name}")
    peaks = shell.table(shell.recipe("sdr", f"in.{name}", "1e6", 433e6, "out.png").stdout)
    assert sorted(peaks["frequency"][peaks["level"] > -30]) == pytest.approx([432.76e6, 433.11e6], abs=50)


def test_the_alarm_names_the_one_loud_channel_of_64(shell, rng):
    samples = 0.01 * rng.standard_normal((16000, 64))
    samples[:, 41] += 0.3 * np.sin(2 * np.pi * 0.125 * np.arange(16000))
    shell.wav(np.float32(samples), 8000)
    peaks = shell.table(shell.recipe("vibration-alarm", "in.wav").stdout)
    assert list(peaks["channel"]) == [41, 41]
    assert peaks["frequency"] == pytest.approx([1000, 1000], abs=0.1)


def test_recipes_fall_back_on_test_sources(shell):
    assert shell.recipe("tuner").stdout.split()[1].endswith(",A3,0")
    assert shell.recipe("dtmf").stdout.split()[1].endswith(",0,5")
    assert shell.table(shell.recipe("delay").stdout)["delay"] == pytest.approx(0, abs=1e-7)
    assert set(shell.table(shell.recipe("vibration-alarm").stdout)["channel"]) == set(range(64))
    assert np.median(shell.table(shell.recipe("piv").stdout)["dx"]) == pytest.approx(-3, abs=0.5)
    assert shell.table(shell.recipe("sdr", "", 2048000, 1e8, "out.mkv").stdout)["frequency"][0] in [
        pytest.approx(1e8 + side * 3e5, abs=100) for side in (-1, 1)
    ]
    shell.recipe("whisper")
    assert np.load(shell.folder / "features.npy").shape[0] == 80
    shell.recipe("welch")
    assert np.load(shell.folder / "density.npy").shape == (1, 1, 129)
