import cudaspectral as cs
import numpy as np
import pytest


def random_signal_chain(dice):
    size = dice.one_of(64, 100, 400, 1024, dice.between(16, 300), 20000)
    frames = cs.Frames(
        frame_size=size,
        **dice.some_of(
            hop_size=dice.between(1 + size // 8, 2 * size),
            fft_size=size + dice.between(0, size),
            window_align="center",
            center=False,
            pad_mode="reflect",
            tail="pad",
            remove_mean=True,
            window="blackman",
            channels=dice.one_of("all", "mix"),
        ),
    )
    average = cs.Average(mode=dice.one_of("mean", "max", "exponential"), frames=dice.one_of(0, 1, 3))
    rest = dice.one_of(
        cs.Fft(),
        cs.Fft() | cs.Mel(bands=4, output="log10"),
        cs.Fft() | cs.Peaks(max_peaks=3),
        cs.Fft(output="db") | average,
        cs.Fft() | average | cs.Peaks(),
        cs.Fft() | cs.Correlate(reference=dice.one_of("previous", "pair", "first")),
        cs.Fft() | cs.Filter(max_frequency=2000) | cs.Ifft() | cs.OverlapAdd(),
    )
    return frames | rest


def assert_same_bits(place, chain, blocks, whole, axis, **options):
    """`axis` is that of time in the results."""

    def values(result):
        return place.get(result.dx if "dx" in dir(result) else getattr(result, "frequency", result))

    expected = chain(place.put(whole), **options, **place.options)
    live = chain.stream(**options, **place.options)
    for _ in range(2):
        parts = [*(live.push(place.put(block)) for block in blocks), live.finish()]
        actual = np.concatenate([values(part) for part in parts], axis)
        assert (actual.shape, actual.tobytes()) == (expected.shape, values(expected).tobytes()), chain
    if isinstance(expected, cs.PeakTable):
        for name, column in expected.items():
            assert np.array_equal(
                np.sort(np.concatenate([part[name] for part in parts])), np.sort(column), equal_nan=True
            )


@pytest.mark.seeds(150)
def test_any_cutting_of_a_signal_gives_the_same_bits(place, dice):
    chain = random_signal_chain(dice)
    lead = dice.one_of((), (2,), (5,), (2, 3))
    length = dice.between(0, 12 * chain.steps[0].frame_size)
    x = dice.noise(*lead, length, dtype=dice.one_of("float32", "int16"))
    blocks = np.split(x, np.sort(dice.integers(0, length + 1, dice.between(0, 12))), -1)
    axis = [each.name for each in chain.axes(x.shape, 8000)].index("time")
    assert_same_bits(place, chain, blocks, x, axis, rate=8000)


@pytest.mark.seeds(24)
def test_any_cutting_of_a_video_gives_the_same_bits(place, dice):
    tiles = cs.Tiles(
        tile_width=dice.one_of(8, 12, 32), overlap=dice.one_of(0, 0.5), edges=dice.one_of("drop", "reflect")
    )
    rest = dice.one_of(
        cs.Fft(),
        cs.Fft() | cs.Correlate(reference=dice.one_of("previous", "pair")) | cs.Peaks(),
        cs.Fft() | cs.Average(frames=2),
        cs.Fft() | cs.Filter(mode="wiener", sigma=0.1) | cs.Ifft() | cs.OverlapAdd(),
    )
    video = dice.noise(7, 40, 50, dtype="uint8")
    blocks = [block[0] if len(block) == 1 else block for block in np.split(video, np.sort(dice.integers(0, 8, 3)))]
    assert_same_bits(place, tiles | rest, blocks, video, 0)


def test_frames_leave_as_soon_as_they_are_complete():
    live = cs.Frames(frame_size=8, hop_size=4, center=False, tail="pad").stream()
    assert [len(live.push(np.ones(count))) for count in (7, 1, 3, 5)] == [0, 1, 0, 2]
    assert live.count == 3
    assert len(live.finish()) == 1


@pytest.mark.places("numpy", "torch-cuda")
def test_a_block_may_be_reused_at_once(place, dice):
    x, chain = dice.noise(5, 300), cs.Frames(frame_size=512) | cs.Fft()
    live, block, parts = chain.stream(), place.put(x[0].copy()), []
    for values in x:
        block[:] = place.put(values)
        parts.append(live.push(block))
    assert np.array_equal(
        np.concatenate([place.get(part) for part in [*parts, live.finish()]]), place.run(chain, x.ravel())
    )


def test_another_kind_of_block_is_refused_and_nothing_is_lost(dice):
    x, chain = dice.noise(900), cs.Frames(frame_size=64)
    live = chain.stream()
    first = live.push(x[:500])
    for block in x.astype(np.int16), x.reshape(2, -1):
        with pytest.raises(ValueError, match="those before were float32"):
            live.push(block)
    assert np.array_equal(np.concatenate([first, live.push(x[500:]), live.finish()]), chain(x))
    assert live.push(x.reshape(2, -1)).shape == (2, 27, 64)
    live.reset()
    assert live.finish().shape == (0, 64)
