"""Denoising, kernels, registration and PIV beside their peers. It fails if a result that it times is wrong.

Photographs are scikit-image's. A figure that misses the manual's bound is marked with an asterisk.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from timing import median_seconds, medians_in_turn, processor, row, table

# isort: split
import cudaspectral as cs
import numpy as np
from scipy import signal

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/recipes"))
import scenes  # noqa: E402
from scenes import noisy, psnr  # noqa: E402

RANDOM = np.random.default_rng(0)
SIGMAS = 3, 10, 25


def photograph(name, size):
    from skimage import data

    whole = getattr(data, name)()
    top, left = max(len(whole) - size, 0) // 3, max(whole.shape[1] - size, 0) // 2
    return np.ascontiguousarray(whole[top : top + size, left : left + size])


def marked(value, holds, digits=2):
    return f"{value:.{digits}f}{'' if holds else '*'}"


def gain_over_ffmpeg(clean, sigma, filters_for):
    given = noisy(RANDOM, clean, sigma)
    ours = cs.Denoise()(given, channel_axis=-1 if given.ndim == 4 else None)
    return psnr(ours, clean) - max(psnr(each, clean) for each in scenes.through_ffmpeg(given, filters_for(given)))


def stills():
    table("dB over `dctdnoiz`", *(f"noise {sigma}" for sigma in SIGMAS), "clean, in dB")
    for name in "camera coins brick moon text grass gravel astronaut coffee chelsea rocket hubble_deep_field".split():
        clean = photograph(name, 296)[None]
        gains = [
            gain_over_ffmpeg(clean, each, lambda given, each=each: scenes.dctdnoiz(given, each, sizes=(3, 4)))
            for each in SIGMAS
        ]
        kept = psnr(cs.Denoise()(clean, channel_axis=-1 if clean.ndim == 4 else None), clean)
        row(
            name,
            *(marked(gain, gain >= -0.2) for gain in gains),
            marked(kept, kept >= 45, 1) if kept < 200 else "unchanged",
        )


def films():
    table("dB over the better of `fftdnoiz` and `dctdnoiz`", "pan", *(f"noise {sigma}" for sigma in SIGMAS))
    for name, pan in (
        ("camera", (1.3, 0.6)),
        ("brick", (5, 0)),
        ("coins", (0, 0)),
        ("grass", (0.4, 0)),
        ("astronaut", (2, 1)),
    ):
        clean = scenes.film(photograph(name, 256), 7, 192, pan)
        gains = [
            gain_over_ffmpeg(
                clean,
                each,
                lambda given, each=each: scenes.dctdnoiz(given, each, (0.7, 0.85, 1)) + scenes.fftdnoiz(each),
            )
            for each in SIGMAS
        ]
        row(name, str(pan), *(marked(gain, gain >= 0.3) for gain in gains))


def scene_of(height, width):
    return np.tile(scenes.leaves(RANDOM, 540, 960), (-(-height // 540), -(-width // 960)))[:height, :width]


def panned(scene, count):
    return np.stack([np.roll(scene, (index, 2 * index), (0, 1)) for index in range(count)])


def denoising():
    table("ms for 1080p gray, one thread", "`cudadenoise`", "`fftdnoiz`", "speed-up")
    for depth, count, options in (1, 10, ""), (3, 3, ":prev=1:next=1"), (5, 10, None):
        clean = panned(scene_of(1080, 1920), count)
        given = noisy(RANDOM, clean, 10)
        chain = cs.Denoise(depth=depth)
        assert psnr(chain(given), clean) > psnr(given, clean) + 5
        ours = median_seconds(lambda chain=chain, given=given: chain(given)) / count
        if options is None:
            return row(f"depth {depth}", 1e3 * ours, "", "")
        filtered = f"fftdnoiz=sigma=30{options}"
        assert psnr(scenes.through_ffmpeg(given, [filtered])[0], clean) > psnr(given, clean) + 3
        with tempfile.NamedTemporaryFile() as file:
            given.tofile(file.name)
            source = f"-f rawvideo -pix_fmt gray -s 1920x1080 -i {file.name}"
            line = f"ffmpeg -v error -filter_threads 1 {source} -f null -vf".split()
            floor, theirs = (
                median_seconds(lambda each=each, line=line: subprocess.run([*line, each, "-"], check=True))
                for each in ("null", filtered)
            )
        row(f"depth {depth}", 1e3 * ours, 1e3 * (theirs - floor) / count, (theirs - floor) / count / ours)


def kernels():
    import cv2

    cv2.setNumThreads(1)
    table("ms for 1080p gray, one thread", "ours", "OpenCV's `filter2D`", "speed-up")
    picture = noisy(RANDOM, scene_of(1080, 1920), 0)
    for side, tile in (15, 128), (63, 256), (127, 384):
        kernel = np.float32(RANDOM.random((side, side)))
        kernel /= kernel.sum()
        tiles = cs.Tiles(tile_width=tile, step_x=tile - side + 1, step_y=tile - side + 1, edges="zero")
        chain = tiles | cs.Fft() | cs.Filter(mode="fir", taps=kernel) | cs.Ifft() | cs.OverlapAdd()
        flipped = kernel[::-1, ::-1].copy()
        jobs = [
            lambda chain=chain: chain(picture),
            lambda flipped=flipped: cv2.filter2D(picture, -1, flipped, borderType=cv2.BORDER_CONSTANT),
        ]
        for job in jobs:
            assert abs(job() - signal.fftconvolve(np.float64(picture), kernel, "same")).max() < 0.501
        ours, theirs = medians_in_turn(jobs)
        row(f"{side} x {side}", 1e3 * ours, 1e3 * theirs, theirs / ours)


def registration():
    from skimage.registration import phase_cross_correlation

    table("pixels off, in crops of 256", "clean", "noise 10", "scikit-image, clean", "noise 10")
    for name in "camera astronaut coffee chelsea brick coins rocket moon".split():
        picture = np.atleast_3d(photograph(name, 300)).mean(-1)
        shifts = RANDOM.uniform(-20, 20, (20, 2))
        clean = np.stack(
            [[scenes.moved(picture, *each)[22:-22, 22:-22] for each in ((0, 0), shift)] for shift in shifts]
        )
        ours, theirs = [], []
        for sigma, bound in (0, 0.01), (10, 0.025):
            pairs = noisy(RANDOM, clean, sigma)
            found = cs.Register()(pairs)
            error = np.sqrt(np.mean(np.sum((np.c_[found.dx[:, 1], found.dy[:, 1]] - shifts) ** 2, 1)))
            ours.append(marked(error, error <= bound, 4))
            peers = [
                [-phase_cross_correlation(*pair, upsample_factor=100, normalization=kind)[0][::-1] for pair in pairs]
                for kind in ("phase", None)
            ]
            theirs.append(f"{np.sqrt(np.mean(np.sum((peers - shifts) ** 2, 2), 1)).min():.3f}")
        row(name, *ours, *theirs)


def piv():
    from openpiv import settings, windef

    table("one thread", "pixels off", "OpenPIV", "ms", "OpenPIV", "speed-up")
    passes = settings.PIVSettings(windowsizes=(64, 32, 16, 16), overlap=(32, 16, 8, 8), num_iterations=4)
    chain = cs.Piv()
    for name, size, flow, options in [
        ("cellular", (1024, 1024), scenes.cellular_flow, {}),
        (
            "cellular, with small, sparse, noisy particles",
            (600, 800),
            scenes.cellular_flow,
            {"diameter": 2.2, "density": 0.03, "noise": 3},
        ),
        ("vortex", (512, 512), scenes.vortex_flow, {}),
    ]:
        pair = scenes.particles(RANDOM, *size, flow, **options)
        jobs = [lambda pair=pair: chain(pair), lambda pair=pair: windef.simple_multipass(*np.int32(pair), passes)]
        x, y, u, v, _ = jobs[1]()
        errors = [scenes.flow_error(each, flow) for each in (jobs[0](), {"x": x, "y": y[::-1], "dx": u, "dy": -v})]
        assert max(errors) < 0.2
        ours, theirs = map(median_seconds, jobs)
        row(
            f"{name}, {size[1]} x {size[0]}",
            marked(errors[0], errors[0] <= 0.05, 3),
            errors[1],
            1e3 * ours,
            1e3 * theirs,
            theirs / ours,
        )


def gpu():
    import torch

    if not torch.cuda.is_available():
        return print("\nThere is no GPU.")
    table(f"{torch.cuda.get_device_name()}, arrays that lie there", "a second")

    def rate(name, chain, values, count, is_right, **options):
        array = torch.tensor(values, device="cuda")
        assert is_right(chain(array, **options)), name
        row(name, count / median_seconds(lambda: chain(array, **options), torch.cuda.synchronize))

    clean = panned(np.float32(scene_of(2160, 3840)), 12)
    given = noisy(RANDOM, clean, 10)
    for depth in 1, 3, 5:
        rate(
            f"4K gray pictures denoised at depth {depth}",
            cs.Denoise(depth=depth),
            given,
            12,
            lambda result: psnr(result[6].cpu().numpy(), clean[6]) > 34,
        )
    rate(
        "4K RGB pictures denoised at depth 5",
        cs.Denoise(),
        noisy(RANDOM, np.stack([clean[:8]] * 3, -1), 10),
        8,
        lambda result: psnr(result[4, ..., 1].cpu().numpy(), clean[4]) > 34,
        channel_axis=-1,
    )
    rate(
        "4K pictures registered",
        cs.Register(),
        given,
        12,
        lambda found: abs(found["dx"] - 2 * np.arange(12)).max() < 0.02,
    )
    pairs = np.tile(scenes.particles(RANDOM, 2048, 2048, scenes.cellular_flow), (8, 1, 1))
    rate(
        "Pairs of 2048 x 2048 through PIV",
        cs.Piv(),
        pairs,
        8,
        lambda found: scenes.flow_error(found, scenes.cellular_flow) <= 0.05,
    )


def main(names):
    print(processor())
    parts = {part.__name__: part for part in (stills, films, denoising, kernels, registration, piv, gpu)}
    for name in names or parts:
        parts[name]()


main(sys.argv[1:])
