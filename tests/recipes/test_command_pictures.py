"""The jobs on pictures, with kernels, masks and references in the files that users have."""

import numpy as np
import pytest
import scenes
from media import read_picture, save_film, save_picture, texture
from scipy import ndimage, signal


def test_denoise_needs_no_tuning_for_a_picture_or_a_film(shell, rng):
    clean = scenes.film(scenes.leaves(rng, 120, 120), 5, 96)
    given = scenes.noisy(rng, clean, 10)
    save_film(shell, "in.y4m", given)
    levels = {}
    for depth in "--depth 1", "":
        shell.command(f"denoise in.y4m {depth} -o out%d.png")
        levels[depth] = scenes.psnr(np.stack([read_picture(shell, f"out{index}.png") for index in range(5)]), clean)
    assert levels[""] - 1 > levels["--depth 1"] > scenes.psnr(given, clean) + 3
    assert "is for sound" in shell.failure("denoise in.y4m --depth 16 -o out.mkv", status=2)


@pytest.mark.parametrize("name", ["kernel.npy", "integers.npy", "column.npy", "kernel.png", "kernel.tif"])
def test_convolve_is_fftconvolve(shell, rng, name):
    picture = np.dstack([texture(rng, 75, 130) for _ in range(4)])
    save_picture(shell, "in.png", picture)
    kernel = rng.integers(0, 65536, (9, 1 if name == "column.npy" else 14)).astype(np.uint16)
    if name.endswith(".npy"):
        kernel = np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]]) if name == "integers.npy" else kernel / kernel.sum()
        np.save(shell.folder / name, kernel)
    else:
        save_picture(shell, name, kernel)
    shell.command(f"convolve --taps-location {name} in.png -o out.png")
    expected = signal.fftconvolve(picture[..., :3], (kernel / kernel.sum())[..., None], "same", axes=(0, 1))
    result = read_picture(shell, "out.png")
    assert abs(result[..., :3] - expected.clip(0, 255)).max() < 0.501
    assert np.array_equal(result[..., 3], picture[..., 3])


def test_a_blur_is_undone_as_by_one_transform_of_the_whole(shell, rng):
    sharp, kernel = scenes.leaves(rng, 200, 700), np.eye(7) / 7
    np.save(shell.folder / "shake.npy", kernel)
    blurred = scenes.noisy(rng, ndimage.convolve(sharp, kernel, mode="mirror"), 0)
    save_picture(shell, "in.png", blurred)
    shell.command("convolve --mode deconvolve --taps-location shake.npy in.png -o out.png")
    spectrum = np.fft.fft2(np.pad(blurred, 190, "reflect"))
    response = np.fft.fft2(kernel, spectrum.shape)
    expected = np.fft.ifft2(spectrum * response.conj() * 1.01 / (abs(response) ** 2 + 0.01)).real[187:-193, 187:-193]
    result = read_picture(shell, "out.png")
    assert scenes.psnr(result, expected) > 50
    assert scenes.psnr(result, sharp) > scenes.psnr(blurred, sharp) + 3


def test_a_mask_notches_out_a_pattern_and_a_band_keeps_the_mean(shell, rng):
    clean = scenes.leaves(rng, 96, 128)
    y, x = np.indices(clean.shape)
    save_picture(shell, "in.png", scenes.noisy(rng, clean + 30 * np.cos(2 * np.pi * (40 * x / 128 + 24 * y / 96)), 0))
    save_picture(shell, "mask.png", (np.hypot(x - 104, y - 72) > 2) & (np.hypot(x - 24, y - 24) > 2))
    shell.command("filter --mask-location mask.png in.png -o out.png")
    assert scenes.psnr(read_picture(shell, "out.png"), clean) > 48
    save_picture(shell, "in.jpg", np.dstack([np.uint8(clean)] * 3))
    shell.command("filter --min-frequency 0.2 in.jpg -o out.png")
    radius = np.hypot(np.fft.fftfreq(96)[:, None], np.fft.fftfreq(128))
    expected = np.fft.ifft2(np.fft.fft2(read_picture(shell, "in.jpg")[..., 1]) * ((radius >= 0.2) | (radius == 0))).real
    assert abs(read_picture(shell, "out.png")[..., 1] - expected).max() < 2


