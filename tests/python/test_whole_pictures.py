"""Denoising, registration and PIV, on pictures whose truth is known."""

import shutil
import sys
from pathlib import Path

import cudaspectral as cs
import numpy as np
import pandas as pd
import pytest

sys.path.append(str(Path(__file__).resolve().parents[1] / "recipes"))
import scenes  # noqa: E402
from scenes import noisy, psnr  # noqa: E402

both_back_ends = pytest.mark.places("numpy", "torch-cuda")
needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="no ffmpeg")
TILES = cs.Tiles(tile_width=16, overlap=0.5, window="sine", edges="reflect", remove_mean=True) | cs.Fft()


def photograph(name, size=256):
    whole = getattr(pytest.importorskip("skimage.data"), name)()
    top, left = max(len(whole) - size, 0) // 3, max(whole.shape[1] - size, 0) // 2
    return np.ascontiguousarray(whole[top : top + size, left : left + size])


def denoised(picture):
    return cs.Denoise()(picture, channel_axis=-1 if picture.ndim == 3 else None)


def on_tiles(**settings):
    return TILES | cs.Filter(mode="wiener", **settings) | cs.Ifft() | cs.OverlapAdd()


@needs_ffmpeg
@pytest.mark.parametrize(
    "name, sigma", [("camera", 3), ("coins", 10), ("text", 25), ("grass", 3), ("coffee", 3), ("astronaut", 25)]
)
def test_a_still_comes_near_dctdnoiz_at_its_best(dice, name, sigma):
    clean = photograph(name)
    given = noisy(dice, clean, sigma)
    best = max(psnr(each, clean) for each in scenes.through_ffmpeg(given[None], scenes.dctdnoiz(given[None], sigma)))
    assert psnr(denoised(given), clean) >= best - 0.2


@needs_ffmpeg
@pytest.mark.parametrize("name, sigma, pan", [("camera", 3, (1.3, 0.6)), ("brick", 10, (5, 0)), ("coins", 25, (0, 0))])
def test_video_beats_ffmpeg_at_its_best(dice, name, sigma, pan):
    clean = scenes.film(photograph(name, 200), 5, 160, pan)
    given = noisy(dice, clean, sigma)
    peers = scenes.through_ffmpeg(given, scenes.dctdnoiz(given, sigma, (0.75, 0.85, 0.95)) + scenes.fftdnoiz(sigma))
    assert psnr(cs.Denoise()(given), clean) >= max(psnr(each, clean) for each in peers) + 0.3


@pytest.mark.parametrize(
    "name", "camera coins brick moon grass gravel text page astronaut coffee chelsea rocket".split()
)
@pytest.mark.parametrize("size", [200, 296, 512])
def test_a_clean_photograph_stays_clean(name, size):
    clean = photograph(name, size)
    assert psnr(denoised(clean), clean) >= 45


@both_back_ends
@pytest.mark.seeds(3)
def test_the_noise_is_found_in_each_component_whatever_lies_around(place, dice):
    sigmas = dice.uniform(4, 20, 2)
    clean = np.stack([scenes.leaves(dice, 200, 260)] * 2, -1)
    given = noisy(dice, clean, sigmas)
    given[:40] = clean[:40] = 16
    tiles = TILES.steps[0].replace(components="all") | cs.Fft()
    found = tiles | cs.Filter(mode="wiener", sigma=-1) | cs.Ifft() | cs.OverlapAdd()
    result = place.run(found, given, channel_axis=-1)
    for at, sigma in enumerate(sigmas):
        own, truth = given[..., at].copy(), clean[..., at]
        assert psnr(result[..., at], truth) >= psnr(on_tiles(sigma=sigma / 255, depth=3)(own), truth) - 0.15
        assert psnr(place.run(cs.Denoise(), own), truth) >= psnr(cs.Denoise(sigma=sigma / 255)(own), truth) - 0.15


@both_back_ends
@pytest.mark.parametrize("background, sigma", [(0, 3), (255, 10)])
@pytest.mark.parametrize("colours", [1, 3])
def test_noise_that_is_clipped_in_the_background_does_not_count(place, dice, background, sigma, colours):
    clean = np.full((320, 400, colours), float(background))
    clean[60:260, 30:230] = scenes.leaves(dice, 200, 200)[..., None]
    given = noisy(dice, clean, sigma)
    found, told = (place.run(cs.Denoise(sigma=each), given, channel_axis=-1) for each in (-1, sigma / 255))
    assert psnr(found, clean) >= psnr(told, clean) - 0.2


