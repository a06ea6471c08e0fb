"""A local cluster of two nodes."""

import os
import signal
import threading

import cudaspectral as cs
import numpy as np
import pytest

ray = pytest.importorskip("ray")
soundfile = pytest.importorskip("soundfile")
psutil = pytest.importorskip("psutil")

from cudaspectral.ray import map_files  # noqa: E402
from ray.cluster_utils import Cluster  # noqa: E402

pytestmark = pytest.mark.xdist_group("ray")

SPECTRA = cs.Frames(frame_size=256) | cs.Fft()


@pytest.fixture(scope="module")
def cluster():
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    node = {"num_cpus": 1, "num_gpus": 0, "object_store_memory": 200 << 20}
    nodes = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
    nodes.add_node(**node)
    ray.init(nodes.address, log_to_driver=False)
    yield
    ray.shutdown()
    nodes.shutdown()


def write_tones(folder, count):
    """Each file has a pitch of its own, and they differ in length, rate and channels."""
    tones = {}
    for index in range(count):
        rate, bin_number = (8000, 16000)[index % 2], 5 + index
        tone = np.sin(2 * np.pi * bin_number / 256 * np.arange(2000 + 100 * index))
        soundfile.write(
            path := folder / f"{index}.{('wav', 'flac')[index % 3 == 0]}",
            np.tile(0.5 * tone[:, None], 1 + index % 2),
            rate,
        )
        tones[str(path)] = rate, bin_number
    return tones


def end_the_reader_of(pipe, ended):
    """Once a worker has opened `pipe`, and so is in mid-run, ends it and leaves a damaged file there."""
    with open(pipe, "wb"):
        while not ended:
            for worker in psutil.Process().children(recursive=True):
                folder = f"/proc/{worker.pid}/fd"
                try:
                    if any(os.readlink(f"{folder}/{each}") == str(pipe) for each in os.listdir(folder)):
                        ended.append(worker)
                except OSError:
                    continue
        pipe.unlink()
        pipe.write_bytes(b"RIFF" + bytes(40))
        ended[0].send_signal(signal.SIGKILL)


def test_each_file_comes_once_though_a_worker_ends(cluster, tmp_path):
    tones, damaged, ended = write_tones(tmp_path, 60), tmp_path / "damaged.wav", []
    os.mkfifo(damaged)
    threading.Thread(target=end_the_reader_of, args=(damaged, ended), daemon=True).start()
    paths = [*list(tones)[:30], damaged, *list(tones)[30:], tmp_path / "missing.wav"]
    map_files(SPECTRA.steps[0] | cs.Fft(output="magnitude"), paths).write_parquet(tmp_path / "out")
    rows = ray.data.read_parquet(tmp_path / "out").take_all()
    assert len(ended) == 1
    assert sorted(row["path"] for row in rows) == sorted(map(str, paths))
    for row in rows:
        if row["path"] not in tones:
            assert row["error"] and row["result"] is None
            continue
        rate, bin_number = tones[row["path"]]
        assert (row["error"], row["rate"], len(row["result"])) == ("", rate, rate // 8000)
        np.testing.assert_allclose(row["result"][:, 4:-4, bin_number], 0.5 * 256 / 4, rtol=1e-3)


def test_peaks_and_complex_spectra(cluster, tmp_path):
    tones = write_tones(tmp_path, 2)
    missing, *rows = sorted(
        map_files(SPECTRA | cs.Peaks(), [*tones, tmp_path / "+.wav"]).take_all(), key=lambda row: row["path"]
    )
    assert "No such file" in missing["error"]
    for row, (rate, bin_number) in zip(rows, tones.values(), strict=True):
        assert np.median(row["result"]["frequency"]) == pytest.approx(bin_number * rate / 256, abs=0.5)
    (row,) = map_files(SPECTRA, list(tones)[:1]).take_all()
    assert row["result"].shape == (1, 32, 129, 2)
