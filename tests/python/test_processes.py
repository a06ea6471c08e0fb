"""Threads, signals and forks. Those that could hang run in a process of their own."""

import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import cudaspectral as cs
import numpy as np
import pytest


def run(script):
    head = "import os, signal, threading, numpy as np, cudaspectral as cs\n"
    done = subprocess.run(
        [sys.executable, "-c", head + textwrap.dedent(script)], capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize("last", [cs.Mel(bands=20), cs.Average(frames=5)], ids=repr)
@pytest.mark.places("numpy", "torch-cuda", "through-cuda")
def test_threads_share_a_chain(place, dice, last):
    chain = cs.Frames(frame_size=400) | cs.Fft() | last
    clips = [dice.noise(dice.between(1, 3), dice.between(1000, 50_000)) for _ in range(48)]

    def work(clip):
        with place.side_stream():
            return place.run(chain, clip, 16000)

    with ThreadPoolExecutor(6) as pool:
        assert all(map(np.array_equal, list(pool.map(work, clips)), map(work, clips)))


# Each call would take hours. The signal comes from a thread, which runs only if the GIL is free.
@pytest.mark.parametrize("call", ["chain(x)", "(spectra | cs.Peaks()).stream().push(x)", "(spectra | cs.Average())(x)"])
def test_ctrl_c_interrupts(call):
    assert run(f"""
        spectra = cs.Frames(frame_size=65536, hop_size=1) | cs.Fft()
        chain, x = spectra | cs.MaxPool(ranges=[(0, 1)] * 3), np.zeros(30_000_000, np.int8)
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background starts without it.
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            {call}
        except KeyboardInterrupt:
            print(chain(x[:2]).shape[0])
    """) == ["3"]


def test_python_ends_cleanly_while_daemon_threads_compute():
    assert run("""
        import time
        def work(x, chain=cs.Frames() | cs.Fft()):
            while True:
                chain(x)
        for length in 5000, 30_000_000:
            threading.Thread(target=work, args=(np.zeros(length, np.float32),), daemon=True).start()
        time.sleep(0.3)
        print("done")
    """) == ["done"]


def test_a_forked_child_goes_on_with_its_parents_chains_and_streams():
    assert run("""
        import gc
        x = np.random.default_rng(0).standard_normal(400_000)
        chain = cs.Frames() | cs.Fft()
        expected, live = chain(x, n_threads=2), chain.stream(n_threads=2)
        first = live.push(x[:200_000])
        if os.fork() == 0:
            rest = [live.push(x[200_000:]), live.finish()]
            print(np.array_equal(chain(x, n_threads=2), expected))
            print(np.array_equal(np.concatenate([first, *rest]), expected))
            del chain, live
            gc.collect()
        else:
            print(os.wait()[1])
    """) == ["True", "True", "0"]


def test_a_data_loader_with_forked_workers():
    pytest.importorskip("torch")
    assert run("""
        import torch
        mel = cs.Frames(frame_size=400, hop_size=160) | cs.Fft() | cs.Mel(output="log10")
        clips = torch.randn(8, 160_000)
        expected = mel(clips, 16000, n_threads=2)
        if torch.cuda.is_available():
            mel(clips.cuda(), 16000)
        def collate(indices):
            return mel(clips[indices[0] : indices[-1] + 1], 16000, n_threads=2)
        from torch.utils.data import DataLoader
        loader = DataLoader(range(8), 2, num_workers=2, collate_fn=collate, multiprocessing_context="fork")
        print(torch.equal(torch.cat(list(loader)), expected))
    """) == ["True"]
