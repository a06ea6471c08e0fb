"""Files as people have them. Each gives what its plain twin does, or one line that names the cause."""

import functools
import http.server
import json
import shutil
import threading

import numpy as np
import pytest
from media import flac_of_varied_blocks, read_picture, save_picture, save_sound, texture, tone
from PIL import Image

FRAMES = "spectrogram --frame-size 64 --output complex -o out.npz"
TILES = "spectrogram --output complex --tile-width 8 --window rectangular --no-remove-mean --components all -o out.npy"


@pytest.fixture
def soundfile():
    return pytest.importorskip("soundfile")


def spectra(tool, name, options=""):
    tool.command(f"{FRAMES} {options}", name)
    with tool.load("out.npz") as arrays:
        return dict(arrays)


def assert_twins(tool, name, samples, rate=8000, within=0):
    save_sound(tool, "twin.wav", samples, rate)
    odd, plain = spectra(tool, name), spectra(tool, "twin.wav")
    assert np.array_equal(odd["time"], plain["time"])
    assert abs(odd["values"] - plain["values"]).max() <= within


def decoded(tool, name):
    return np.frombuffer(tool.ffmpeg(f"-i {name} -f f32le -"), "<f4")


@pytest.fixture
def noise(rng):
    return rng.integers(-100, 100, (9001, 8), np.int16) * 256


@pytest.mark.parametrize(
    "channels, how",
    [
        (2, {"endian": "BIG"}),
        (1, {"endian": "BIG", "subtype": "PCM_24"}),
        *((channels, {}) for channels in range(3, 9)),
        (1, {"subtype": "PCM_U8"}),
        (1, {"subtype": "PCM_24"}),
        (2, {"format": "RF64"}),
        (2, {"format": "AIFF"}),
    ],
)
def test_odd_wavs(tool, soundfile, noise, channels, how):
    soundfile.write(tool.folder / "in.wav", noise[:, :channels], 8000, **how)
    assert_twins(tool, "in.wav", noise[:, :channels])
    tool.run("sh", "-c", f"cat in.wav | cudaspectral {FRAMES} -")
    assert np.array_equal(tool.load("out.npz")["values"], spectra(tool, "twin.wav")["values"])


@pytest.mark.parametrize("subtype", ["IMA_ADPCM", "MS_ADPCM", "ULAW"])
def test_adpcm_has_no_breaks(tool, soundfile, subtype):
    soundfile.write(tool.folder / "in.wav", tone(440, 9), 8000, subtype)
    assert_twins(tool, "in.wav", soundfile.read(tool.folder / "in.wav", dtype="int16")[0])


@pytest.mark.parametrize("name", ["in.wav", "in.flac"])
def test_a_file_that_was_written_to_a_pipe(tool, noise, name):
    save_sound(tool, "twin.wav", noise[:, :2])
    (tool.folder / name).write_bytes(tool.ffmpeg(f"-i twin.wav -f {name[3:]} -"))
    assert_twins(tool, name, noise[:, :2])


def test_a_wav_whose_recorder_never_wrote_its_length(tool, noise):
    save_sound(tool, "in.wav", noise[:, :2])
    whole = (tool.folder / "in.wav").read_bytes()
    (tool.folder / "in.wav").write_bytes(whole[:4] + bytes([36, 0, 0, 0]) + whole[8:40] + bytes(4) + whole[44:])
    assert_twins(tool, "in.wav", noise[:, :2])


def test_flac_of_varied_blocks(tool, noise):
    (tool.folder / "in.flac").write_bytes(flac_of_varied_blocks(noise[:, 0], [1000, 4096, 16, 3000, 889]))
    assert_twins(tool, "in.flac", noise[:, 0])


@pytest.mark.parametrize("channels", [7, 8])
def test_flac_keeps_the_order_of_its_channels(tool, soundfile, noise, channels):
    soundfile.write(tool.folder / "in.flac", noise[:, :channels], 8000)
    assert_twins(tool, "in.flac", noise[:, :channels])


@pytest.mark.parametrize("name", ["in.mp3", "in.ogg", "in.opus", "in.m4a"])
def test_a_click_keeps_its_time_in_lossy_sound(tool, name):
    samples = np.zeros(16000, np.float32)
    samples[8000] = 0.9
    save_sound(tool, "twin.wav", samples, 16000)
    tool.ffmpeg(f"-i twin.wav {name}")
    arrays = spectra(tool, name)
    assert arrays["time"][abs(arrays["values"][:, 0]).sum(axis=1).argmax()] == pytest.approx(0.5, abs=5e-4)


