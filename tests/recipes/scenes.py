"""Pictures whose truth is known: made from formulas, or from a photograph that is moved."""

import subprocess

import numpy as np
from scipy import ndimage


def psnr(pixels, truth, full_scale=255):
    return 10 * np.log10(full_scale**2 / max(np.mean((np.float64(pixels) - truth) ** 2), 1e-30))


def noisy(rng, pixels, sigma):
    """In 8 bits."""
    return np.uint8(np.clip(np.rint(pixels + sigma * rng.standard_normal(pixels.shape)), 0, 255))


def through_ffmpeg(pictures, filters, threads=0):
    """What each of the filters makes of 8-bit pictures, in gray or RGB."""
    height, width = pictures.shape[1:3]
    kind = "rgb24" if pictures.ndim == 4 else "gray"
    graph = f"split={len(filters)}" + "".join(f"[in{index}]" for index in range(len(filters)))
    graph += "".join(f";[in{index}]{each},format={kind}[out{index}]" for index, each in enumerate(filters))
    graph += ";" + "".join(f"[out{index}]" for index in range(len(filters))) + f"concat=n={len(filters)}"
    line = f"ffmpeg -v error -filter_complex_threads {threads} -f rawvideo -pix_fmt {kind} -s {width}x{height} -i - "
    line += f"-filter_complex {graph} -fps_mode passthrough -f rawvideo -"
    done = subprocess.run(line.split(), input=pictures.tobytes(), stdout=subprocess.PIPE, check=True)
    return np.frombuffer(done.stdout, np.uint8).reshape(len(filters), *pictures.shape)


def dctdnoiz(pictures, sigma, shares=(0.65, 0.75, 0.85, 0.95, 1.05), sizes=(3,)):
    """Its filters around the best sigma. It takes gray as RGB, whose brightness then has more noise."""
    sigma *= 1 if pictures.ndim == 4 else np.sqrt(3)
    return [f"dctdnoiz=sigma={sigma * share}:n={size}" for size in sizes for share in shares]


def fftdnoiz(sigma, shares=(1, 2, 3, 4, 6)):
    return [f"fftdnoiz=sigma={each}:prev=1:next=1" for each in sorted({min(sigma * share, 100) for share in shares})]


def leaves(rng, height, width):
    """Discs of all sizes that hide each other, which have the spectrum and the edges of a photograph."""
    picture = np.full((height, width), 128.0)
    for radius in np.sort(np.minimum(3 / np.sqrt(rng.random(height * width // 150)), width / 4))[::-1]:
        top, left = (int(rng.uniform(-radius, length)) for length in (height, width))
        side = int(2 * radius) + 1
        y, x = np.ogrid[max(top, 0) : min(top + side, height), max(left, 0) : min(left + side, width)]
        inside = np.hypot(y - top - radius, x - left - radius) < radius
        picture[y, x] = np.where(inside, rng.uniform(40, 215), picture[y, x])
    return ndimage.gaussian_filter(picture, 0.7)


def moved(picture, dx, dy):
    """To the right and down, by the shift theorem, with the picture's mirror image around it."""
    height, width = picture.shape[:2]
    whole = np.pad(np.float64(picture), [(0, height), (0, width)] + [(0, 0)] * (picture.ndim - 2), "symmetric")
    spectrum = ndimage.fourier_shift(np.fft.fftn(whole), (dy, dx, 0)[: picture.ndim])
    return np.fft.ifftn(spectrum).real[:height, :width]


def film(photograph, count, size, pan=(1.3, 0.6)):
    """A pan over it, with two patches that move by themselves."""
    pictures = []
    for index in range(count):
        picture = moved(photograph, -pan[0] * index, -pan[1] * index)[:size, :size]
        side = size // 4
        for (top, left), patch in [
            ((side // 2 + 2 * index, side // 3 + 3 * index), photograph[-side:, -side:]),
            ((2 * side + index, 3 * side - 4 * index), photograph[:side, -side:][::-1]),
        ]:
            picture[top : top + side, left : left + side] = patch
        pictures.append(picture)
    return np.uint8(np.clip(np.rint(pictures), 0, 255))


def cellular_flow(x, y, amplitude=5, wavelength=384):
    k = 2 * np.pi / wavelength
    return amplitude * np.sin(k * x) * np.cos(k * y), -amplitude * np.cos(k * x) * np.sin(k * y)


def vortex_flow(x, y, center=(256, 256), core=70, speed=6):
    """Lamb and Oseen's."""
    x, y = x - center[0], y - center[1]
    squared = np.maximum(x * x + y * y, 1e-9)
    turn = speed / 0.638 * core * -np.expm1(-squared / core**2) / squared
    return -y * turn, x * turn


def particles(rng, height, width, flow, density=0.05, diameter=2.8, noise=1):
    """Two pictures in 8 bits. A particle moves by the flow at the middle of its way. Pixel i spans i to i + 1."""
    count = int(density * (height + 32) * (width + 32))
    x, y = rng.uniform(-16, width + 16, count), rng.uniform(-16, height + 16, count)
    levels = rng.uniform(80, 200, count)
    u, v = flow(x, y)
    pair = np.full((2, height * width), 8.0)
    for picture, half in zip(pair, (-0.5, 0.5), strict=True):
        at_x, at_y = x + half * u, y + half * v
        for down, right in np.ndindex(7, 7):
            column, line = np.floor(at_x).astype(int) + right - 3, np.floor(at_y).astype(int) + down - 3
            spot = levels * np.exp(-8 * ((column + 0.5 - at_x) ** 2 + (line + 0.5 - at_y) ** 2) / diameter**2)
            inside = (column >= 0) & (column < width) & (line >= 0) & (line < height)
            picture += np.bincount((line * width + column)[inside], spot[inside], height * width)
    return noisy(rng, pair.reshape(2, height, width), noise)


def flow_error(vectors, flow):
    """The root mean square length of the error, over a table of vectors."""
    u, v = flow(vectors["x"], vectors["y"])
    return np.sqrt(np.mean((vectors["dx"] - u) ** 2 + (vectors["dy"] - v) ** 2))
