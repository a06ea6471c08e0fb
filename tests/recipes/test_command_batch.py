"""Many inputs in one process."""

import os
import signal
import subprocess
import time

import numpy as np
import pytest
from media import save_picture, save_sound, texture, tone, whisper_features


@pytest.mark.parametrize(
    "job, kind",
    [
        ("peaks --max-peaks 2", "csv"),
        ("features --preset whisper", "npy"),
        ("spectrum --frame-size 256", "csv"),
        ("filter --max-frequency 1k", "wav"),
        ("convolve --taps 0.5,0.25,0.125", "wav"),
        ("delay --frame-size 256", "csv"),
        ("denoise", "wav"),
        ("pitch --min-clarity 0", "csv"),
        ("spectrogram --width 300 --height 200", "png"),
    ],
)
def test_each_result_is_as_if_its_file_were_alone(shell, rng, job, kind):
    names = ["a", "b.take", "deep/er/a", "deep/c", "e"]
    for name in names:
        samples = rng.integers(-9000, 9000, (rng.integers(500, 90000), 2), np.int16) // rng.choice([1, 100])
        save_sound(shell, f"in/{name}.wav", np.int16(samples), 8000 if name == "deep/c" else 16000)
    (shell.folder / "in/notes.txt").write_text("not sound")
    (shell.folder / "in/._a.wav").write_text("a resource fork")
    shell.command(f"{job} in -o out --jobs 2")
    results = {name: content for name, content in shell.files().items() if name.startswith("out/")}
    assert set(results) == {f"out/{name}.{kind}" for name in names}
    for name in names:
        shell.command(f"{job} in/{name}.wav -o alone.{kind}")
        assert (shell.folder / f"alone.{kind}").read_bytes() == results[f"out/{name}.{kind}"], name


def test_pictures_carry_nothing_from_file_to_file(shell, rng):
    for run, shift in [("one", 1), ("two", -2), ("three", 3)]:
        first = texture(rng, 64, 64)
        for number in range(3):
            save_picture(shell, f"in/{run}/{number}.png", np.roll(first, number * shift, 1))
    shell.command("motion in -o out --jobs 1")
    for run, shift in [("one", 1), ("two", -2), ("three", 3)]:
        vectors = shell.table((shell.folder / f"out/{run}/{run}.csv").read_text())
        assert vectors["dx"] == pytest.approx([shift] * 8, abs=0.2)
    shell.command("denoise in -o clean --jobs 1")
    shell.command("denoise in/two/1.png -o alone.png")
    assert shell.files()["clean/two/1.png"] == shell.files()["alone.png"]


def test_plans_are_shared(shell):
    for number in range(6):
        save_sound(shell, f"in/{number}.wav", tone(440, rate=8000 << number % 2), 8000 << number % 2)
    assert shell.run("cudaspectral", *"features -v in -o out -j 1".split()).stderr.count(" ran on ") == 2


def test_heavy_work_without_a_gpu_is_no_cause_for_a_warning(tool):
    save_sound(tool, "in.wav", tone(440, 50))
    del tool.env["GST_SPECTRAL_BACKEND"]
    tool.command("spectrum --frame-size 8000 --hop-size 2 in.wav -o out.npy")
    assert tool.load("out.npy").argmax() == 440


def test_a_bad_file_is_named_and_the_rest_go_on(shell):
    for name in "aceg":
        save_sound(shell, f"in/{name}.wav", np.stack([tone(440, rate=16000)] * 2, axis=1), 16000)
    (shell.folder / "in/b.wav").write_text("junk")
    save_sound(shell, "in/d.wav", tone(440, rate=16000), 16000)
    save_sound(shell, "in/f.wav", np.zeros((9, 2), np.float32), 16000)
    line = "features --preset whisper --channels 1 in missing/../in/z.wav -o out -j 1"
    done = shell.run("cudaspectral", *line.split(), check=False)
    assert done.returncode == 1
    assert [os.path.basename(line.split(": ")[1]) for line in done.stderr.splitlines()] == [f"{n}.wav" for n in "bdfz"]
    assert sorted(file.name for file in (shell.folder / "out").iterdir()) == [f"{name}.npy" for name in "aceg"]
    assert abs(shell.load("out/g.npy") - whisper_features(tone(440, rate=16000))).max() < 1e-4


def test_files_keep_their_folders_and_clashes_are_refused(tool):
    for name in ["x/a/take.wav", "x/b/take.wav", "x/b/take.aif"]:
        save_sound(tool, name, tone(440))
    assert "x/b/take.aif and x/b/take.wav would both be written to out/b/take.csv" in tool.failure(
        "peaks x -o out", status=2
    )
    assert "name a folder" in tool.failure("peaks x/a/take.wav x/b/take.wav", status=2)
    tool.command("peaks x/a/take.wav ./x/a/take.wav x/b/take.wav -o out --to jsonl")
    assert {name for name in tool.files() if name.startswith("out")} == {"out/a/take.jsonl", "out/b/take.jsonl"}


def test_results_inside_the_input_are_no_input(tool):
    save_sound(tool, "a.wav", tone(440))
    for _ in range(2):
        tool.command("filter --max-frequency 1k . -o out")
        tool.command("spectrogram a.wav -o .")
    assert set(tool.files()) == {"a.wav", "a.png", "out/a.wav"}


def test_ctrl_c_discards_the_unfinished_and_resume_does_them(tool):
    for number in range(6):
        save_sound(tool, f"in/{number}.wav", tone(440, 1 if number < 2 else 60))
    line = "spectrum --frame-size 8000 --hop-size 4 in -o out -j 2"
    with tool.start(line, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and len(list(tool.folder.glob("out/*.csv"))) < 2:
            time.sleep(0.002)
        process.send_signal(signal.SIGINT)
        assert "2 of 6 files" in process.stderr.read()
    assert process.returncode == 130
    assert sorted(file.name for file in (tool.folder / "out").iterdir()) == ["0.csv", "1.csv"]
    for name in ["0", "1"]:
        (tool.folder / f"out/{name}.csv").write_text("done")
    os.utime(tool.folder / "out/1.csv", (0, 0))
    tool.command(f"{line} --hop-size 4k --resume")
    results = [(tool.folder / f"out/{number}.csv").read_text() for number in range(6)]
    assert [result == "done" for result in results] == [True] + [False] * 5
