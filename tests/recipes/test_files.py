"""What npyenc, peakenc and cudamel leave behind, also when a run goes wrong."""

import io
import json
import re
import shlex
import subprocess
import time

import numpy as np
import pytest

SPECTRA = "cudaframer frame-size=64 ! cudafft"
NOISE = "audiotestsrc wave=white-noise samplesperbuffer=100"


def piped(shell, line, check=True):
    command = ["gst-launch-1.0", "-q", *shlex.split(line)]
    return subprocess.run(command, env=shell.env, cwd=shell.folder, capture_output=True, check=check, timeout=120)


@pytest.fixture
def spectra(shell, rng):
    """A pipeline of many buffers, and the bytes of its .npy file."""
    source = shell.wav(rng.standard_normal(100_000).astype(np.float32), 8000)
    assert len(shell.array(line := f"{source} ! {SPECTRA}")) == 6251
    return line, (shell.folder / "out.npy").read_bytes()


@pytest.mark.parametrize("sink", ["filesink", "queue ! filesink buffer-mode=full", "filesink buffer-mode=unbuffered"])
def test_a_killed_process_leaves_a_current_count(shell, rng, sink):
    path = shell.folder / "killed.npy"
    # Live, so that no worker joins its buffers.
    source = f"{NOISE} is-live=true ! audio/x-raw,rate=1000000"
    line = f"gst-launch-1.0 -q {source} ! {SPECTRA} ! npyenc ! {sink} location={path}"
    with subprocess.Popen(line.split(), env=shell.env) as process:
        size, deadline = rng.integers(10_000, 2_000_000), time.monotonic() + 60
        while not (path.exists() and path.stat().st_size > size) and time.monotonic() < deadline:
            time.sleep(0.001)
        process.kill()
    frames = np.load(path, mmap_mode="r")
    # One buffer has at most 7 frames.
    assert 0 <= path.stat().st_size - 128 - frames.nbytes <= 7 * frames[0].nbytes
    assert abs(frames[-1]).min() > 0


def test_a_pipe_gets_an_open_count_or_a_valid_file(shell, spectra):
    line, whole = spectra
    streamed = piped(shell, f"{line} ! npyenc ! fdsink").stdout
    assert streamed == whole[:127].replace(b"6251", b"-1").ljust(127) + whole[127:]
    (shell.folder / "spool").mkdir()
    shell.env["TMPDIR"] = str(shell.folder / "spool")
    assert piped(shell, f"{line} ! npyenc streamable=false ! fdsink").stdout == whole
    assert not list((shell.folder / "spool").iterdir())
    assert (
        piped(
            shell, f"{line} ! npyenc streamable=false ! tee name=t ! queue ! filesink location=copy t. ! queue ! fdsink"
        ).stdout
        == whole
    )
    assert (shell.folder / "copy").read_bytes() == whole


@pytest.mark.parametrize("sink", ["queue ! filesink append=true location=log", "fdsink >>log"])
def test_a_file_that_is_appended_to_gets_one_header(shell, spectra, sink):
    line, whole = spectra
    for _ in range(2):
        shell.run("sh", "-c", f"gst-launch-1.0 -q {line} ! npyenc streamable=false ! {sink}")
    assert (shell.folder / "log").read_bytes() == 2 * whole
    shell.run("sh", "-c", f"gst-launch-1.0 -q {line} ! npyenc ! {sink}")
    assert (shell.folder / "log").read_bytes()[2 * len(whole) + 128 :] == whole[128:]


@pytest.mark.parametrize("ending", ["", "streamable=false"])
def test_an_empty_stream_is_an_empty_array(shell, ending):
    line = f"{NOISE} num-buffers=1 ! cudaframer center=false"
    assert shell.array(line).shape == (0, 1, 2048)
    assert piped(shell, f"{line} ! npyenc {ending} ! fdsink").stdout == (shell.folder / "out.npy").read_bytes()


@pytest.mark.parametrize("ending", ["! filesink location=full.npy", "streamable=false ! fdsink"])
def test_a_full_disk_is_an_error_and_leaves_a_valid_file(shell, spectra, ending):
    line, whole = spectra
    # A limit on the size of files, which spares pipes, stands in for the disk.
    limited = f"trap '' XFSZ; ulimit -f 500; gst-launch-1.0 -q {line} ! npyenc {ending}"
    done = subprocess.run(["bash", "-c", limited], env=shell.env, cwd=shell.folder, capture_output=True, timeout=120)
    assert done.returncode != 0
    assert b"File too large" in done.stderr
    kept = np.load(io.BytesIO(done.stdout) if "fdsink" in ending else shell.folder / "full.npy")
    # On a GPU, a worker may have joined so many buffers that the first is too large.
    assert len(kept) > 0 or shell.backend == "cuda"
    assert whole[128:].startswith(kept.tobytes())


def test_a_spool_without_a_folder_says_so(shell):
    shell.env["TMPDIR"] = str(shell.folder / "missing")
    done = piped(shell, f"{NOISE} num-buffers=9 ! cudaframer ! npyenc streamable=false ! fdsink", check=False)
    assert re.search(rb"missing \(TMPDIR .*No such file", done.stderr)