def test_a_video_is_convolved_in_its_colours(tool):
    tool.ffmpeg("-f lavfi -i color=0x4080c0:s=64x48:d=0.2 -pix_fmt yuv420p -c:v ffv1 in.mkv")
    tool.command("convolve --taps 0.25,0.25 --edges reflect in.mkv --codec ffv1 -o out.mkv")
    assert tool.streams("out.mkv")[0]["pix_fmt"] == "yuv420p"
    colours = np.frombuffer(tool.ffmpeg("-i out.mkv -f rawvideo -pix_fmt rgb24 -"), np.uint8).reshape(-1, 3)
    assert abs(colours - np.array([32, 64, 96])).max() <= 3


def test_register_measures_and_aligns_a_stack(shell, rng):
    scene, shifts = scenes.leaves(rng, 160, 190), [(1.25, -2.5), (0, 0), (-7.7, 3.1)]
    for index, shift in enumerate(shifts):
        save_picture(shell, f"stack/{index}.png", np.uint16(np.rint(16 * scenes.moved(scene, *shift)))[10:-10, 10:-10])
    save_picture(shell, "reference.tif", read_picture(shell, "stack/1.png").astype(np.uint16))
    table = shell.table(shell.command("register stack"))
    assert list(table) == ["frame", "time", "dx", "dy", "height"]
    assert np.c_[table["dx"], table["dy"]] == pytest.approx(np.subtract(shifts, shifts[0]), abs=0.01)
    table = shell.table(shell.command("register stack --reference-file reference.tif -o - -o aligned%d.png"))
    assert np.c_[table["dx"], table["dy"]] == pytest.approx(np.array(shifts), abs=0.01)
    for index, (dx, dy) in enumerate(shifts):
        spline = ndimage.shift(read_picture(shell, f"stack/{index}.png"), (-dy, -dx), float)
        aligned, truth = read_picture(shell, f"aligned{index}.png"), 16 * scene[10:-10, 10:-10]
        errors = [np.std((each - truth)[12:-12, 12:-12]) for each in (aligned, spline)]
        assert errors[0] <= errors[1] + 0.5


def test_piv_has_passes_a_mask_and_units(shell, rng):
    for index, picture in enumerate(scenes.particles(rng, 200, 264, scenes.cellular_flow)):
        save_picture(shell, f"{index}.png", picture)
    save_picture(shell, "wall.png", np.indices((200, 264))[0] >= 164)
    plain = shell.table(shell.command("piv 0.png 1.png"))
    assert list(plain) == "frame time x y component rank dx dy height ratio valid".split()
    assert len(plain["x"]) == 24 * 32
    assert scenes.flow_error(plain, scenes.cellular_flow) < 0.05
    scaled = shell.table(shell.command("piv 0.png 1.png --mask-location wall.png --pixel-size 0.5 --dt 250ms"))
    assert np.array_equal(np.isnan(scaled["dx"]), plain["y"] >= 164)
    assert np.array_equal(2 * scaled["x"], plain["x"])
    assert scaled["dy"][: 10 * 32] == pytest.approx(2 * plain["dy"][: 10 * 32], abs=0.01)
    assert list(shell.table(shell.command("piv 0.png 1.png --tile-width 32")))[-1] == "height"


def test_piv_agrees_with_openpiv_on_its_own_pair(shell, data):
    vectors = shell.table(shell.command("piv", data / "piv_a.bmp", data / "piv_b.bmp"))
    assert [np.median(vectors["dx"]), np.median(vectors["dy"])] == pytest.approx([-0.09, 5.15], abs=0.15)
    assert vectors["valid"].mean() > 0.95


@pytest.mark.parametrize(
    "line, complaint",
    [
        ("piv a.png a.png --mask-location small.png", "the mask is 8 x 8, but the pictures are 64 x 48"),
        ("register a.png --reference-file none.png", "none.png: No such file"),
        ("convolve a.png -o out.png --taps-location cut.png", "cut.png cannot be used"),
        ("convolve a.png -o out.png --taps-location black.png", "is black"),
        ("convolve a.png -o out.png --taps-location cube.npy", "not (height, width)"),
        ("filter a.png -o out.png --mask-location nan.npy", "not finite"),
    ],
)
def test_a_bad_kernel_mask_or_reference_is_named(tool, rng, line, complaint):
    save_picture(tool, "a.png", texture(rng, 48, 64))
    save_picture(tool, "small.png", texture(rng, 8, 8))
    save_picture(tool, "black.png", np.zeros((3, 3), np.uint8))
    (tool.folder / "cut.png").write_bytes((tool.folder / "a.png").read_bytes()[:900])
    np.save(tool.folder / "cube.npy", np.ones((3, 3, 3)))
    np.save(tool.folder / "nan.npy", np.full((3, 3), np.nan))
    done = tool.run("cudaspectral", *line.split(), check=False)
    assert done.returncode in (1, 2) and complaint in done.stderr
