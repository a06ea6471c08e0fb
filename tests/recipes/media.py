"""Files for the command, and the formulas that its results are held to."""

import struct

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from scipy import ndimage, signal
from scipy.io import wavfile


def save_sound(shell, name, samples, rate=8000):
    (shell.folder / name).parent.mkdir(parents=True, exist_ok=True)
    wavfile.write(shell.folder / name, rate, samples)


def save_picture(shell, name, pixels, **options):
    (shell.folder / name).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(shell.folder / name, **options)


def read_picture(shell, name):
    return np.array(Image.open(shell.folder / name))


def save_film(shell, name, pictures):
    """Gray pictures as a .y4m of 10 a second."""
    height, width = pictures[0].shape
    head = f"YUV4MPEG2 W{width} H{height} F10:1 Ip A1:1 Cmono\n".encode()
    (shell.folder / name).write_bytes(head + b"".join(b"FRAME\n" + np.uint8(each).tobytes() for each in pictures))


def tone(hz, seconds=1.0, rate=8000, level=0.5):
    return np.float32(level * np.sin(2 * np.pi * hz * np.arange(round(seconds * rate)) / rate))


def texture(rng, height, width):
    smooth = ndimage.gaussian_filter(rng.standard_normal((height, width)), 1, mode="wrap")
    return np.uint8(np.clip(128 + 40 * smooth / smooth.std(), 0, 255))


def stft(samples, size, hop, pad="constant"):
    """Of centred frames under a Hann window, as (frames, ..., bins)."""
    padded = np.pad(np.float64(samples), [(size // 2, size // 2)] + [(0, 0)] * (samples.ndim - 1), pad)
    return np.fft.rfft(sliding_window_view(padded, size, axis=0)[::hop] * signal.get_window("hann", size))


def mel_bank(rate, size, bands):
    """Slaney's scale is linear to 1 kHz, and then has 27 steps to a ratio of 6.4. Triangles have equal areas."""
    mels = np.linspace(0, 15 + 27 * np.log(rate / 2000) / np.log(6.4), bands + 2)
    corners = np.where(mels < 15, mels * 200 / 3, 1000 * 6.4 ** ((mels - 15) / 27))
    hz = np.fft.rfftfreq(size, 1 / rate)
    return np.array([np.interp(hz, three, [0, 2 / np.ptp(three), 0]) for three in sliding_window_view(corners, 3)])


def whisper_features(samples, bands=80):
    power = abs(stft(samples, 400, 160, "reflect")[:-1]) ** 2
    levels = np.log10(np.maximum(mel_bank(16000, 400, bands) @ power.T, 1e-10))
    return (np.maximum(levels, levels.max() - 8) + 4) / 4


def flac_of_varied_blocks(samples, sizes):
    """Mono, 16 bits, 8 kHz. No common encoder varies its blocks, so this stores each verbatim."""

    def crc(data, polynomial, bits):
        value = 0
        for byte in data:
            value ^= byte << (bits - 8)
            for _ in range(8):
                value = (value << 1 ^ (polynomial if value >> (bits - 1) else 0)) % (1 << bits)
        return value.to_bytes(bits // 8, "big")

    stream = struct.pack(">HH6xQ16x", min(sizes), max(sizes), 8000 << 44 | 15 << 36 | sum(sizes))
    file = b"fLaC\x80\0\0\x22" + stream
    for start, size in zip(np.cumsum([0, *sizes[:-1]]), sizes, strict=True):
        head = b"\xff\xf9\x70\x08" + chr(start).encode() + struct.pack(">H", size - 1)
        frame = head + crc(head, 7, 8) + b"\2" + samples[start : start + size].astype(">i2").tobytes()
        file += frame + crc(frame, 0x8005, 16)
    return file


def write_example_files(shell):
    """Those that the help's examples name."""
    rng = np.random.default_rng(0)
    sound = tone(440, 3.2, 16000, 0.2) + np.float32(0.01 * rng.standard_normal(51200))
    for name in ["flute.wav", "clips/a.wav", "clips/more/b.wav"]:
        save_sound(shell, name, sound, 16000)
    save_sound(shell, "hall.wav", np.float32(0.1 * rng.standard_normal(500)), 16000)
    save_sound(shell, "array.wav", np.stack([sound, np.roll(sound, 3)], axis=1), 16000)
    save_sound(shell, "call.wav", (tone(770) + tone(1336)) / 2)
    rng.integers(0, 256, 50000, np.uint8).tofile(shell.folder / "capture.cu8")
    picture = texture(rng, 128, 160)
    for shift, name in enumerate(["fabric.png", "frames/1.png", "frames/2.png"]):
        save_picture(shell, name, np.roll(picture, shift, 1))
    y, x = np.indices(picture.shape)
    save_picture(shell, "lens.png", np.uint8(255 * (np.hypot(y - 3, x - 3) < 3.5))[:7, :7])
    save_picture(shell, "notches.png", np.hypot(y - 64, abs(x - 80) - 40) > 4)
    save_picture(shell, "wall.png", y > 100)
    shell.ffmpeg("-i flute.wav -i frames/%d.png -map 0 song.mp3 -map 0 speech.mp3 -map 0 -map 1 film.mp4")
