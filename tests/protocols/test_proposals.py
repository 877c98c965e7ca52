"""Unsupervised DAVIS reads each file once, and scores the same if it cannot."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import maskgauge as mg
from mask_files import clip, palette, save
from maskgauge.evaluation import proposals
from maskgauge.files.sources import Files


def test_masks_that_wait_score_as_masks_that_are_read_again(tmp_path, monkeypatch):
    references = clip(count=150, objects=(1, 2))
    references[:, :, 20] = 255
    names = [f"{x:05}" for x in range(151) if x != 70]
    sides = {"truth": references, "found": clip(1, 150, objects=(3, 1, 2))}
    paths = [save(tmp_path / x, frames, palette, names) for x, frames in sides.items()]
    reads, read_many = Counter(), Files.read_many

    def counting(source, items):
        reads.update(map(source.describe, items))
        return read_many(source, items)

    monkeypatch.setattr(Files, "read_many", counting)
    report = mg.evaluate(*paths, protocol="davis-unsupervised", threads=1)
    assert (len(reads), max(reads.values())) == (300, 1)
    assert np.any(report["flicker"] > 0)
    assert mg.evaluate(*paths, protocol="davis-unsupervised", threads=3) == report
    with ProcessPoolExecutor(1) as executor:
        assert mg.evaluate(*paths, protocol="davis-unsupervised", executor=executor) == report
    monkeypatch.setattr(proposals, "MOST_WAITING_BYTES", 0)
    assert mg.evaluate(*paths, protocol="davis-unsupervised", threads=1) == report