@pytest.mark.parametrize(
    "kind, rate", [("mp3", 16000), ("mp3", 44100), ("ogg", 16000), ("ogg", 44100), ("opus", 48000)]
)
def test_joined_files_are_their_parts_one_after_another(tool, soundfile, kind, rate):
    names = [f"{number}.{kind}" for number in range(3)]
    for number, name in enumerate(names):
        tool.ffmpeg(f"-f lavfi -i sine={400 + 300 * number}:r={rate}:d={[1, 1.3, 0.4][number]} {name}")
    (tool.folder / f"in.{kind}").write_bytes(b"".join((tool.folder / name).read_bytes() for name in names))
    parts = [
        soundfile.read(tool.folder / name, dtype="float32")[0] if kind == "ogg" else decoded(tool, name)
        for name in names
    ]
    assert sum(map(len, parts)) == round(2.7 * rate)
    assert_twins(tool, f"in.{kind}", np.concatenate(parts), rate, within=1e-3)


@pytest.mark.parametrize("channels", range(3, 9))
def test_vorbis_has_its_channels_in_the_order_of_a_wav(tool, channels):
    tones = "|".join(f"sin({(number + 1) * 25}*2*PI*t)/2" for number in range(channels))
    tool.ffmpeg(
        f"-f lavfi -i aevalsrc={tones}:c={['3.0', 'quad', '5.0', '5.1', '6.1', '7.1'][channels - 3]} -t 1 in.ogg"
    )
    peaks = tool.table(tool.command("peaks in.ogg --frame-size 32768 --no-center --frames 9"))
    assert peaks["frequency"] == pytest.approx(25 * np.arange(1, channels + 1), abs=0.5)


def test_an_mp3s_tags_and_cover_are_no_sound(tool, rng):
    save_picture(tool, "cover.png", texture(rng, 40, 40))
    tool.ffmpeg("-f lavfi -i sine=r=8000:d=1 -i cover.png -map 0 -map 1 -metadata title=A -write_id3v1 1 in.mp3")
    assert_twins(tool, "in.mp3", decoded(tool, "in.mp3")[:8000], within=1e-3)
    assert "in.mp3: it holds no pictures" in tool.failure("denoise in.mp3 -o out.png")


@pytest.mark.parametrize("kind", ["mp3", "ogg"])
def test_joined_files_of_two_rates_are_refused(tool, kind):
    parts = [tool.ffmpeg(f"-f lavfi -i sine=r={rate}:d=2 -f {kind} -") for rate in (44100, 48000)]
    (tool.folder / f"in.{kind}").write_bytes(b"".join(parts))
    assert "at 44100 Hz to 1 at 48000 Hz" in tool.failure(f"{FRAMES} in.{kind}")


