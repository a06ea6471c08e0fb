"""What is particular to PyTorch, and with it to the caller's CUDA stream."""

import cudaspectral as cs
import pytest
from conftest import need_gpu

torch = pytest.importorskip("torch")

SPECTRA = cs.Frames(frame_size=400, hop_size=160) | cs.Fft()
MEL = SPECTRA | cs.Mel(output="log10")
LONG = cs.Frames(frame_size=65536) | cs.Fft(output="power")
MOTION = cs.Tiles(tile_width=32) | cs.Fft() | cs.Correlate() | cs.Peaks()
AVERAGE = SPECTRA | cs.Average(frames=7) | cs.Peaks()
LOOP = SPECTRA | cs.Filter(mode="gate") | cs.Ifft() | cs.OverlapAdd()
DENOISE = cs.Tiles(tile_width=8, overlap=0.5) | cs.Fft() | cs.Filter(mode="wiener") | cs.Ifft() | cs.OverlapAdd()
TRACKING = SPECTRA | cs.Filter(mode="wiener", sigma=-1) | cs.Average(mode="median")
LIVE = MEL.stream(16000)

JOBS = {
    "mel": lambda x: MEL(x, 16000),
    "several kernels": LONG,
    "peaks of an average": lambda x: AVERAGE(x).level,
    "loop": LOOP,
    "reverb": cs.Convolve(taps=[0.5] * 9000, block_size=64),
    "tracking": lambda x: TRACKING(x, 16000),
    "motion": lambda x: MOTION(x.reshape(4, 250, 320)).dx,
    "denoise": lambda x: DENOISE(x.reshape(4, 250, 320)),
    "live": lambda x: torch.cat([*map(LIVE.push, x.split(30_001, -1)), LIVE.finish()], 1),
    "stft and istft": lambda x: cs.istft(cs.stft(x)),
    "melspectrogram": lambda x: cs.melspectrogram(y=x, power=1),
    "welch": lambda x: cs.welch(x, detrend="linear", average="median")[1],
    "fftconvolve": lambda x: cs.fftconvolve(x, x[:, :99], axes=1),
}


@pytest.fixture
def clips():
    need_gpu()
    return torch.randn(4, 80_000, device="cuda", generator=torch.Generator("cuda").manual_seed(0))


def hold_up():
    """Keeps the current stream busy for about half a second."""
    torch.cuda._sleep(1_000_000_000)


@pytest.mark.parametrize("job", JOBS)
def test_work_is_ordered_on_a_side_stream_and_nothing_waits_for_it(clips, job):
    side, late = torch.cuda.Stream(), torch.zeros_like(clips)
    torch.cuda.synchronize()
    with torch.cuda.stream(side):
        expected = JOBS[job](clips)
        JOBS[job](late).clone()
        side.synchronize()
        hold_up()
        late.copy_(clips)
        actual = JOBS[job](late).clone()
        late.zero_()
        assert not side.query()
    side.synchronize()
    assert torch.equal(actual, expected)


def test_a_plans_workspace_serves_two_streams_in_turn(clips):
    expected = [LONG(clips), LONG(2 * clips)]
    inputs, streams, actual = [clips, 2 * clips], [torch.cuda.Stream(), torch.cuda.Stream()], []
    torch.cuda.synchronize()
    for turn in range(40):
        with torch.cuda.stream(streams[turn % 2]):
            actual.append(LONG(inputs[turn % 2]))
    torch.cuda.synchronize()
    assert all(torch.equal(result, expected[turn % 2]) for turn, result in enumerate(actual))


@pytest.mark.parametrize(
    "chain, shape",
    [(MEL, (2, 8, 20_000)), (cs.Tiles() | cs.Fft() | cs.Peaks(), (5, 200, 320))],
    ids=["clips", "pictures"],
)
def test_a_batch_takes_one_launch_and_no_copy(clips, chain, shape):
    chain(clips.reshape(shape), 16000)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        chain(clips.reshape(shape), 16000)
        torch.cuda.synchronize()
    assert [event.name for event in profile.events() if event.device_type.name == "CUDA"] == ["spectral_kernel"]


def test_a_cuda_graph_captures_a_warm_chain(clips):
    expected, source, graph = MEL(clips, 16000), torch.zeros_like(clips), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        actual = MEL(source, 16000)
    source.copy_(clips)
    graph.replay()
    assert torch.equal(actual, expected)


def test_an_array_on_a_gpu_stays_there(clips):
    with pytest.raises(ValueError, match="backend=cpu takes arrays on the host"):
        MEL(clips, 16000, backend="cpu")


def test_results_carry_no_gradient():
    x = torch.randn(1000, requires_grad=True)
    assert not SPECTRA(x).requires_grad and not cs.welch(x)[1].requires_grad


def test_lazy_conjugates_and_other_floats():
    x = torch.randn(1000, dtype=torch.complex64)
    assert torch.equal(SPECTRA(x.conj()), SPECTRA(torch.complex(x.real, -x.imag)))
    assert torch.equal(SPECTRA(x.conj().imag), SPECTRA(-x.imag))
    assert torch.equal(SPECTRA(x.real.bfloat16()), SPECTRA(x.real.bfloat16().float()))