@both_back_ends
@pytest.mark.parametrize(
    "denoiser", [lambda depth: cs.Denoise(depth=depth), lambda depth: on_tiles(sigma=-1, depth=depth)]
)
def test_depth_gains_on_motion_and_leaves_no_ghost_at_a_cut(place, dice, denoiser):
    first, second = (scenes.film(scenes.leaves(dice, 200, 200), 5, 160) for _ in range(2))
    clean = np.concatenate([first, second])
    given = noisy(dice, clean, 12)
    errors = {depth: np.float64(place.run(denoiser(depth), given)) - clean for depth in (1, 3, 5)}
    levels = {depth: np.array([psnr(each, 0) for each in error]) for depth, error in errors.items()}
    assert levels[5].mean() - 0.1 > levels[3].mean() > levels[1].mean() + 0.5
    assert (np.minimum(levels[3], levels[5]) > levels[1]).all()
    # The share of the other scene in the pictures on both sides of the cut.
    other = np.float64(second[0]) - first[-1]
    ghosts = {depth: np.sum((error[4] - error[5]) * other) / np.sum(other**2) / 2 for depth, error in errors.items()}
    assert max(ghosts[3], ghosts[5]) < ghosts[1] + 0.005


@both_back_ends
@pytest.mark.seeds(8)
def test_any_size_and_depth_of_pixels_comes_back_whole_without_noise(place, dice):
    shape = dice.between(1, 4), dice.one_of(1, 7, 33, 150), dice.one_of(1, 15, 117, 260, 500), dice.between(1, 4)
    given = dice.noise(*shape, dtype=dice.one_of("uint8", "float32", *["uint16"] * (place.name == "numpy")))
    result = place.run(cs.Denoise(sigma=0, depth=dice.one_of(1, 3, 5)), given, channel_axis=-1)
    assert (result.shape, result.dtype) == (given.shape, given.dtype)
    np.testing.assert_allclose(result, given, atol=1e-5)
    assert np.isfinite(place.run(cs.Denoise(), given, channel_axis=-1)).all()


def test_sixteen_bits_keep_what_eight_cannot(dice):
    clean = scenes.leaves(dice, 128, 128) * 16
    given = np.uint16(np.rint(clean + 40 * dice.standard_normal(clean.shape)))
    assert psnr(cs.Denoise()(given), clean) > psnr(given, clean) + 1


@both_back_ends
@pytest.mark.parametrize("colours", [1, 3])
@pytest.mark.parametrize("white", [2.0**-6, 1, 256])
def test_a_picture_that_does_not_keep_to_the_full_scale_fares_the_same(place, dice, colours, white):
    given = noisy(dice, np.stack([scenes.leaves(dice, 100, 120)] * colours, -1), dice.uniform(1, 6))
    result = place.run(cs.Denoise(), np.float32(given / 255 * white), channel_axis=-1)
    assert psnr(result * 255 / white, cs.Denoise()(given, channel_axis=-1)) > 55


def test_a_stream_gives_what_one_call_does(dice):
    given = noisy(dice, scenes.film(scenes.leaves(dice, 80, 80), 6, 64), 10)
    stream = cs.Denoise().stream()
    parts = [stream.push(given[:1]), stream.push(given[1:]), stream.finish()]
    assert [len(part) for part in parts] == [0, 4, 2]
    assert np.array_equal(np.concatenate(parts), cs.Denoise()(given))


def shifted_crops(dice, picture, sigma, most=20):
    shifts = np.r_[[[0, 0]], dice.uniform(-most, most, (8, 2))]
    return shifts, noisy(dice, np.stack([scenes.moved(picture, *shift)[22:-22, 22:-22] for shift in shifts]), sigma)


def shift_errors(found, shifts, place):
    return np.hypot(place.get(found.dx) - shifts[:, 0], place.get(found.dy) - shifts[:, 1])[1:]


@both_back_ends
@pytest.mark.parametrize("name", ["leaves", "camera", "coins", "astronaut"])
@pytest.mark.parametrize("sigma, tolerance", [(0, 0.01), (10, 0.025)])
def test_registration_is_exact_on_crops(place, dice, name, sigma, tolerance):
    picture = scenes.leaves(dice, 281, 330) if name == "leaves" else np.atleast_3d(photograph(name, 300)).mean(-1)
    shifts, crops = shifted_crops(dice, picture, sigma)
    errors = shift_errors(cs.Register()(place.put(crops)), shifts, place)
    assert np.sqrt(np.mean(errors**2)) <= tolerance


