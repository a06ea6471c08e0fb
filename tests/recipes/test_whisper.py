"""The presets against transformers itself, where that is installed. tests/peers sees to it."""

import os
import shutil

import numpy as np
import pytest
from media import save_sound
from scipy.io import wavfile


@pytest.fixture
def transformers():
    return pytest.importorskip("transformers")


@pytest.fixture(params=["recorded", "synthetic"])
def speech(request, tool):
    """Writes speech.wav at 16 kHz, and gives some of its words."""
    if request.param == "recorded":
        shutil.copy(request.getfixturevalue("data") / "jfk.wav", tool.folder / "speech.wav")
        return "what you can do for your country"
    if not shutil.which("espeak-ng"):
        pytest.skip("no espeak-ng")
    tool.run("espeak-ng", "-s", "140", "-w", "spoken.wav", "Good morning. Today is a very good day to read a book.")
    tool.ffmpeg("-i spoken.wav -ar 16000 speech.wav")
    return "good morning"


def extracted(transformers, samples, bands=80, **options):
    extractor = transformers.WhisperFeatureExtractor(feature_size=bands)
    return extractor(np.float32(samples / 32768), sampling_rate=16000, return_tensors="np", **options).input_features[0]


def loaded(tool, name):
    """As whisper.load_audio does."""
    return np.frombuffer(tool.ffmpeg(f"-i {name} -f s16le -ac 1 -acodec pcm_s16le -ar 16000 -"), "<i2")


@pytest.mark.parametrize("preset, bands", [("whisper", 80), ("whisper-v3", 128)])
def test_the_presets_are_the_extractors(shell, transformers, data, preset, bands):
    save_sound(shell, "in.wav", samples := wavfile.read(data / "jfk.wav")[1][:-77], 16000)
    shell.command(f"features --preset {preset} in.wav -o own.npy")
    shell.command(f"features --preset {preset} --pad 30 in.wav -o fixed.npy")
    assert abs(shell.load("own.npy") - extracted(transformers, samples, bands, padding="longest")).max() < 1e-4
    assert abs(shell.load("fixed.npy") - extracted(transformers, samples, bands)).max() < 1e-4


@pytest.mark.parametrize("made", ["-ar 44100 -ac 2 in.mp3", "in.mp3", "-ar 8000 in.wav", "-ar 48000 in.flac", "in.m4a"])
def test_other_files_come_near_whispers_loader(tool, transformers, speech, made):
    tool.ffmpeg(f"-i speech.wav {made}")
    tool.command("features --preset whisper -o out.npy", name := made.split()[-1])
    assert abs(tool.load("out.npy") - extracted(transformers, loaded(tool, name), padding="longest")).mean() < 0.02


@pytest.mark.parametrize("name", ["speech.wav", "speech.mp3"])
def test_the_model_hears_the_same_words(tool, transformers, speech, name):
    torch = pytest.importorskip("torch")
    where = {
        "pretrained_model_name_or_path": "openai/whisper-tiny",
        "local_files_only": "SPECTRAL_OFFLINE" in os.environ,
    }
    try:
        model = transformers.WhisperForConditionalGeneration.from_pretrained(**where)
        tokenizer = transformers.WhisperTokenizer.from_pretrained(**where)
    except OSError as error:
        pytest.skip(f"openai/whisper-tiny cannot be downloaded: {error}")
    tool.ffmpeg("-i speech.wav -ar 44100 -ac 2 speech.mp3")
    tool.command(f"features --preset whisper --pad 30 {name} -o out.npy")
    both = torch.from_numpy(np.stack([tool.load("out.npy"), extracted(transformers, loaded(tool, name))]))
    ours, theirs = tokenizer.batch_decode(model.generate(both, language="en"), skip_special_tokens=True)
    assert ours == theirs
    assert speech in ours.lower()
