"""Files of FIR taps, as NumPy, SciPy and sound programs write them."""

import io
import struct

import numpy as np
import pytest
from scipy import signal

FIR = "frame-size=2048 fft-size=16384 window=rectangular overlap=0 tail=pad ! cudafft ! cudafftfilter mode=fir"


def fir_line(shell, samples):
    """Filters `samples`, of shape (length, channels), with the file `taps`."""
    source = shell.wav(samples.view(np.float32), 8000)
    framer = f"cudaframer iq={np.iscomplexobj(samples)} {FIR}"
    return f"{source} ! {framer} taps-location=taps ! cudaifft ! cudaoverlapadd ! filesink location=out.raw"


@pytest.fixture
def applies(shell, rng, error):
    """Checks that the file with `content` acts as `taps`, of shape (taps,) or (taps, channels)."""

    def check(content, taps, channels=1, iq=False):
        (shell.folder / "taps").write_bytes(content)
        samples = rng.standard_normal((12000, channels * (2 if iq else 1))).astype(np.float32)
        samples = samples.view(np.complex64) if iq else samples
        shell.launch(fir_line(shell, samples))
        actual = np.fromfile(shell.folder / "out.raw", samples.dtype).reshape(samples.shape)
        assert error(actual, signal.fftconvolve(samples, taps.reshape(len(taps), -1), axes=0)[:12000]) < 5e-6

    return check


def refusal(shell, content):
    (shell.folder / "taps").write_bytes(content)
    done = shell.launch(fir_line(shell, np.ones((9, 1), np.float32)), check=False)
    assert done.returncode != 0
    return done.stderr


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asarray(array), version)
    return file.getvalue()


def with_header(shape, array, padding=0):
    header = f"{{'descr': '{array.dtype.str}', 'fortran_order': False, 'shape': {shape}, }}{' ' * padding}\n"
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + array.tobytes()


@pytest.mark.parametrize("shape", [(1, 10001), (10001, 1), (1, 1, 10001), (1, 2), (1, 1), ()])
def test_any_vector_is_one_filter(applies, rng, shape):
    taps = rng.standard_normal(shape)
    applies(saved(taps), taps.ravel(), channels=2)


@pytest.mark.parametrize("seed", range(10))
def test_any_array_of_taps_loads(applies, rng, seed):
    rng = np.random.default_rng([seed, rng.integers(2**32)])
    kind = np.dtype(rng.choice(["<", ">"]) + ["f4", "f8", "c8", "c16"][seed % 4])
    channels = int(rng.integers(1, 4))
    taps = rng.standard_normal((rng.integers(4, 12000), rng.choice([1, channels]), 2)) @ [1, 1j]
    taps = (taps if kind.kind == "c" else taps.real).astype(kind)
    array = np.expand_dims(taps.T if rng.integers(2) else taps, tuple(rng.choice(3, rng.integers(2))))
    content = saved(array.copy(rng.choice(["C", "F"])), (seed % 3 + 1, 0))
    applies(content, taps.astype(complex if kind.kind == "c" else float), channels, kind.kind == "c" or seed > 7)


def test_a_square_array_has_its_channels_last(applies, rng):
    applies(saved(taps := rng.standard_normal((3, 3))), taps, channels=3)


@pytest.mark.parametrize("shape, padding", [("(-1,)", 0), ("(-1, 1, 1)", 0), ("(-1, 1, 60)", 0), ("(60,)", 60000)])
def test_open_counts_and_long_headers_load(applies, rng, shape, padding):
    taps = rng.standard_normal(60).astype(np.float32)
    applies(with_header(shape, taps, padding), taps)


def test_a_frame_that_went_through_a_pipe_is_a_filter(shell, applies, rng):
    source = shell.wav(taps := rng.standard_normal((50, 2)).astype(np.float32), 8000)
    framer = "cudaframer frame-size=50 window=rectangular center=false"
    shell.run("sh", "-c", f"gst-launch-1.0 -q {source} ! {framer} ! npyenc ! fdsink | cat >piped")
    assert b"(-1, 2, 50)" in (content := (shell.folder / "piped").read_bytes())
    applies(content, taps, channels=2)


def test_a_bad_array_is_named_with_its_fault(shell):
    archive = io.BytesIO()
    np.savez(archive, taps=np.ones(9))
    for content, cause in [
        (saved(np.ones(9, complex)), "the taps are complex and the input is real"),
        (saved(np.ones((2, 10001))), "the taps have 2 channels and the input has 1"),
        (saved(np.ones((2, 3, 4))), "its shape (2,3,4) is neither"),
        (saved(np.ones((0, 1))), "empty"),
        (saved(np.ones(9))[:50], "cut short"),
        (saved(np.ones((1, 10001)))[:-8], "cut short"),
        (with_header("(-1,)", np.ones(9))[:-1], "cut short"),
        (with_header("(-1, 2)", np.ones(9)), "cut short"),
        (with_header("(-1, 2)", np.ones(0)), "empty"),
        (with_header("(4294967296, 4294967296)", np.ones(9)), "cut short"),
        (with_header("(3, -3)", np.ones(9)), "damaged"),
        (archive.getvalue(), ".npz"),
    ]:
        assert cause in refusal(shell, content)


def encoded(shell, taps, encoder, piped=False):
    shell.needs(*encoder.split(" ! "))
    taps.tofile(shell.folder / "taps.raw")
    source = "filesrc location=taps.raw ! rawaudioparse sample-rate=8000 num-channels=1 ! audioconvert"
    shell.run("sh", "-c", f"gst-launch-1.0 -q {source} ! {encoder} ! fdsink {'| cat' if piped else ''} >encoded")
    return (shell.folder / "encoded").read_bytes()


@pytest.mark.parametrize("encoder", ["wavenc", "flacenc", "aiffmux"])
def test_a_sound_file_works_whole_and_is_refused_cut(shell, applies, rng, encoder):
    taps = rng.integers(-32768, 32768, 10001).astype(np.int16)
    applies(encoded(shell, taps, encoder, piped=True), taps / 32768)
    applies(content := encoded(shell, taps, encoder), taps / 32768)
    for length in (len(content) - 14, rng.integers(len(content) // 2, len(content) - 14)):
        assert "cut short" in refusal(shell, content[:length])


def test_an_ogg_file_that_is_cut_is_refused(shell, rng):
    content = encoded(shell, rng.integers(-9000, 9000, 100_000).astype(np.int16), "vorbisenc ! oggmux")
    assert "cut short" in refusal(shell, content[:-100])


# What FFmpeg, SoX and arecord write to a pipe, and then whole files whose outer length is wrong.
@pytest.mark.parametrize(
    "outer, data", [(2**32 - 1, 2**32 - 1), (0x7FFFF024, 0x7FFFF000), (0x80000024, 0x80000000), (244, 200), (999, 200)]
)
def test_a_wav_with_all_its_samples_works_whatever_its_lengths(shell, applies, rng, outer, data):
    shell.wav(taps := rng.integers(-32768, 32768, 100).astype(np.int16), 8000, "whole.wav")
    content = bytearray((shell.folder / "whole.wav").read_bytes())
    content[4:8], content[40:44] = struct.pack("<I", outer), struct.pack("<I", data)
    applies(content, taps / 32768)
