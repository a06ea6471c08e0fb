"""The command on a folder of clips, beside a warm loop of librosa. Every result is checked against librosa's."""

import os

# Threads would only add to librosa's processor time.
os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import librosa
import numpy as np
import soundfile

COMMAND = Path(os.environ["GST_PLUGIN_PATH"].split(":")[0]).resolve().parent / "tools/cudaspectral"
# The rate, the command's options, and librosa's.
JOBS = {
    "whisper": (16000, ["--preset", "whisper"], {"n_fft": 400, "hop_length": 160, "pad_mode": "reflect"}),
    "log-mel": (44100, [], {}),
}


def peer(job, file):
    samples, rate = librosa.load(file, sr=None)
    power = librosa.feature.melspectrogram(y=samples, sr=rate, n_mels=80, **JOBS[job][2])
    if job == "log-mel":
        return librosa.power_to_db(power, top_db=None).T[:, None]
    levels = np.log10(np.maximum(power[:, :-1], 1e-10))
    return (np.maximum(levels, levels.max() - 8) + 4) / 4


def write_clips(job, folder, count, seconds):
    """Past a thousand, they are links to the first."""
    rate, rng = JOBS[job][0], np.random.default_rng(0)
    files = [folder / f"{number}.wav" for number in range(count)]
    folder.mkdir()
    for file in files[:1000]:
        soundfile.write(file, rng.integers(-9000, 9000, seconds * rate, np.int16), rate)
    for number, file in enumerate(files[1000:]):
        file.hardlink_to(files[number % 1000])
    return files


def measure(job, count, seconds, rounds, with_peer=False):
    """Medians of the command's seconds, processor seconds and MiB, and of librosa's processor seconds."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = write_clips(job, folder / "in", count, seconds)
        peer(job, files[0])
        results = []
        for turn in range(rounds):
            ours, theirs = folder / f"ours-{turn}", folder / f"theirs-{turn}"
            # GNU time, as a process that is forked from this one would count its memory.
            words = ["time", "-f", "%U %S %M", COMMAND, "features", *JOBS[job][1], folder / "in", "-o", ours]
            start = time.perf_counter()
            report = subprocess.run(words, check=True, stderr=subprocess.PIPE).stderr
            elapsed = time.perf_counter() - start
            user, system, kibibytes = map(float, report.split())
            theirs.mkdir()
            start = time.process_time()
            for file in files if with_peer else []:
                np.save(theirs / file.stem, peer(job, file))
            results.append((elapsed, user + system, kibibytes / 1024, time.process_time() - start))
        for number, file in enumerate(files[:1000]):
            expected = peer(job, file)
            for twin in files[number::1000]:
                error = abs(np.load(ours / f"{twin.stem}.npy") - expected).max()
                assert error < (1e-4 if job == "whisper" else 1e-3), (job, twin.name, error)
        return [statistics.median(each) for each in zip(*results, strict=True)]


def main():
    print(
        f"\nThe command's `features`, on {len(os.sched_getaffinity(0))} cores, beside librosa {librosa.__version__}\n"
    )
    columns = ["job", "1000 files of 5 s, processor s", "librosa", "share", "one file of 10 s, ms"]
    columns += ["MiB for 1000 files", "for 10,000", "for a file of 6 min", "of 60 min"]
    print("|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|")
    for job in JOBS:
        _, ours, memory, theirs = measure(job, 1000, 5, 3, with_peer=True)
        lone = measure(job, 1, 10, 11)[0]
        sizes = [memory, *(measure(job, *size, 1)[2] for size in [(10000, 5), (1, 360), (1, 3600)])]
        cells = [job, f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs:.2f}", f"{1000 * lone:.0f}"]
        print("|", " | ".join([*cells, *(f"{size:.1f}" for size in sizes)]), "|", flush=True)


if __name__ == "__main__":
    main()