@pytest.mark.parametrize("steps", ["", "! cudacorrelate", "! cudacorrelate weighting=phase"])
@pytest.mark.parametrize(
    "tiler", ["tile-width=32", "tile-width=32 remove-mean=true", "tile-width=20 remove-mean=true window=hann"]
)
def test_a_blank_tile_keeps_its_place_in_the_grid(shell, rng, tiler, steps):
    size = int(tiler[11:13])
    blank = rng.permutation(12).reshape(3, 4) < 6
    grays = rng.integers(1, 256, blank.shape)
    grays[tuple(np.argwhere(blank)[0])] = 0
    tile = np.ones((size, size), int)
    picture = np.where(np.kron(blank, tile), np.kron(grays, tile), rng.integers(0, 256, (3 * size, 4 * size)))
    line = f"{shell.gray(np.stack([picture] * 2))} ! cudatile2d {tiler} ! cudafft {steps} ! cudapeak"
    table = shell.table(shell.launch(f"{line} ! peakenc empty-rows=true ! fdsink").stdout)
    table = {name: column[table["frame"] == 0] for name, column in table.items()}
    assert np.array_equal([table["y"], table["x"]], np.indices(blank.shape).reshape(2, -1) * size + size // 2)
    for at, (name, column) in enumerate(table.items()):
        assert np.array_equal(np.isnan(column), blank.ravel() & (at >= 6)), name
    assert np.count_nonzero(shell.peaks(line)["frame"] == 0) == 6


def test_a_silent_channel_has_one_line_of_nulls(shell, rng):
    source = shell.wav(np.float32(rng.standard_normal((64, 2)) * [0, 1]), 8000)
    line = f"{source} ! cudaframer frame-size=64 center=false center-frequency=1e6 ! cudafft ! cudapeak max-peaks=3"
    empty, *rest = shell.launch(f"{line} ! peakenc format=jsonl empty-rows=true ! fdsink").stdout.splitlines()
    place = {"frame": 0, "time": 0.004, "channel": 0, "rank": 0}
    assert json.loads(empty) == place | dict.fromkeys(["frequency", "level", "phase"])
    assert len(rest) == 3
    assert rest == shell.launch(f"{line} ! peakenc format=jsonl ! fdsink").stdout.splitlines()


def empty_mel_bands(frequencies, bands, low, high, scale):
    hz = np.geomspace(1e-3, 1e5, 2_000_000) - 1e-3
    slaney = np.where(hz < 1000, 3 * hz / 200, 15 + 27 * np.log(np.maximum(hz, 1) / 1000) / np.log(6.4))
    mel = slaney if scale == "slaney" else 2595 * np.log10(1 + hz / 700)
    corners = np.interp(np.linspace(*np.interp([low, high], hz, mel), bands + 2), mel, hz)
    return sum(not np.interp(frequencies, corners[band : band + 3], [0, 1, 0]).any() for band in range(bands))


def mel_warnings(shell, size, fft, mel):
    line = f"{NOISE} num-buffers=3 ! audio/x-raw,rate=16000 ! cudaframer frame-size=64 fft-size={size}"
    done = shell.run("gst-launch-1.0", *f"{line} ! cudafft {fft} ! cudamel {mel} ! fakesink".split())
    return re.findall(r"\d+ of \d+ mel bands are empty.*", done.stdout + done.stderr)


@pytest.mark.parametrize("seed", range(8))
def test_empty_mel_bands_are_counted_once(shell, rng, seed):
    rng = np.random.default_rng([seed, rng.integers(2**32)])
    size, bands, scale = rng.integers(64, 600), rng.integers(20, 200), rng.choice(["slaney", "htk"])
    low, high = rng.uniform(0, 300), rng.uniform(4000, 10000)
    cut = (rng.uniform(0, 1000), rng.uniform(3000, 8000)) if seed % 2 else (0, 8000)
    frequencies = np.fft.rfftfreq(size) * 16000
    count = empty_mel_bands(frequencies[(frequencies >= cut[0]) & (frequencies <= cut[1])], bands, low, high, scale)
    mel = f"bands={bands} mel-scale={scale} min-frequency={low} max-frequency={high}"
    warnings = mel_warnings(shell, size, f"min-frequency={cut[0]} max-frequency={cut[1]}", mel)
    assert [warning.split(" mel")[0] for warning in warnings] == ([f"{count} of {bands}"] if count else [])


def test_the_advice_on_empty_mel_bands_helps(shell):
    (warning,) = mel_warnings(shell, 128, "", "bands=128")
    assert warning.startswith(f"{empty_mel_bands(np.arange(65) * 125, 128, 0, 8000, 'slaney')} of 128")
    size, fewer = re.search(r"fft-size .* to (\d+), .* (bands=\d+)", warning).groups()
    assert mel_warnings(shell, size, "", "bands=128") == mel_warnings(shell, 128, "", fewer) == []
    (warning,) = mel_warnings(shell, 512, "min-frequency=1000 max-frequency=4000", "")
    assert "within 1000 to 4000 Hz" in warning
    assert (
        mel_warnings(shell, 512, "min-frequency=1000 max-frequency=4000", "min-frequency=1000 max-frequency=4000") == []
    )
