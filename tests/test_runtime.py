"""The instruction sets and the thread count that the environment asks for."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import maskgauge as mg

# Everything that has a vector kernel.
TOPICS = (
    "distance families inputs scorer laplace contrast segmenters simulation shape_filter png "
    "quality matte saliency overlap_table"
)


def run_python(*arguments, **environment):
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


@pytest.mark.parametrize("level", [each for each in mg.simd_levels() if each != mg.simd_level()])
def test_every_other_instruction_set(level):
    asked = run_python(
        "-c", "import maskgauge; print(maskgauge.simd_level())", MASKGAUGE_SIMD=level
    )
    assert asked.stdout.strip() == level
    files = [next(Path(__file__).parent.rglob(f"test_{topic}.py")) for topic in TOPICS.split()]
    options = ["-qx", "-p", "no:cacheprovider"]
    run = run_python("-m", "pytest", *options, *files, MASKGAUGE_SIMD=level, MASKGAUGE_DATA="")
    assert run.returncode == 0, run.stdout


@pytest.mark.parametrize("name", ["MASKGAUGE_SIMD", "MASKGAUGE_THREADS"])
def test_a_bad_variable_is_named(name):
    code = "import maskgauge, numpy; maskgauge.edt(numpy.ones((2000, 2000)))"
    assert f"InputError: {name} is 'many'" in run_python("-c", code, **{name: "many"}).stderr


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_threads_follow_the_variable_then_the_affinity():
    code = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]);"
        "from maskgauge import _core; print(_core.default_threads())"
    )
    assert run_python("-c", code, MASKGAUGE_THREADS="").stdout.strip() == "1"
    assert run_python("-c", code, MASKGAUGE_THREADS="5").stdout.strip() == "5"


def test_import_loads_nothing_heavy():
    loaded = run_python("-c", "import sys, maskgauge; print(*sys.modules)").stdout.split()
    assert "maskgauge" in loaded
    assert not {"scipy", "PIL", "rich", "click", "matplotlib"} & set(loaded)