@pytest.mark.parametrize("name, status", [("in.wav", 0), ("in.flac", 1), ("in.m4a", 1), ("in.mka", 0)])
def test_a_file_that_is_cut_short_says_so(tool, name, status):
    tool.ffmpeg(f"-f lavfi -i anoisesrc=r=8000:d=9 {name}")
    whole = (tool.folder / name).read_bytes()
    (tool.folder / name).write_bytes(whole[: len(whole) // 2])
    done = tool.run("cudaspectral", *FRAMES.split(), name, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (status, 1)
    assert "cut short" in done.stderr


IQ = [
    ("cu8", "cu8", "u1", 127.5),
    ("cs8", "ci8", "i1", 0),
    ("cs16", "ci16_le", "<i2", 0),
    ("cf32", "cf32_le", "<f4", 0),
]


def carrier(kind, bias):
    values = 0.5 * np.exp(-2j * np.pi * np.arange(70001) / 8).view(float)
    return (values if "f" in kind else np.round(values * 2 ** (8 * np.dtype(kind).itemsize - 1) + bias)).astype(kind)


def assert_carrier(tool, line):
    peaks = tool.table(tool.run("sh", "-c", f"{line} --no-center --interval 1s").stdout)
    assert peaks["frequency"] == pytest.approx([433.92e6 - 250e3 / 8], abs=0.1)
    assert peaks["level"] == pytest.approx([-6.02], abs=0.05)


@pytest.mark.parametrize("extension, _, kind, bias", [*IQ, ("complex", "", "<f4", 0)])
def test_raw_iq(tool, extension, _, kind, bias):
    carrier(kind, bias).tofile(tool.folder / f"in.{extension}")
    assert_carrier(tool, f"cudaspectral peaks in.{extension} --rate 250k --center-frequency 433.92M")
    assert "--rate" in tool.failure(f"peaks in.{extension}", status=2)


def test_iq_in_a_wav_and_in_odd_pieces_on_standard_input(tool):
    save_sound(tool, "in.wav", carrier("u1", 127.5).reshape(-1, 2), 250_000)
    assert_carrier(tool, "cudaspectral peaks --iq in.wav --center-frequency 433.92M")
    carrier("<i2", 0).tofile(tool.folder / "in")
    assert_carrier(tool, "dd if=in bs=999 | cudaspectral peaks - --from cs16 --rate 250k --center-frequency 433.92M")


def write_sigmf(tool, datatype, captures=({"core:sample_start": 0, "core:frequency": 433.92e6},)):
    metadata = {"global": {"core:datatype": datatype, "core:sample_rate": 250e3}, "captures": captures}
    (tool.folder / "in.sigmf-meta").write_text(json.dumps(metadata))


@pytest.mark.parametrize("_, datatype, kind, bias", [*IQ, ("", "ci16_be", ">i2", 0), ("", "cf64_le", "<f8", 0)])
def test_sigmf_gives_format_rate_and_centre(tool, _, datatype, kind, bias):
    carrier(kind, bias).tofile(tool.folder / "in.sigmf-data")
    write_sigmf(tool, datatype)
    assert_carrier(tool, "cudaspectral peaks in.sigmf-meta")
    assert_carrier(tool, "cudaspectral peaks in.sigmf-data")


def test_sigmf_that_would_mislead_is_refused(tool):
    write_sigmf(tool, "cf32_le")
    assert "in.sigmf-data: No such file" in tool.failure("peaks in.sigmf-meta")
    carrier("<f4", 0).tofile(tool.folder / "in.sigmf-data")
    write_sigmf(tool, "cu16_le")
    assert "cu16_le" in tool.failure("peaks in.sigmf-meta")
    write_sigmf(tool, "cf32_le", [{"core:frequency": 1e6}, {"core:sample_start": 25000, "core:frequency": 433.92e6}])
    assert "retuned at 0.1 s" in tool.failure("peaks in.sigmf-meta")
    assert_carrier(tool, "cudaspectral peaks in.sigmf-meta --start 0.1")
    (tool.folder / "in.sigmf-meta").write_text('{"global": ')
    assert "not SigMF" in tool.failure("peaks in.sigmf-meta")


def test_uris(tool, noise):
    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    save_sound(tool, "a b.wav", noise[:, :2])
    assert_twins(tool, (tool.folder / "a b.wav").as_uri(), noise[:, :2])
    tool.env["no_proxy"] = "*"
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=tool.folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        assert_twins(tool, f"http://127.0.0.1:{server.server_port}/a%20b.wav", noise[:, :2])
        assert "404" in tool.failure(f"peaks http://127.0.0.1:{server.server_port}/none.wav")
        server.shutdown()


def test_a_microphone_and_a_camera_run_for_the_duration(tool):
    tool.env["GST_PLUGIN_FEATURE_RANK"] = "audiotestsrc:max,videotestsrc:max"
    peaks = tool.table(tool.command("peaks mic --duration 1"))
    assert (np.median(peaks["frequency"]), peaks["time"].max()) == pytest.approx((440, 1), abs=0.5)
    assert set(tool.table(tool.command("peaks camera --duration 100ms --tile-width 0"))["frame"]) == {0, 1, 2}


def test_no_microphone_is_an_error(tool):
    sources = ["pulsesrc", "alsasrc", "pipewiresrc", "jackaudiosrc", "osssrc", "oss4src", "openalsrc", "sndiosrc"]
    tool.env["GST_PLUGIN_FEATURE_RANK"] = ",".join(f"{name}:0" for name in sources)
    assert "mic: no such device" in tool.failure("peaks mic --duration 1")


def assert_pixels(tool, name, pixels, full=255):
    """`pixels` are (height, width, components), of which there may be fewer than the command sees."""
    tool.command(TILES, name)
    tiles = np.fft.irfft2(tool.load("out.npy")[0, :, :, : pixels.shape[2]])
    assert abs(full * tiles.transpose(0, 3, 1, 4, 2).reshape(pixels.shape) - pixels).max() < 0.1


@pytest.mark.parametrize("name", ["in.png", "in.tif"])
@pytest.mark.parametrize(
    "layout, channels, most", [("rgb48le", 3, 65536), ("rgba64le", 4, 65536), ("gray16le", 1, 4096)]
)
def test_sixteen_bits_are_read_and_written(tool, rng, name, layout, channels, most):
    (pixels := rng.integers(0, most, (24, 40, channels), np.uint16)).tofile(tool.folder / "in.raw")
    tool.ffmpeg(f"-f rawvideo -pix_fmt {layout} -s 40x24 -i in.raw {name}")
    assert_pixels(tool, name, pixels, 65535)
    tool.command(f"denoise --sigma 0 {name} -o copy{name}")
    assert tool.streams(f"copy{name}")[0]["pix_fmt"][:-2] == layout[:-2]
    assert tool.ffmpeg(f"-i copy{name} -f rawvideo -pix_fmt {layout} -") == pixels.tobytes()


def test_twelve_bits_in_sixteen_do_not_vanish(tool, rng):
    first = texture(rng, 64, 64)
    for name, picture in [("a", first), ("b", np.roll(first, 2, 0))]:
        save_picture(tool, f"{name}.png", picture)
        save_picture(tool, f"{name}.tif", np.uint16(picture) * 16)
    plain, deep = (tool.table(tool.command(f"piv a.{kind} b.{kind} -o - -o {kind}.png")) for kind in ["png", "tif"])
    assert deep["dy"] == pytest.approx(plain["dy"], abs=1e-4)
    assert abs(np.int32(read_picture(tool, "tif.png")) - read_picture(tool, "png.png")).max() <= 2
    tool.command("denoise a.png a.tif -o clean/")
    assert abs(read_picture(tool, "clean/a.tif") / 16 - read_picture(tool, "clean/a.png")).max() < 1


@pytest.mark.parametrize("name", ["in.bmp", "in.tif", "in.png"])
@pytest.mark.parametrize("mode", ["L", "RGB", "P", "1"])
def test_kinds_of_eight_bits(tool, rng, name, mode):
    picture = Image.fromarray(rng.integers(0, 256, (24, 40, 3), np.uint8)).convert(mode)
    picture.save(tool.folder / name, **({"compression": "tiff_lzw"} if name == "in.tif" else {}))
    assert_pixels(tool, name, np.atleast_3d(picture.convert("L" if mode in "L1" else "RGB")))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["in.jpg", "in.tif"])
def test_pictures_are_turned_upright(tool, rng, name, orientation):
    stored = np.stack([texture(rng, 32, 48)] * 3, axis=2)
    exif = Image.Exif()
    exif[274] = orientation
    save_picture(tool, name, stored, exif=exif, **({"quality": 100, "subsampling": 1} if name == "in.jpg" else {}))
    turned = stored.swapaxes(0, 1) if orientation > 4 else stored
    shown = np.flip(turned, [(), 1, (0, 1), 0][(orientation - 1) % 4])
    tool.command(f"denoise --sigma 0 {name} -o out.png")
    assert abs(np.int32(read_picture(tool, "out.png")) - shown).max() <= 3


@pytest.mark.parametrize(
    "channels, how",
    [
        (1, {"byteorder": ">", "bigtiff": True}),
        (1, {"tile": (16, 16), "compression": "zlib", "predictor": True}),
        (3, {"tile": (16, 32), "photometric": "rgb"}),
        (3, {"planarconfig": "separate", "rowsperstrip": 7, "photometric": "rgb"}),
        (1, {"photometric": "miniswhite"}),
    ],
)
def test_tiffs_of_cameras_and_microscopes(tool, rng, channels, how):
    stored = (pixels := rng.integers(0, 65536, (24, 40, channels), np.uint16)).squeeze()
    stored = np.moveaxis(stored, 2, 0) if "planarconfig" in how else ~stored if "miniswhite" in how.values() else stored
    pytest.importorskip("tifffile").imwrite(tool.folder / "in.tif", stored, **how)
    assert_pixels(tool, "in.tif", pixels, 65535)


def test_a_tiff_of_jpeg(tool, rng):
    save_picture(tool, "in.tif", np.stack([texture(rng, 24, 40) for _ in "rgb"], axis=2), compression="jpeg")
    assert_pixels(tool, "in.tif", read_picture(tool, "in.tif"))


def test_the_pages_of_a_tiff_are_a_sequence(tool, rng):
    first = texture(rng, 32, 32)
    pages = [Image.fromarray(np.roll(first, shift, 1)) for shift in (1, 3)]
    save_picture(tool, "in.tif", first, save_all=True, append_images=pages)
    vectors = tool.table(tool.command("motion in.tif --rate 1k"))
    assert [*vectors["dx"], *vectors["time"] * 1000] == pytest.approx([1, 2, 1, 2], abs=0.2)


def test_tiffs_that_would_be_misread_are_refused(tool, rng):
    save_picture(tool, "in.tif", np.float32(rng.random((40, 40))))
    assert "floats" in tool.failure("denoise in.tif -o out.png")
    save_picture(tool, "in", texture(rng, 40, 40), format="tiff")
    assert "a file named .tif" in tool.failure("denoise in -o out.png")
    (tool.folder / "in.tif").write_bytes((tool.folder / "in").read_bytes()[:1200])
    assert "cut short" in tool.failure("denoise in.tif -o out.png")


def test_the_wrong_thing(tool, rng):
    save_sound(tool, "sound.wav", tone(440))
    save_sound(tool, "short.wav", tone(440, 0.01))
    save_sound(tool, "none.wav", tone(440, 0))
    save_picture(tool, "a.png", texture(rng, 40, 40))
    save_picture(tool, "b.png", texture(rng, 40, 48))
    (tool.folder / "cut.png").write_bytes((tool.folder / "a.png").read_bytes()[:900])
    for line, words in [
        ("motion sound.wav", "sound.wav: it holds no pictures, only sound"),
        ("dtmf a.png", "a.png: it holds no sound, only pictures"),
        ("piv a.png b.png -o out.png", "b.png: it is 48 x 40, but a.png is 40 x 40"),
        ("piv a.png", "a.png: it has one picture"),
        ("piv a.png cut.png", "cut.png: it cannot be decoded"),
        ("piv a.png c.png", "c.png: No such file"),
        ("delay sound.wav", "sound.wav: it has one channel"),
        ("alarm short.wav", "short.wav: it is too short"),
        ("peaks none.wav", "none.wav: it holds no samples"),
        ("peaks sound.wav --start 5", "sound.wav: it ends at 1 s"),
        ("peaks sound.wav --rate 4k", "sound.wav: it has a rate of its own"),
        ("convolve sound.wav --taps-location hall.wav -o out.wav", "hall.wav: No such file"),
        ("peaks sound.wav -o nowhere/out.csv", "nowhere/out.csv: No such file"),
        ("peaks sound.wav -o /dev/full", "/dev/full: No space left"),
    ]:
        assert words in tool.failure(line)


@pytest.mark.parametrize("name", ["in.wav", "in.mp3", "in.png", "in.jpg", "in.mp4", "in.txt"])
def test_an_empty_file_and_one_of_junk(tool, rng, name):
    for content, words in [(b"", "the file is empty"), (b"Dear diary,\n" * 999, "it "), (rng.bytes(50000), "it ")]:
        (tool.folder / name).write_bytes(content)
        assert tool.failure("peaks -o out.csv", name).startswith(f"cudaspectral: {name}: {words}")


@pytest.mark.parametrize(
    "stem", ["a b", 'it\'s "x" \\', "100%", "50%done my%20dog", "a ! fakesink", "ü:ñ", "\udce9\n", "-a"]
)
def test_names_are_only_names(tool, rng, stem):
    save_sound(tool, "plain.wav", tone(440))
    save_picture(tool, "plain.png", picture := texture(rng, 40, 40))
    tool.ffmpeg("-i plain.wav plain.mp3")
    for kind in ["wav", "mp3", "png"]:
        shutil.copy(tool.folder / f"plain.{kind}", tool.folder / f"{stem}.{kind}")
        assert tool.command("peaks --", f"{stem}.{kind}") == tool.command(f"peaks plain.{kind}")
    tool.command("denoise --sigma 0 plain.png -o", f"{stem}2.png", "-o", f"{stem}.mkv")
    assert np.array_equal(read_picture(tool, f"{stem}2.png"), picture)
    assert (tool.folder / f"{stem}.mkv").stat().st_size > picture.size / 2
