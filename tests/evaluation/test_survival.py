"""A run that meets damaged files, or is killed, loses no finished work."""

import os
import pickle
import random
import shutil
import subprocess
import sys
import time
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import maskgauge as mg
from mask_files import clip, npy, palette, refusal, run, save
from maskgauge.evaluation.stretch import measure_stretches
from maskgauge.files.sources import Files

NAMES = ["one", "three", "two"]


@pytest.fixture
def paths(tmp_path):
    for shift, name in enumerate(NAMES):
        save(tmp_path / "a" / name, clip(0, 30, (1, 2)), palette)
        save(tmp_path / "b" / name, clip(shift, 30, (1, 2)), palette)
    return tmp_path / "a", tmp_path / "b"


class Spy(ThreadPoolExecutor):
    """Notes the sequences that are measured."""

    def __init__(self):
        super().__init__(1)
        self.names = set()

    def submit(self, work, task):
        self.names |= {stretch.clip.sequence_at(0) for stretch in task}
        return super().submit(work, task)


def rescored(*paths, resume, **options):
    with Spy() as spy:
        assert mg.evaluate(*paths, resume=resume, executor=spy, **options) == mg.evaluate(
            *paths, **options
        )
    return sorted(spy.names)


def test_all_damaged_frames_are_named(paths):
    damaged = [paths[1] / "two/00028.png", paths[0] / "two/00029.png", paths[1] / "one/00000.png"]
    for path in damaged:
        path.write_bytes(path.read_bytes()[:60])
    message = refusal(*paths)
    assert all(str(path) in message for path in damaged)
    assert "--keep-going" in message


def test_keep_going_scores_all_that_can_be_read(paths, tmp_path):
    whole = mg.evaluate(*paths, "overlap")
    (paths[1] / "one/00005.png").write_bytes(b"")
    (paths[1] / "two/00007.png").unlink()
    save(paths[1] / "three", [np.ones((5, 5))], palette, ["00009"])
    options = "--metrics", "overlap", "--keep-going", "--json", tmp_path / "r.json"
    result = run(*paths, *options, "--require", "iou>0")
    assert result.exit_code == 2
    assert all(name in result.stdout for name in ("00005", "00007", "00009"))
    report = mg.Report.load(tmp_path / "r.json")
    assert sorted(failure.sequence for failure in report.failures) == NAMES
    lost = {("one", "00005"), ("two", "00007"), ("three", "00009")}
    kept = [row not in lost for row in zip(whole["sequence"], whole["frame"], strict=True)]
    assert list(report["iou"]) == list(whole["iou"][kept])
    assert report.masks("one", "00006", 1).reference.any()


def test_keep_going_leaves_out_a_sequence_in_doubt_or_missing(paths):
    shutil.rmtree(paths[1] / "one")
    shutil.rmtree(paths[1] / "two")
    save(paths[1] / "two", clip(0, 30) / 2, npy, suffix=".npy")
    report = mg.evaluate(*paths, keep_going=True)
    assert ({*report["sequence"]}, len(report.failures)) == ({"three"}, 2)
    for path in (paths[1] / "three").iterdir():
        path.write_bytes(b"")
    assert "nothing could be scored" in refusal(*paths, "--keep-going")


def stills(tmp_path, white=255):
    return [save(tmp_path / x, white * clip(shift, 60)) for shift, x in enumerate("ab")]


def assert_only_one_is_lost(paths, whole, lost, **options):
    reports = [mg.evaluate(*paths, keep_going=True, threads=x, **options) for x in (1, 3)]
    assert reports[0] == reports[1]
    assert [failure.sequence for failure in reports[0].failures] == [lost]
    assert reports[0].summary() == whole.select({*whole.lengths} - {lost}).summary()
    with pytest.raises(mg.InputError, match=lost):
        mg.evaluate(*paths, **options)


@pytest.mark.parametrize("part", [512, 16, 1])
def test_a_still_that_contradicts_its_folder_costs_only_itself(tmp_path, monkeypatch, part):
    monkeypatch.setattr("maskgauge.evaluation.routes.STILLS_IN_A_PART", part)
    paths = stills(tmp_path)
    whole = mg.evaluate(*paths, stills=True)
    save(paths[1], clip(objects=(255, 128))[:1], names=["00005"])
    assert_only_one_is_lost(paths, whole, "00005", stills=True)


@pytest.mark.parametrize("lost", ["00000", "00005", "00059"])
def test_an_unfit_still_costs_only_itself_whether_or_not_it_is_sampled(tmp_path, lost):
    paths = stills(tmp_path)
    whole = mg.evaluate(*paths, stills=True)
    (paths[1] / f"{lost}.png").unlink()
    np.save(paths[1] / f"{lost}.npy", clip()[0] / 2)
    assert_only_one_is_lost(paths, whole, lost, stills=True)


def test_a_still_with_an_unknown_class_costs_only_itself(tmp_path):
    paths, options = stills(tmp_path, 1), {"protocol": "semantic", "labels": [0, 1]}
    whole = mg.evaluate(*paths, **options)
    save(paths[1], 7 * clip()[:1], names=["00031"])
    assert_only_one_is_lost(paths, whole, "00031", **options)


