import numpy as np
import pytest
from scipy import ndimage, signal
from scipy.io import wavfile

FIR = "cudaframer frame-size=4096 fft-size={} window=rectangular overlap=0 tail=pad ! cudafft ! cudafftfilter mode=fir"
BACK = "cudaifft ! cudaoverlapadd ! filesink location=out.raw"


def convolved(shell, samples, location, fft_size=8192):
    shell.launch(f"{shell.wav(samples, 8000)} ! {FIR.format(fft_size)} taps-location={location} ! {BACK}")
    return np.fromfile(shell.folder / "out.raw", np.float32).reshape(samples.shape)


def test_the_reverb_is_a_convolution(shell, data, error):
    shell.recipe("reverb", data / "impulse-response.wav", data / "flute-A4.wav", "out.wav")
    response, flute = (wavfile.read(data / name)[1] / 32768 for name in ["impulse-response.wav", "flute-A4.wav"])
    assert error(wavfile.read(shell.folder / "out.wav")[1], signal.fftconvolve(flute, response)) < 5e-6


def test_a_hundred_thousand_taps(shell, rng, error):
    samples = rng.standard_normal(150_000).astype(np.float32)
    np.save(shell.folder / "taps.npy", taps := rng.standard_normal(100_000))
    assert error(convolved(shell, samples, "taps.npy", 104_095), signal.fftconvolve(samples, taps)[:150_000]) < 5e-6


@pytest.mark.parametrize("kind", ["<f4", "<f8", ">f8", "fortran", "S16LE", "S24LE", "F32LE", "extensible"])
def test_taps_load_as_people_save_them(shell, rng, error, kind):
    channels = 3 if kind == "extensible" else 2
    samples = rng.standard_normal((5000, channels)).astype(np.float32)
    taps = rng.integers(-32768, 32768, (100, channels)).astype(np.int16)
    if kind.endswith("LE") or kind == "extensible":
        taps.tofile(shell.folder / "taps.raw")
        source = f"filesrc location=taps.raw ! rawaudioparse sample-rate=8000 num-channels={channels}"
        caps = "audio/x-raw,format=" + kind.replace("extensible", "S16LE")
        shell.launch(f"{source} ! audioconvert dithering=none ! {caps} ! wavenc ! filesink location=taps")
        assert ((shell.folder / "taps").read_bytes()[20:22] == b"\xfe\xff") == (kind == "extensible")
    else:
        with open(shell.folder / "taps", "wb") as file:
            np.save(file, np.asfortranarray(taps / 32768) if kind == "fortran" else (taps / 32768).astype(kind))
    assert error(convolved(shell, samples, "taps"), signal.fftconvolve(samples, taps / 32768, axes=0)[:5000]) < 5e-6


def test_a_bad_taps_file_is_named_with_its_fault(shell):
    (shell.folder / "empty.wav").touch()
    shell.wav(np.ones(0, np.int16), 8000, "silent.wav")
    shell.wav(np.ones(9, np.int16), 44100, "fast.wav")
    shell.wav(np.ones((9, 2), np.int16), 8000, "stereo.wav")
    np.save(shell.folder / "whole.npy", np.arange(9))
    (shell.folder / "cut.npy").write_bytes((shell.folder / "whole.npy").read_bytes().replace(b"<i8", b"<f8")[:-1])
    for name, cause in [
        ("missing.wav", "No such file"),
        ("empty.wav", "empty"),
        ("silent.wav", "empty"),
        ("fast.wav", "44100 Hz and the input's is 8000 Hz"),
        ("stereo.wav", "the taps have 2 channels"),
        ("whole.npy", "neither float32 nor float64"),
        ("cut.npy", "ends before"),
    ]:
        line = f"{shell.wav(np.ones(9, np.int16), 8000)} ! {FIR.format(8192)} taps-location={name} ! {BACK}"
        assert cause in shell.launch(line, check=False).stderr


@pytest.mark.parametrize("mode", ["wiener", "gate"])
def test_denoising_gains_7_db(shell, rng, mode):
    clean = 128 + 250 * ndimage.gaussian_filter(rng.standard_normal((256, 256)), 3)
    clean[60:150, 80:200] += 40
    noisy = np.clip(np.round(clean + 20 * rng.standard_normal(clean.shape)), 0, 255)
    tiler = "cudatile2d overlap=0.5 window=sine edges=reflect"
    shell.launch(f"{shell.gray(noisy)} ! {tiler} ! cudafft ! cudafftfilter mode={mode} sigma={20 / 255} ! {BACK}")
    result = np.fromfile(shell.folder / "out.raw", np.uint8).reshape(clean.shape)
    assert 20 * np.log10(np.linalg.norm(noisy - clean) / np.linalg.norm(result - clean)) > 7


def test_the_low_pass_changes_one_channel(shell, rng):
    samples = rng.integers(-9000, 9000, (30000, 4)).astype(np.int16)
    shell.wav(samples, 16000)
    shell.recipe("low-pass", "in.wav", "out.wav", 3)
    result = wavfile.read(shell.folder / "out.wav")[1]
    assert np.array_equal(result[:, :3], samples[:, :3])
    frequencies, density = signal.welch(result[:, 3] * 1.0, 16000)
    gain = density / signal.welch(samples[:, 3] * 1.0, 16000)[1]
    assert gain[frequencies > 3300].max() < 1e-5
    assert gain[(frequencies > 100) & (frequencies < 2800)] == pytest.approx(1, abs=0.01)


def test_the_denoiser_smooths_a_picture(shell, rng):
    noisy = np.clip(128 + 10 * rng.standard_normal((96, 128)), 0, 255)
    shell.launch(f"{shell.gray(noisy)} ! pngenc ! filesink location=in.png")
    shell.recipe("denoise", "in.png", "out.png")
    assert shell.array("filesrc location=out.png ! pngdec ! cudatile2d tile-width=0").std() * 255 < 4
    shell.recipe("denoise", "", "out.mkv")
    assert len(shell.array("filesrc location=out.mkv ! decodebin ! cudatile2d")) == 50
