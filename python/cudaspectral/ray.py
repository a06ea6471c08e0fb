"""A chain on a corpus of audio files, through Ray Data. It needs `pip install cudaspectral[ray]`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

import numpy as np
import ray
import soundfile

from ._chain import Chain
from ._peaks import PeakTable

__all__ = ["map_files"]

# A block is what Ray schedules, and does again if its worker is lost.
_BLOCKS_PER_ACTOR = 8
_MOST_FILES_PER_BLOCK = 64


class _Worker:
    """It lives as long as its actor, and with it the chain's plans."""

    def __init__(self, chain: Chain, backend: str) -> None:
        self._chain, self._backend = chain, backend

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        try:
            with open(row["path"], "rb") as file:
                samples, rate = soundfile.read(file, dtype="float32", always_2d=True)
            result = self._chain(samples, rate, channel_axis=-1, backend=self._backend)
        except (OSError, ValueError, MemoryError, soundfile.SoundFileError) as error:
            return {**row, "rate": 0, "result": None, "error": str(getattr(error, "error_string", error))}
        if isinstance(result, PeakTable):
            result = {name: column.tolist() for name, column in result.items()}
        elif np.iscomplexobj(result):
            result = np.stack([result.real, result.imag], -1)
        else:
            result = np.ascontiguousarray(result)
        return {**row, "rate": rate, "result": result, "error": ""}


def map_files(chain: Chain, paths: Iterable[str | os.PathLike[str]], *, backend: str = "auto") -> Any:
    """A Dataset with a row for each file: its `path`, its `rate`, and its `result` or else its `error`.

    A result is as for `channel_axis=-1`. Arrow has no complex numbers, so those get a last axis of (re, im). There is
    an actor for each GPU of the cluster, or for each core if it has none or with `backend="cpu"`.
    """
    if chain._dimensions() != 1 or isinstance(paths, str) or backend not in ("auto", "cpu", "cuda"):
        raise ValueError("map_files takes a chain that starts with Frames, a list of paths, and a known backend")
    rows = [{"path": os.path.abspath(path)} for path in paths]
    if not ray.is_initialized():
        ray.init()
    resources = ray.cluster_resources()
    if backend == "auto":
        backend = "cuda" if resources.get("GPU") else "cpu"
    if backend == "cuda" and not resources.get("GPU"):
        raise ValueError("backend=cuda needs a GPU, and the cluster has none")
    actors = max(1, min(len(rows), int(resources.get("GPU" if backend == "cuda" else "CPU", 0))))
    blocks = max(actors * _BLOCKS_PER_ACTOR, len(rows) // _MOST_FILES_PER_BLOCK)
    return ray.data.from_items(rows, override_num_blocks=blocks).map(
        _Worker,
        fn_constructor_args=(chain, backend),
        # The pool may shrink, so that it cannot starve the tasks that write its results.
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=actors, initial_size=actors),
        **({"num_gpus": 1} if backend == "cuda" else {"num_cpus": 1}),
    )
