"""What the command's outputs keep of their inputs, and that they never harm a file."""

import io
import os
import resource
import signal
import subprocess
import time

import numpy as np
import pytest
from media import read_picture, save_film, save_picture, save_sound, texture, tone
from PIL import Image, ImageCms
from scipy.io import wavfile


@pytest.mark.parametrize(
    "name, codec, layout",
    [
        ("a.wav", "pcm_u8", "stereo"),
        ("a.wav", "pcm_s16le", "5.1(side)"),
        ("a.wav", "pcm_s24le", "quad"),
        ("a.wav", "pcm_s32le", "stereo"),
        ("a.wav", "pcm_f32le", "stereo"),
        ("a.wav", "pcm_f64le", "stereo"),
        ("a.flac", "flac -sample_fmt s16", "stereo"),
        ("a.flac", "flac -sample_fmt s32", "7.1"),
    ],
)
def test_sound_keeps_its_depth_and_channels(tool, name, codec, layout):
    tool.ffmpeg(f"-f lavfi -i aevalsrc=random(0)/3|random(1)/7:c={layout}:s=22050:d=0.5 -c:a {codec} {name}")
    tool.command(f"filter --channels 0 --max-frequency 1k {name} -o out/")
    before, after = (tool.streams(each)[0] for each in [name, f"out/{name}"])
    for key in ["codec_name", "sample_rate", "channels", "bits_per_raw_sample", "duration"]:
        assert after.get(key) == before.get(key), key
    assert after.get("channel_layout", "stereo") == layout
    before, after = (tool.ffmpeg(f"-i {each} -af pan=mono|c0=c1 -f f64le -") for each in [name, f"out/{name}"])
    assert after == before


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA"])
def test_a_picture_keeps_its_channels_alpha_and_profile(tool, rng, mode):
    pixels = rng.integers(0, 256, (37, 45, len(mode)), np.uint8).squeeze()
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    save_picture(tool, "in.png", pixels, icc_profile=profile)
    tool.command("denoise --sigma 0 in.png -o same.png")
    assert np.array_equal(read_picture(tool, "same.png"), pixels)
    done = tool.run("cudaspectral", *"denoise --sigma 0.3 in.png -o out.png -o out.jpg".split())
    result, lossy = Image.open(tool.folder / "out.png"), Image.open(tool.folder / "out.jpg")
    assert (result.mode, lossy.mode) == (mode, mode.rstrip("A"))
    assert result.info["icc_profile"] == lossy.info["icc_profile"] == profile
    assert np.std(result.getchannel(0)) < 40
    assert ("alpha is lost" in done.stderr) == ("A" in mode)
    if "A" in mode:
        assert np.array_equal(result.getchannel("A"), pixels[..., -1])


FILM = "-f lavfi -i testsrc2=s=96x64:r=10:d=2 -f lavfi -i anoisesrc=r=16000:d=2"
HDR = "-color_primaries bt2020 -color_trc smpte2084 -colorspace bt2020nc"


@pytest.mark.parametrize(
    "made, name, kept",
    [
        ("-pix_fmt yuv420p -vf setsar=4/3 in.mp4", "out.mp4", "yuv420p"),
        ("-pix_fmt yuvj422p in.mov", "out.mp4", "yuvj422p"),
        (f"-pix_fmt yuv420p10le {HDR} -color_range tv in.mp4", "out.mkv", "yuv420p10le"),
        ("-c:v ffv1 -pix_fmt yuva420p -c:a pcm_s16le in.mkv", "out.mkv", "yuva420p"),
        ("-c:v ffv1 -pix_fmt gray16le in.mkv", "out.mkv", "gray16le"),
    ],
)
def test_a_video_keeps_its_coding_and_its_sound(tool, made, name, kept):
    tool.ffmpeg(f"{FILM} {made}")
    source = made.split()[-1]
    tool.command(f"denoise --sigma 0 {source} -o {name}")
    before, after = tool.streams(source), tool.streams(name)
    assert after[0]["pix_fmt"] == kept
    for key in ["sample_aspect_ratio", "color_primaries", "color_transfer", "avg_frame_rate"]:
        assert after[0].get(key) == before[0].get(key), key
    assert (after[0].get("color_range") == "pc") == (before[0].get("color_range") == "pc")
    sound = [tool.ffmpeg(f"-i {each} -map 0:a -c copy -f data -") for each in [source, name]]
    assert sound[0] == sound[1]
    pictures = [tool.ffmpeg(f"-i {each} -vsync 0 -f rawvideo -pix_fmt rgb24 -") for each in [source, name]]
    assert abs(np.subtract(*(np.frombuffer(each, np.uint8) for each in pictures), dtype=float)).mean() < 3