@both_back_ends
def test_pictures_are_aligned_with_a_reference_of_their_own(place, dice):
    scene = scenes.leaves(dice, 300, 300)
    reference, far = noisy(dice, scene[:160, :160], 0), noisy(dice, scenes.moved(scene, -51.3, -33.6)[:160, :160], 0)
    pictures = np.stack([far, np.zeros_like(far)])
    table = pd.DataFrame(cs.Register(reference=reference)(place.put(pictures), 10))
    assert list(table) == ["frame", "time", "dx", "dy", "height"]
    assert table.iloc[0].tolist() == pytest.approx([0, 0, -51.3, -33.6, 1], abs=0.02)
    assert table.iloc[1, 2:].isna().all()
    aligned = place.run(cs.Register(reference=reference, output="picture"), pictures)
    assert psnr(aligned[0, 40:-4, 56:-4], reference[40:-4, 56:-4]) > 50
    with pytest.raises(ValueError, match="the reference is 160 x 160, but the pictures are 100 x 160"):
        cs.Register(reference=reference)(far[:, :100])


@both_back_ends
@pytest.mark.parametrize("flow", [scenes.cellular_flow, scenes.vortex_flow])
def test_piv_follows_a_flow(place, dice, flow):
    vectors = cs.Piv()(place.put(scenes.particles(dice, 400, 520, flow)))
    assert list(vectors) == "frame time x y component rank dx dy height ratio valid".split()
    assert len(vectors["dx"]) == 49 * 64
    assert scenes.flow_error(vectors, flow) <= 0.05
    assert vectors["valid"].mean() > 0.99
    assert np.median(vectors["ratio"]) > 2


@both_back_ends
@pytest.mark.seeds(4)
def test_piv_takes_any_passes(place, dice):
    passes = dice.one_of([32], [48, 24], [128, 64, 32, 32], [40, 20, 20], [512, 32, 16])
    shift = dice.uniform(-4, 4, 2)
    pair = scenes.particles(dice, dice.between(130, 200), dice.between(130, 200), lambda x, y: shift)
    vectors = cs.Piv(passes=passes, overlap=dice.one_of(0, 0.5, 0.75))(place.put(pair))
    assert scenes.flow_error(vectors, lambda x, y: shift) <= (0.15 if len(passes) == 1 else 0.05)


@both_back_ends
def test_piv_replaces_outliers_leaves_out_a_mask_and_has_units(place, dice):
    pair = scenes.particles(dice, 256, 256, scenes.cellular_flow)
    pair[:, 56:76, 56:76] = dice.integers(0, 255, (2, 20, 20))
    y, x = np.indices(pair.shape[1:])
    body = np.hypot(x - 170, y - 170) < 40
    pair[:, body] = 250
    table = pd.DataFrame(cs.Piv(mask=body)(place.put(pair)))
    inside = body[table.y, table.x]
    assert table[inside].dx.isna().all() and not table[inside].valid.any()
    assert scenes.flow_error(table[~inside & (np.hypot(table.x - 66, table.y - 66) > 24)], scenes.cellular_flow) < 0.07
    spoilt = table[(table.x == 64) & (table.y == 64)]
    assert spoilt.valid.item() == 0
    assert scenes.flow_error(spoilt, scenes.cellular_flow) < 0.7
    scaled = pd.DataFrame(cs.Piv(mask=body, pixel_size=2e-5, dt=1e-3)(place.put(pair)))
    np.testing.assert_allclose(
        scaled[["x", "y", "dx", "dy"]], table[["x", "y", "dx", "dy"]] * [2e-5, 2e-5, 0.02, 0.02], 1e-5
    )


@both_back_ends
def test_blank_and_broken_pictures_have_no_valid_vector(place, dice):
    for pair in np.zeros((2, 64, 64), np.uint8), np.full((2, 64, 64), np.nan, np.float32):
        vectors = cs.Piv()(place.put(pair))
        assert (len(vectors["dx"]), vectors["valid"].sum()) == (49, 0)
        assert np.isnan(vectors["dx"]).all()
