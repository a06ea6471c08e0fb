"""Options, help and the printed pipeline."""

import re

import numpy as np
import pytest
from media import read_picture, save_picture, save_sound, texture, tone, write_example_files
from scipy.io import wavfile

JOBS = "alarm bursts convolve delay denoise dtmf features filter info motion peaks pitch piv register".split()
JOBS += ["spectrogram", "spectrum", "transfer"]


@pytest.mark.parametrize("job", JOBS)
def test_the_examples_work(tool, job):
    write_example_files(tool)
    examples = re.findall(r"^  cudaspectral (.*)", tool.command(f"{job} --help"), re.M)
    assert examples
    for example in examples:
        before = tool.files()
        assert tool.command(example) or tool.files() != before, example


def test_every_property_is_an_option(tool):
    assert re.findall(r"^  ([a-z]+) ", tool.command("--help").split("\n\n")[2], re.M) == JOBS
    listed = tool.command("peaks --help")
    for element in ["cudaframer", "cudatile2d", "cudafft", "cudapeak", "peakenc"]:
        listing = tool.run("gst-inspect-1.0", element).stdout.partition("Element Properties:")[2]
        for name in set(re.findall(r"^  ([a-z-]+) *: ", listing, re.M)) - {"name", "parent"}:
            assert re.search(rf"^  --(\[no-\])?(\w+\.)?{name}\b", listed, re.M), name
    assert "This is --peaks.min-frequency" in " ".join(listed.split())


@pytest.mark.parametrize(
    "options, settings",
    [
        ("--min-frequency 1.5k", "cudafft ! cudapeak min-frequency=1500 "),
        ("--fft.min-frequency 250kHz", "cudafft min-frequency=250000 ! cudapeak post"),
        ("--cudafft.max-frequency=1 --peak.max-frequency 2", "max-frequency=1 ! cudapeak max-frequency=2 "),
        ("--center-frequency 433.92M --threshold -4.5dB", "center-frequency=433920000 ! .* threshold=-4.5 "),
        ("--center false --remove-mean", "center=false remove-mean=true"),
        ("--no-center --iq=true", "center=false iq=true"),
        ("--interval 250ms", "cudaaverage interval=250000000 "),
        ("--interval 1:01.5", "cudaaverage interval=61500000000 "),
    ],
)
def test_options_reach_their_elements(tool, options, settings):
    save_sound(tool, "in.wav", tone(440))
    assert re.search(settings, tool.command(f"peaks --print-pipeline {options} in.wav"))


def test_bad_usage(tool):
    save_sound(tool, "in.wav", tone(440))
    for line, words in [
        ("", "name a job"),
        ("peeks in.wav", "peeks is no job"),
        ("peaks", "name an input"),
        ("peaks in.wav --frame", "Unknown option --frame"),
        ("peaks in.wav --frame-size", "Missing argument"),
        ("peaks in.wav --frame-size 4OO", "not a number"),
        ("peaks in.wav --frame-size 400.5", "not a whole number"),
        ("peaks in.wav --frame-size 0", "use 1 to 16777216"),
        ("peaks in.wav --hop-size 9G", "out of range"),
        ("peaks in.wav --threshold nan", "not a number"),
        ("peaks in.wav --fft-size 100", "fft-size=100"),
        ("peaks in.wav --window hanning", "none of hann, "),
        ("peaks in.wav --interval 1", "write 1s"),
        ("peaks in.wav --tile-width 8", "cudatile2d, which is not used"),
        ("peaks in.wav --output out.csv", "-o names the file"),
        ("peaks in.wav -o out.wav", "end its name in .csv"),
        ("peaks in.wav -o out.csv --format jsonl", "would hold jsonl"),
        ("peaks in.wav -o out.png", "make no picture"),
        ("spectrogram in.wav", "such as -o out.png"),
        ("filter in.wav -o out.wav", "give a band"),
        ("convolve in.wav -o out.wav", "--taps-location"),
        ("info in.wav", "takes no input"),
    ]:
        assert words in tool.failure(line, status=2)


@pytest.mark.parametrize(
    "line",
    [
        "peaks --max-peaks 2 --channels 1,0 -o out.jsonl SOUND",
        "peaks --rate 1M --center-frequency 1.5G -o out.csv in.cs16",
        "features --bands 20 -o out.npy SOUND",
        "delay -o out.csv -o out.npy SOUND",
        "convolve --taps-location SOUND --frame-size 4096 -o out.wav float.wav",
        "spectrogram -o out.png SOUND",
        "denoise -o out.png 1.png",
        "piv --rate 0 -o out.csv -o out.png 1.png 2.png",
    ],
)
def test_the_printed_pipeline_does_the_same(shell, rng, line):
    name = 'it\'s "a ! b" $(touch x) \\ %d,=.wav'
    save_sound(shell, name, samples := rng.integers(-9000, 9000, (12000, 2), np.int16))
    save_sound(shell, "float.wav", np.float32(samples / 9000))
    samples.tofile(shell.folder / "in.cs16")
    for number in (1, 2):
        save_picture(shell, f"{number}.png", texture(rng, 64, 64))
    words = [name if word == "SOUND" else word for word in line.split()]
    inputs = shell.files()
    script = shell.command("", *words, "--print-pipeline")
    assert shell.files() == inputs

    def results():
        readers = {"png": lambda file: read_picture(shell, file.name), "wav": lambda file: wavfile.read(file)[1]}
        files = sorted(shell.folder.glob("out.*"))
        contents = [readers.get(file.suffix[1:], lambda file: np.fromfile(file, np.uint8))(file) for file in files]
        for file in files:
            file.unlink()
        return [each[..., :3] if each.ndim == 3 else each for each in contents]

    shell.run("sh", "-c", script)
    theirs = results()
    shell.command("", *words)
    ours = results()
    assert len(ours) == line.count("-o ")
    assert all(np.array_equal(*pair) for pair in zip(ours, theirs, strict=True))
    assert shell.files() == inputs


def test_the_printed_pipeline_names_what_follows_it(tool):
    save_sound(tool, "in.wav", tone(440))
    *comments, line = tool.command("features --preset whisper --pad 30 in.wav -o out.npy --print-pipeline").splitlines()
    assert all(comment.startswith("# ") for comment in comments)
    assert all(words in " ".join(comments) for words in ["to 30 s", "drops the last frame"])
    tool.run("sh", "-c", line)
    assert tool.load("out.npy").shape[1:] == (1, 80)
