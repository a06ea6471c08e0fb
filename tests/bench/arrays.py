"""Log-mel from Python, beside librosa and torchaudio. Times are medians of warm calls, and each result is checked."""

import statistics
import sys
import time

from timing import median_seconds, processor, row, table

# isort: split
import cudaspectral as cs
import librosa
import numpy as np
import torch
import torchaudio

# The rate, the frame, the hop and the bands.
GEOMETRIES = [(16000, 400, 160, 80), (16000, 512, 128, 64), (22050, 2048, 512, 128)]
FLOOR = 1e-10


class LogMel:
    def __init__(self, rate, size, hop, bands):
        self.name, self.rate = f"{size}/{hop}/{bands}", rate
        self.options = {"sr": rate, "n_fft": size, "hop_length": hop, "n_mels": bands}
        self.chain = (
            cs.Frames(frame_size=size, hop_size=hop) | cs.Fft() | cs.Mel(bands=bands, output="log10", floor=FLOOR)
        )
        self.module = torchaudio.transforms.MelSpectrogram(
            rate, size, hop_length=hop, n_mels=bands, pad_mode="constant", norm="slaney", mel_scale="slaney"
        )

    def noise(self, *shape):
        return np.random.default_rng(0).integers(-9000, 9000, (*shape[:-1], int(shape[-1] * self.rate)), np.int16)

    def ours(self, x, **placement):
        return self.chain(x, self.rate, **placement).swapaxes(-1, -2)

    def drop_in(self, x):
        return logarithm(cs.melspectrogram(y=x, **self.options))

    def librosa(self, x):
        return logarithm(librosa.feature.melspectrogram(y=x, **self.options))

    def torchaudio(self, x):
        return self.module(x).clamp_(FLOOR).log10_()


def logarithm(powers):
    return np.log10(np.maximum(powers, FLOOR, out=powers), out=powers)


def seconds(job, expected, waits=lambda: None):
    error = abs(torch.as_tensor(job()).cpu().numpy() - expected).max()
    if not error < 1e-3:
        sys.exit(f"a result is off by {10 * error} dB")
    return median_seconds(job, waits)


def on_the_cpu(job, name, duration):
    x = job.noise(duration) / np.float32(32768)
    expected, tensor = job.librosa(x), torch.from_numpy(x)
    calls = (lambda: job.ours(x), lambda: job.drop_in(x), lambda: job.librosa(x), lambda: job.torchaudio(tensor))
    ours, drop_in, *peers = (1e3 * seconds(call, expected) for call in calls)
    row(job.name, name, ours, drop_in, *peers, *(f"{peer / ours:.1f}x" for peer in peers))


def host_microseconds(call):
    """While the GPU keeps up, so that no launch waits for room in its queue."""
    rounds = []
    for _ in range(31):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(100):
            call()
        rounds.append((time.perf_counter() - start) * 1e4)
    return statistics.median(rounds)


def on_the_gpu(job):
    job.module.cuda()

    def compare(name, unit, samples, ours, peer, measure=None):
        expected = job.librosa(samples / np.float32(32768))
        times = [1e3 * seconds(call, expected, torch.cuda.synchronize) for call in (ours, peer)]
        times = list(map(measure, (ours, peer))) if measure else times
        row(job.name, name, unit, *times, f"{times[1] / times[0]:.1f}x")

    clips, clip, hour = job.noise(64, 30), job.noise(1), job.noise(3600)
    batch, short = (torch.from_numpy(each).cuda() / 32768 for each in (clips, clip))
    compare("64 clips of 30 s on the GPU", "ms", clips, lambda: job.ours(batch), lambda: job.torchaudio(batch))
    compare(
        "The host's time for a clip of 1 s there",
        "us",
        clip,
        lambda: job.ours(short),
        lambda: job.torchaudio(short),
        host_microseconds,
    )
    compare(
        "An hour of int16, from host to host",
        "ms",
        hour,
        lambda: job.ours(hour, backend="cuda"),
        lambda: job.torchaudio(torch.from_numpy(hour).cuda() / 32768).cpu(),
    )


def main(parts):
    torch.set_num_threads(1)
    print(f"{processor()}, librosa {librosa.__version__}, torchaudio {torchaudio.__version__}")
    jobs = [LogMel(*geometry) for geometry in GEOMETRIES]
    if "cpu" in parts:
        table(
            "frame/hop/bands",
            "length",
            "chain, ms",
            "`melspectrogram`",
            "librosa",
            "torchaudio",
            "over librosa",
            "over torchaudio",
        )
        for job in jobs:
            on_the_cpu(job, "10 s", 10)
            on_the_cpu(job, "1 h", 3600)
    if "gpu" in parts and torch.cuda.is_available():
        print(f"\n{torch.cuda.get_device_name()}")
        table("frame/hop/bands", "job", "unit", "chain", "torchaudio", "speed-up")
        for job in jobs:
            on_the_gpu(job)


main(sys.argv[1:] or ["cpu", "gpu"])