def test_a_folder_of_soft_stills_fails_once_with_its_remedy(tmp_path):
    paths = (
        save(tmp_path / "a", clip(0, 60)),
        save(tmp_path / "b", clip(0, 60) / 2, npy, None, ".npy"),
    )
    message = refusal(*paths, "--stills", "--keep-going")
    assert message.count("fractions") == message.count("--threshold 0.5") == 1


@pytest.mark.parametrize("protocol", [None, "davis", "davis-unsupervised"])
def test_only_what_has_changed_is_scored_again(paths, tmp_path, protocol):
    options = {"resume": tmp_path / "kept", "protocol": protocol}
    assert rescored(*paths, **options) == NAMES
    assert rescored(*paths, **options) == []
    path = paths[1] / "two/00003.png"
    before = path.stat()
    path.write_bytes((paths[1] / "two/00004.png").read_bytes())
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert rescored(*paths, **options) == ["two"]
    assert rescored(*paths, **options, sequences=["one"]) == []
    assert rescored(*paths, **options, ignore=2) == NAMES


def test_each_volume_is_kept_by_itself(tmp_path):
    volumes = [clip(shift) for shift in range(3)]
    paths = [save(tmp_path / side, volumes, npy, suffix=".npy") for side in "ab"]
    options = {"resume": tmp_path / "kept", "stack": "volume"}
    assert len(rescored(*paths, **options)) == 3
    np.save(paths[1] / "00001.npy", clip(3))
    assert rescored(*paths, **options) == ["00001"]


def test_a_changed_archive_is_scored_again(paths, tmp_path):
    archive = shutil.make_archive(tmp_path / "b", "zip", paths[1])
    assert rescored(paths[0], archive, resume=tmp_path / "kept") == NAMES
    assert rescored(paths[0], archive, resume=tmp_path / "kept") == []
    shutil.make_archive(tmp_path / "b", "zip", paths[0])
    assert rescored(paths[0], archive, resume=tmp_path / "kept") == NAMES


def test_a_run_goes_on_after_a_damaged_file_is_mended(paths, tmp_path):
    path = paths[1] / "one/00003.png"
    sound = path.read_bytes()
    path.write_bytes(b"")
    refusal(*paths, "--resume", tmp_path / "kept")
    path.write_bytes(sound)
    assert rescored(*paths, resume=tmp_path / "kept") == ["one"]


def test_a_damaged_or_foreign_entry_is_scored_again(paths, tmp_path):
    class Foreign:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    mg.evaluate(*paths, resume=tmp_path / "kept")
    first, second, _ = (tmp_path / "kept").iterdir()
    first.write_bytes(first.read_bytes()[:-9])
    body = pickle.dumps(Foreign())
    second.write_bytes(second.read_bytes()[:16] + zlib.crc32(body).to_bytes(4) + body)
    assert len(rescored(*paths, resume=tmp_path / "kept")) == 2
    assert not (tmp_path / "made").exists()


def test_killed_at_random_moments_it_gives_the_same_bytes(paths, tmp_path):
    for side in paths:
        for copy in range(60):
            (side / f"copy{copy}").symlink_to(side / NAMES[copy % 3])
    kept, output = tmp_path / "kept", tmp_path / "resumed.json"
    options = ["--metrics", "overlap,perceptual,laplace"]
    command = [sys.executable, "-m", "maskgauge", "score", *paths, *options, "--resume", kept]
    moments, killed = random.Random(0), 0
    for stop in ("kill", "terminate", "kill"):
        due = len([*kept.glob("*.scored")]) + moments.randint(1, 8)
        with subprocess.Popen([*command, "--json", output], stdout=subprocess.DEVNULL) as process:
            while process.poll() is None and len([*kept.glob("*.scored")]) < due:
                time.sleep(0.001)
            getattr(process, stop)()
        killed += process.returncode != 0
    assert killed
    assert run(*paths, *options, "--resume", kept, "--json", output).exit_code == 0
    assert run(*paths, *options, "--json", tmp_path / "fresh.json").exit_code == 0
    assert output.read_bytes() == (tmp_path / "fresh.json").read_bytes()


def test_workers_that_cannot_see_the_files_are_an_error(paths, tmp_path):
    class Elsewhere(ThreadPoolExecutor):
        def submit(self, _work, task):
            def moved(clip):
                return clip._replace(reference=clip.reference._replace(source=Files("/nowhere")))

            task = pickle.loads(pickle.dumps(task))
            return super().submit(measure_stretches, [x._replace(clip=moved(x.clip)) for x in task])

    for options in ({}, {"keep_going": True}, {"protocol": "davis"}):
        with Elsewhere(1) as executor, pytest.raises(mg.ReadError, match="same paths"):
            mg.evaluate(*paths, executor=executor, **options)


@pytest.mark.parametrize("suffix", [".mhd", ".nhdr"])
def test_resume_notices_new_voxels_beside_an_old_header(tmp_path, suffix):
    sitk = pytest.importorskip("SimpleITK")
    voxels = np.zeros((6, 8, 8), "u1")
    voxels[2:4, 2:6, 2:6] = 1
    paths = [tmp_path / f"{name}{suffix}" for name in "ab"]
    for path in paths:
        sitk.WriteImage(sitk.GetImageFromArray(voxels), path)
    assert mg.evaluate(*paths, resume=tmp_path / "kept").summary()["iou"] == 1
    voxels[2] = 0
    voxels.tofile(tmp_path / "b.raw")
    assert mg.evaluate(*paths, resume=tmp_path / "kept").summary()["iou"] == 0.5
