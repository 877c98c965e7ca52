"""Threads and forked processes read one stack or archive, each from its own position."""

import multiprocessing
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tifffile

import maskgauge as mg
from mask_files import save

FRAMES = np.random.default_rng(0).random((60, 100, 100)) < 0.5


def count_wrong(report, order):
    names = report["frame"]
    masks = ((index, report.masks("a", names[index], label=1)[0]) for index in order)
    return sum(not np.array_equal(mask, FRAMES[index]) for index, mask in masks)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.parametrize("suffix", [".npy", ".npz", ".tif", ".zip"])
def test_masks_are_right_in_threads_and_after_a_fork(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    if suffix == ".zip":
        shutil.make_archive(tmp_path / "a", "zip", tmp_path, save(tmp_path / "a", FRAMES).name)
    else:
        {".npy": np.save, ".npz": np.savez, ".tif": tifffile.imwrite}[suffix](path, FRAMES)
    report = mg.evaluate(path, path, "overlap", stack=None if suffix == ".zip" else "frames")
    orders = [range(60), range(59, -1, -1), range(0, 60, 2)]
    assert count_wrong(report, [0]) == 0
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(count_wrong, [report] * 3, orders)) == [0] * 3

    def check(order):
        assert count_wrong(report, order) == 0

    context = multiprocessing.get_context("fork")
    children = [context.Process(target=check, args=[order]) for order in orders]
    for child in children:
        child.start()
    check(orders[0])
    for child in children:
        child.join()
    assert [child.exitcode for child in children] == [0] * 3