@pytest.mark.parametrize("layout", ["NV12", "YUY2", "BGRA"])
def test_a_cameras_own_pixels_are_written(shell, layout):
    source = f"gst:videotestsrc pattern=solid-color foreground-color=0xffc86432 ! video/x-raw,format={layout}"
    shell.command("denoise --sigma 0 --duration 0.01 -o out.png", source)
    assert abs(read_picture(shell, "out.png")[..., :3] - np.array([200, 100, 50])).max() <= 2


def test_a_turned_video_is_shown_as_before(tool):
    tool.ffmpeg(f"{FILM} -pix_fmt yuv420p flat.mp4")
    can_turn = b"-display_rotation" in tool.ffmpeg("-h full")
    tool.ffmpeg(f"{'-display_rotation 90' if can_turn else ''} -i flat.mp4 -c copy -metadata:s:v rotate=90 in.mp4")
    tool.command("denoise --sigma 0 in.mp4 --codec ffv1 -o out.mkv")
    assert tool.streams("out.mkv")[0]["height"] == 96
    assert tool.ffmpeg("-i out.mkv -vsync 0 -f rawvideo -") == tool.ffmpeg("-i in.mp4 -vsync 0 -f rawvideo -")


def test_an_excerpt_of_a_video_has_its_pictures_and_its_sound(tool):
    tool.ffmpeg(f"{FILM} -g 7 -pix_fmt yuv420p -c:a pcm_s16le in.mov")
    tool.command("denoise --sigma 0 in.mov --start 0.9 --duration 0.6 --codec ffv1 -o out.mkv")
    size = 96 * 64 * 3 // 2
    assert (
        tool.ffmpeg("-i out.mkv -vsync 0 -f rawvideo -") == tool.ffmpeg("-i in.mov -f rawvideo -")[9 * size : 15 * size]
    )
    whole, part = tool.ffmpeg("-i in.mov -f s16le -"), tool.ffmpeg("-i out.mkv -f s16le -")
    lag = float(tool.streams("out.mkv")[1]["start_time"])
    assert whole.index(part) / 32000 == pytest.approx(0.9 + lag, abs=1e-3)
    assert len(part) / 32000 == pytest.approx(0.6, abs=0.07)


def test_sound_that_an_mp4_cannot_hold_is_encoded_anew(tool):
    tool.ffmpeg("-f lavfi -i testsrc2=s=96x64:r=10:d=2 -f lavfi -i sine=700:d=2 -c:a pcm_s16le in.avi")
    tool.command("motion in.avi -o out.mp4 -o out.mkv")
    assert tool.ffmpeg("-i out.mkv -f s16le -") == tool.ffmpeg("-i in.avi -f s16le -")
    peaks = tool.table(tool.command("peaks out.mp4"))
    assert (np.median(peaks["frequency"]), peaks["time"].max()) == pytest.approx((700, 2), abs=0.5)


def test_drawings_of_any_size_become_videos(shell, rng):
    save_film(shell, "in.y4m", [texture(rng, 65, 67)] * 4)
    save_sound(shell, "in.wav", tone(440))
    shell.command("motion in.y4m -o arrows.mp4")
    shell.command("spectrogram in.wav --width 320 --height 200 -o waterfall.mkv")
    assert len(shell.ffmpeg("-i arrows.mp4 -vsync 0 -f rawvideo -pix_fmt gray -")) == 3 * 65 * 67
    assert len(shell.ffmpeg("-i waterfall.mkv -f rawvideo -pix_fmt gray -")) // (320 * 200) in (30, 31, 32)


def test_a_waterfall_has_its_sound(tool):
    save_sound(tool, "in.wav", samples := np.concatenate([tone(440), tone(1000)]))
    tool.command("spectrogram in.wav --start 1 --width 320 --height 200 -o out.mkv -o out.mp4")
    assert tool.ffmpeg("-i out.mkv -f f32le -") == samples[8000:].tobytes()
    heard = np.frombuffer(tool.ffmpeg("-i out.mp4 -ar 8000 -f f32le -"), "<f4")
    assert abs(heard[:8000] - samples[8000:])[200:-200].max() < 0.05


def test_an_output_is_never_an_input(tool, rng):
    save_sound(tool, "in.wav", tone(440))
    save_sound(tool, "hall.wav", tone(440, 0.01))
    for number in range(3):
        save_picture(tool, f"f{number}.png", texture(rng, 40, 40))
    (tool.folder / "link.wav").symlink_to("in.wav")
    os.link(tool.folder / "in.wav", tool.folder / "hard.wav")
    for line in [
        *(
            f"filter --max-frequency 1k in.wav -o {name}"
            for name in ["in.wav", "./in.wav", "link.wav", "hard.wav", "."]
        ),
        "convolve --taps-location hall.wav in.wav -o hall.wav",
        "denoise f1.png f2.png -o f%d.png",
        "denoise . -o .",
    ]:
        assert "is an input" in tool.failure(line, status=2)
    assert "looks like another" in tool.failure("piv -o f0.png f1.png f2.png", status=2)
    before = tool.files()
    for line in ["peaks in.wav >>in.wav", "filter --max-frequency 1k - -o in.wav <in.wav"]:
        assert tool.run("sh", "-c", f"cudaspectral {line}", check=False).returncode == 2
    assert tool.files() == before


