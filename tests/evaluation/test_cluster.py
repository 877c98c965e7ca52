"""A Dask scheduler and worker processes that the tests start on the loopback address."""

import itertools
import os
import signal
import sys
from concurrent.futures import Executor, Future

import pytest
from distributed import Client, LocalCluster

import maskgauge as mg
from mask_files import clip, palette, refusal, run, save


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    root = tmp_path_factory.mktemp("cluster")
    for shift in range(4):
        save(root / f"a/{shift}", clip(0, 40, (1, 2)), palette)
        save(root / f"b/{shift}", clip(shift, 40, (1, 2)), palette)
    return root / "a", root / "b"


@pytest.mark.parametrize("protocol", ["davis", "davis-unsupervised"])
def test_the_command_gives_the_local_result(client, paths, tmp_path, monkeypatch, protocol):
    monkeypatch.chdir(paths[0].parent)  # The workers are elsewhere.
    options = "--scheduler", client.scheduler.address, "--json", tmp_path / "report.json"
    assert run("a", "b", "--protocol", protocol, *options).exit_code == 0
    assert mg.Report.load(tmp_path / "report.json") == mg.evaluate(*paths, protocol=protocol)


def test_a_workers_error_names_the_file(client, tmp_path):
    (save(tmp_path, clip()) / "00002.png").write_bytes(b"")
    message = refusal(tmp_path, tmp_path, "--scheduler", client.scheduler.address)
    assert "00002.png: the file is empty" in message


def test_a_missing_extra_gives_the_install_command(client, paths, monkeypatch):
    address = client.scheduler.address
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert 'pip install ".[dask]"' in refusal(*paths, "--scheduler", address)


@pytest.mark.parametrize("error", [ValueError, TypeError, AttributeError])
def test_a_result_that_the_executor_garbles_changes_nothing(paths, error):
    class Garbling(Executor):
        """As Dask's, when the sixth task's worker dies just after delivering its result."""

        tasks = itertools.count()

        def submit(self, work, *arguments):
            future = Future()
            if next(self.tasks) == 5:
                future.set_exception(error("cannot unpack the result"))
            else:
                future.set_result(work(*arguments))
            return future

    assert mg.evaluate(*paths, executor=Garbling()) == mg.evaluate(*paths)


def test_a_worker_that_is_killed_midway_changes_nothing(client, paths, tmp_path):
    marker = tmp_path / "killed"

    def die_once(work, *arguments):
        try:
            marker.touch(exist_ok=False)
        except FileExistsError:
            return work(*arguments)
        return os.kill(os.getpid(), signal.SIGKILL)

    class Unlucky(Executor):
        """The worker that takes the sixth task dies in it."""

        tasks = itertools.count()

        def submit(self, *task):
            return dask.submit(*((die_once, *task) if next(self.tasks) == 5 else task))

    dask = client.get_executor(pure=False)
    assert mg.evaluate(*paths, executor=Unlucky()) == mg.evaluate(*paths)
    assert marker.exists()
