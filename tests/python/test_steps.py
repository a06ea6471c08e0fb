"""Steps and chains as values, and what they say of themselves."""

import ast
import copy
import inspect
import pickle
import re
from pathlib import Path

import cudaspectral as cs
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
STEPS = [getattr(cs, name) for name in cs.__all__ if getattr(getattr(cs, name), "__bases__", None) == (cs.Step,)]
MEL = cs.Frames(frame_size=400, hop_size=160) | cs.Fft() | cs.Mel(bands=80, output="log10")


def test_every_step_of_the_library_is_there():
    listed = re.findall(r"std::variant<(.*?)>", (ROOT / "lib/steps/all.h").read_text(), re.S)
    assert {step.__name__ for step in STEPS} == set(re.findall(r"\w+", " ".join(listed))) - {"Rows"}


@pytest.mark.parametrize("step", STEPS)
def test_signature_docstring_stub_and_attributes_agree(step):
    defaults = {name: each.default for name, each in inspect.signature(step).parameters.items()}
    assert step(**defaults) == step()
    assert {name: getattr(step(), name) for name in defaults} == defaults
    assert all(f"\n{name}={value!r}: " in step.__doc__ for name, value in defaults.items())
    stubs = ast.parse(Path(cs.__file__).with_name("_steps.pyi").read_text())
    (stub,) = (each for each in stubs.body if getattr(each, "name", "") == step.__name__)
    assert [each.arg for each in stub.body[1].args.kwonlyargs] == list(defaults)


def test_defaults_are_those_of_the_elements():
    assert (cs.Frames().frame_size, cs.Frames().window, cs.Mel().mel_scale, cs.Peaks().threshold) == (
        2048,
        "hann",
        "slaney",
        -120,
    )


def test_a_chain_prints_as_it_is_written():
    assert repr(MEL) == "Frames(frame_size=400, hop_size=160) | Fft() | Mel(bands=80, output='log10')"
    assert eval(repr(MEL), vars(cs)) == MEL != MEL | cs.Average()


def test_chains_pickle_and_copy(dice):
    x = dice.noise(2000)
    chain = cs.Frames(window=np.hamming(100)) | cs.Fft() | cs.Peaks(max_peaks=np.int64(2))
    peaks = chain(x)
    for other in pickle.loads(pickle.dumps(chain)), copy.deepcopy(chain):
        assert other == chain and hash(other) == hash(chain)
        assert np.array_equal(other(x).level, peaks.level)
    assert np.array_equal(pickle.loads(pickle.dumps(peaks))["time"], peaks["time"])


def test_nothing_changes_a_chain():
    window = np.ones(4)
    frames = cs.Frames(window=window)
    window[:] = 0
    assert frames.window.all() and frames.frame_size == 4 and not frames.window.flags.writeable
    assert frames.replace(hop_size=1).hop_size == 1 and frames.hop_size == 0
    for owner, name in (frames, "frame_size"), (MEL, "steps"), (MEL, "other"):
        with pytest.raises(AttributeError):
            setattr(owner, name, 1)


@pytest.mark.parametrize(
    "make, error, message",
    [
        (lambda: cs.Frames(frame_size=0), ValueError, "frame-size=0 is out of range: use 1 to 16777216"),
        (lambda: cs.Frames(frame_size=2**40), ValueError, "frame-size=1099511627776 is out of range"),
        (lambda: cs.Frames(overlap=np.nan), ValueError, "overlap=nan is not a number"),
        (lambda: cs.Frames(channels="left"), ValueError, "channels=left is not understood"),
        (lambda: cs.Frames(window="han"), ValueError, "use one of hann, rectangular"),
        (lambda: cs.Frames(window=[1, np.inf]), ValueError, "not finite"),
        (lambda: cs.Frames(window=[]), ValueError, "window has no values"),
        (lambda: cs.Frames(frame_size=400.5), TypeError, "frame_size takes int"),
        (lambda: cs.Frames(center="no"), TypeError, "center takes bool"),
        (lambda: cs.Frames(hop=3), TypeError, "hop_size"),
        (lambda: cs.MaxPool(ranges=[(0, 1.5)]), ValueError, "whole number"),
        (lambda: cs.Fft() | cs.Frames(), ValueError, "can only start"),
        (lambda: cs.Fft() | cs.Mel, TypeError, "unsupported operand"),
    ],
)
def test_bad_settings_raise_at_once(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_a_file_of_taps_is_read_by_each_new_chain(tmp_path):
    blocks = cs.Frames(frame_size=8, fft_size=16, overlap=0, window="rectangular", tail="pad") | cs.Fft()
    for gain in 2.0, 3.0:
        np.save(tmp_path / "taps.npy", [gain])
        chain = blocks | cs.Filter(mode="fir", taps_location=tmp_path / "taps.npy") | cs.Ifft() | cs.OverlapAdd()
        np.testing.assert_allclose(chain(np.ones(20)), gain, rtol=5e-6)
