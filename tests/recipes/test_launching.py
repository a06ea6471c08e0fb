"""What all recipes share: opening files, reporting, and stopping."""

import signal
import subprocess
import time
import wave
from pathlib import Path

import numpy as np
import pytest
from media import save_picture
from scipy.io import wavfile

PIPELINES = Path(__file__).resolve().parents[2] / "pipelines"


@pytest.mark.parametrize("sample_bytes", [1, 3])
def test_a_wav_whose_data_has_an_odd_length_is_read_whole(shell, sample_bytes):
    tone = np.int32(2**30 * np.sin(2 * np.pi * np.arange(4001) / 8))
    codes = np.uint8((tone >> 24) + 128) if sample_bytes == 1 else tone.view(np.uint8).reshape(-1, 4)[:, 1:]
    with wave.open(str(shell.folder / "odd.WAV"), "wb") as file:
        file.setparams((1, sample_bytes, 8000, 0, "NONE", ""))
        file.writeframes(codes.tobytes())
    peaks = shell.table(shell.recipe("peaks", "odd.WAV").stdout)
    assert len(peaks["frame"]) == 1 + 4001 // 50
    assert np.median(peaks["frequency"]) == pytest.approx(1000, abs=0.1)


def test_warnings_are_shown(shell):
    (shell.folder / "cut.cs16").write_bytes(bytes(4099))
    assert "3 bytes into a sample" in shell.recipe("sdr", "cut.cs16", 8000, 0, "out.png").stderr


@pytest.mark.parametrize("content", [b"", b"no sound"])
def test_a_file_that_is_no_sound_is_an_error(shell, content):
    (shell.folder / "in.mp3").write_bytes(content)
    done = shell.run(PIPELINES / "peaks", "in.mp3", check=False)
    assert done.returncode != 0
    assert done.stderr.startswith("cudaspectral: in.mp3: ")


def test_output_follows_what_is_in_the_file(shell):
    shell.run("bash", "-c", '{ echo title; "$0"; "$0"; } >all.csv', PIPELINES / "peaks")
    assert (shell.folder / "all.csv").read_text() == "title\n" + 2 * shell.recipe("peaks").stdout


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["low-pass", "in.wav", "./in.wav"], "is an input"),
        (["welch", "in.wav", "in.wav"], "is an input"),
        (["reverb", "in.wav", "", "in.wav"], "is an input"),
        (["welch", "in.wav", "a.wav", "b.wav", "c.wav"], "at most 3"),
        (["low-pass", "in.wav", "out.mp3"], "end its name in .wav"),
        (["spectrogram", "in.wav", "out.gif"], "end its name in .png"),
    ],
)
def test_a_wrong_name_for_the_output_is_refused(shell, arguments, cause):
    shell.wav(np.arange(99, dtype=np.int16), 8000)
    assert cause in shell.run(PIPELINES / arguments[0], *arguments[1:], check=False).stderr
    assert [file.name for file in shell.folder.iterdir()] == ["in.wav"]
    assert wavfile.read(shell.folder / "in.wav")[1].tolist() == list(range(99))


@pytest.mark.parametrize("recipe", ["low-pass", "welch", "whisper"])
def test_a_mistyped_input_leaves_the_output_alone(tool, recipe):
    (tool.folder / "out.wav").write_text("precious")
    assert "No such file" in tool.run(PIPELINES / recipe, "tpyo.wav", "out.wav", check=False).stderr
    assert tool.files() == {"out.wav": b"precious"}


@pytest.mark.parametrize("count", [3, 4])
def test_piv_of_a_pattern_harms_no_frame(tool, rng, count):
    names = [f"frame{number}.png" for number in range(9, 9 + count)]
    for name in names:
        save_picture(tool, name, rng.integers(0, 256, (64, 64), np.uint8))
    before = tool.files()
    assert tool.run(PIPELINES / "piv", *names, check=False).returncode == 2
    assert tool.files() == before


def test_sdr_draws_a_long_capture(shell):
    assert len(shell.table(shell.recipe("sdr", "", 2048000, 1e8, "out.png").stdout)["frequency"]) > 0
    assert shell.picture("out.png").shape == (540, 960)


def test_sdr_reads_standard_input(shell):
    np.complex64(np.exp(2j * np.pi * np.arange(9000) / 8)).tofile(shell.folder / "in")
    done = shell.run("sh", "-c", 'cat in | "$0" -.cf32 8000 1e6 out.mkv', PIPELINES / "sdr")
    assert shell.table(done.stdout)["frequency"][0] == pytest.approx(1e6 + 1000, abs=1)


@pytest.mark.parametrize("recipe", ["denoise", "motion"])
def test_video_recipes_refuse_sound(tool, recipe):
    tool.ffmpeg("-f lavfi -i sine=d=1 in.mp3")
    done = tool.run(PIPELINES / recipe, "in.mp3", "out.mkv", check=False)
    assert (done.returncode, done.stderr) == (1, "cudaspectral: in.mp3: it holds no pictures, only sound\n")


def test_a_recipe_explains_itself(tool):
    assert "pipelines/welch [FILE | live] [OUT.npy] [SIZE]\n" in tool.recipe("welch", "--help").stdout


def test_ctrl_c_finishes_the_output(shell):
    # An endless 440 Hz stands in for the microphone. A short run first skips the test if the build cannot resample.
    shell.env["GST_PLUGIN_FEATURE_RANK"] = "audiotestsrc:max"
    shell.command("features --preset whisper mic --duration 0.1 -o short.npy")
    out = shell.folder / "features.npy"
    command = ["timeout", "--signal=KILL", "60", PIPELINES / "whisper", "live", out]
    with subprocess.Popen(command, env=shell.env) as recipe:
        while recipe.poll() is None and sum(file.stat().st_size for file in shell.folder.iterdir()) < 1_000_000:
            time.sleep(0.01)
        # timeout passes this on to all processes of the recipe, as a terminal does.
        recipe.send_signal(signal.SIGINT)
    assert recipe.returncode == 0
    features = np.load(out)
    assert len(features) == 80
    assert features.mean(axis=1).argmax() == 11