@pytest.mark.parametrize(
    "line",
    [
        *(f"peaks in.wav --max-peaks 99 -o out.{kind}" for kind in ["csv", "npy", "npz"]),
        *(f"filter in.wav --max-frequency 3k -o out.{kind}" for kind in ["wav", "flac"]),
        *(f"spectrogram in.wav -o out.{kind}" for kind in ["png", "mp4"]),
    ],
)
def test_a_full_disk_leaves_the_old_output(tool, rng, line):
    save_sound(tool, "in.wav", rng.integers(-9000, 9000, 8000, np.int16))
    name = line.split()[-1]
    tool.command(line)
    before = tool.files()
    for room in [4000, len(before[name]) - 20]:
        limit = lambda room=room: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))  # noqa: E731
        with tool.start(line, stderr=subprocess.PIPE, text=True, preexec_fn=limit) as process:
            (message,) = tool.messages(process.stderr.read())
        assert message.startswith(f"cudaspectral: {name}: ")
        assert process.returncode == 1
        assert tool.files() == before


def test_links_modes_and_pipes_stay_what_they_are(tool):
    save_sound(tool, "in.wav", tone(440))
    (tool.folder / "real.csv").touch(0o640)
    (tool.folder / "link.csv").symlink_to("real.csv")
    os.mkfifo(tool.folder / "pipe.npy")
    with tool.start("peaks in.wav -o link.csv -o pipe.npy") as process:
        array = np.load(io.BytesIO((tool.folder / "pipe.npy").read_bytes()))
    assert process.returncode == 0
    assert (tool.folder / "link.csv").is_symlink()
    assert (tool.folder / "pipe.npy").is_fifo()
    assert (tool.folder / "real.csv").stat().st_mode & 0o777 == 0o640
    assert np.array_equal(
        np.float32(tool.table((tool.folder / "real.csv").read_text())["frequency"]), array[:, 0, 0, 0]
    )


def once_it_writes(tool, process, number):
    while process.poll() is None and not any(
        file.stat().st_size > 9999 for file in tool.folder.rglob(".cudaspectral*")
    ):
        time.sleep(0.005)
    process.send_signal(number)
    return process.wait(60)


SLOW = "filter in.wav --max-frequency 1k --frame-size 8192 --hop-size 32 -o out.wav"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_only_ctrl_c_keeps_a_part_of_a_file(tool, number):
    save_sound(tool, "in.wav", tone(440, 600))
    with tool.start(SLOW, stderr=subprocess.DEVNULL) as process:
        assert once_it_writes(tool, process, number) == (-9 if number == signal.SIGKILL else 128 + number)
    names = {name for name in tool.files() if number != signal.SIGKILL or not name.startswith(".")}
    assert names == ({"in.wav", "out.wav"} if number == signal.SIGINT else {"in.wav"})
    if number == signal.SIGINT:
        part = wavfile.read(tool.folder / "out.wav")[1]
        assert 20000 < len(part) < 600 * 8000
        assert abs(part - tone(440, len(part) / 8000))[8192:-8192].max() < 1e-4


@pytest.mark.parametrize("options", ["", "--from cs16 --rate 8k"])
def test_ctrl_c_ends_a_pipe_that_has_gone_quiet(tool, options):
    sound = tool.ffmpeg("-f lavfi -i sine=r=8000:d=30 -f wav -")
    with tool.start(f"spectrogram - {options} -o out.npy", stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdin.write(sound)
        process.stdin.flush()
        assert once_it_writes(tool, process, signal.SIGINT) == 0
    assert len(tool.load("out.npy")) > 10


def test_a_reader_that_leaves_ends_it_quietly(tool):
    done = tool.run("sh", "-c", "cudaspectral peaks gst:audiotestsrc -o - -o out.npy | head -n 2")
    assert (done.stdout.count("\n"), done.stderr, tool.files()) == (2, "", {})


def test_progress_shows_only_on_a_terminal(tool):
    line = "spectrum 'gst:audiotestsrc is-live=true' --duration 1.2 -o out.csv"
    ours, theirs = os.openpty()
    with tool.start(line, stderr=theirs) as process:
        tool.command(line)
    assert process.returncode == 0
    shown = os.read(ours, 9999)
    assert b"%  0:0" in shown
    assert shown.endswith(b"\r\x1b[K")
    os.close(ours)
    os.close(theirs)
