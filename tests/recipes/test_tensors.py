"""DLPack as the array API standard has it, and CUDA memory as newer GStreamers have it."""

import importlib.util
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent


def run_case(shell, *arguments):
    shell.env["PYTHONPATH"] = str(HERE.parents[1] / "python")
    assert "Exception ignored" not in shell.run(sys.executable, HERE / "tensor_cases.py", *arguments).stderr


def need(shell, module, on_gpu):
    if on_gpu and shell.backend != "cuda":
        pytest.skip("it needs a GPU")
    if importlib.util.find_spec(module) is None:
        pytest.skip(f"no {module}")


@pytest.mark.parametrize("case", ["versions", "copies", "refusals", "untaken"])
def test_dlpack_keeps_to_the_standard(shell, case):
    run_case(shell, case)


def test_a_sample_tells_its_axes(shell):
    run_case(shell, "axes")


@pytest.mark.parametrize("library", ["torch", "cupy", "jax.numpy"])
def test_array_libraries_take_tensors(shell, library):
    need(shell, library.split(".")[0], on_gpu=library == "cupy")
    run_case(shell, "library", library)


@pytest.mark.parametrize("source", ["SOUND", "UPLOADED"])
def test_releasing_a_tensor_waits_for_its_consumer(shell, source):
    need(shell, "torch", on_gpu=True)
    if source == "UPLOADED":
        shell.needs("cudaupload")
    run_case(shell, "release", source)


def test_cuda_memory_is_synchronised_by_the_gstreamer_that_runs(shell):
    if shell.backend != "cuda":
        pytest.skip("it needs a GPU")
    shell.needs("cudaupload")
    (shell.folder / "newer.c").write_text('#include <stdio.h>\nvoid gst_cuda_memory_sync(void* m) { puts("sync"); }\n')
    shell.run("cc", "-shared", "-fPIC", "newer.c", "-o", "newer.so")
    shell.env["LD_PRELOAD"] = f"{shell.env.get('LD_PRELOAD', '')} {shell.folder}/newer.so".strip()
    source = "videotestsrc num-buffers=3 ! video/x-raw,format=NV12 ! cudaupload ! video/x-raw(memory:CUDAMemory)"
    assert shell.launch(f"{source} ! cudatile2d ! fakesink").stdout.count("sync") >= 3
