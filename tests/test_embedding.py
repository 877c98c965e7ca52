"""Programs that are built against the installed headers, static library and CMake package."""

import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import maskgauge as mg

ROOT = Path(__file__).parents[1]
FAMILIES = ["overlap", "perceptual", "sobolev", "laplace", "boundary", "boundary_iou", "surface"]
# The environment need not be activated, so its cmake and ninja may not be on the path.
PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])


def run(program, *arguments, stdin=b"", status=0):
    found = shutil.which(program, path=PATH)
    assert found, f'{program} is missing; run: pip install ".[test]"'
    done = subprocess.run(
        [found, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        env=os.environ | {"PATH": PATH},
    )
    output = (done.stdout + done.stderr).decode()
    assert done.returncode == status, output
    return output


@pytest.fixture(scope="module")
def installed():
    try:
        return Path(mg.get_include()).parent
    except FileNotFoundError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def build(installed, tmp_path_factory):
    package = run(sys.executable, "-m", "maskgauge", "--cmake-dir").strip()

    def build(source, *definitions):
        folder = tmp_path_factory.mktemp("build")
        options = ["-GNinja", f"-Dmaskgauge_DIR={package}", "-DCMAKE_BUILD_TYPE=Release"]
        run("cmake", "-S", ROOT / source, "-B", folder, *options, *definitions)
        run("cmake", "--build", folder)
        return folder

    return build


@pytest.fixture(scope="module")
def clip():
    """References and predictions: a moving disc, and a speckled one that lags."""
    t, y, x = np.ogrid[:5, :45, :70]
    references = np.hypot(y - 22, x - 25 - 3 * t) < 14
    specks = np.random.default_rng(1).random(references.shape) < 0.01
    predictions = (np.hypot(y - 21, x - 24 - 2 * t) < 13) ^ specks
    return references.astype(np.uint8), predictions.astype(np.uint8)


@pytest.fixture(scope="module")
def consumer(build):
    return build("tests/consumers/cpp", f"-DEXPECTED_VERSION={mg.__version__};EXACT") / "consumer"


@pytest.fixture(scope="module")
def loops(build):
    folder = build("tests/consumers/cython", f"-DPython_EXECUTABLE={sys.executable}")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        return importlib.import_module("loops")


def probabilities(masks):
    shapes = mg.ShapeFilter(0.4)
    return [shapes.update(mask).probability for mask in masks]


def numbers_in(output):
    printed = defaultdict(list)
    for line in output.splitlines():
        name, value = line.split()
        printed[name].append(float.fromhex(value))
    return printed


def test_cpp_gives_the_same_bits(consumer, clip):
    references, predictions = clip
    printed = numbers_in(run(consumer, 45, 70, stdin=np.stack(clip, axis=1).tobytes()))

    table = mg.score_sequence(references, predictions, FAMILIES)
    distances = [mg.edt(mask) for mask in predictions]
    expected = {name: table[name] for name in table.summary()} | {
        "edt": distances,
        "bhattacharyya": list(map(mg.bhattacharyya, distances, references)),
        "probability": probabilities(predictions),
    }
    assert printed == {name: np.ravel(values).tolist() for name, values in expected.items()}


def test_c_gives_the_same_bits(build):
    t, y, x = np.ogrid[:6, :48, :70]
    references = np.hypot(y - 22, x - 25 - 2 * t) < 14
    predictions = (y - 21) ** 2 + (x - 24 - 2 * t) ** 2 < (11 + 5 * (t % 2)) ** 2
    channels = [((x + 20 - 2 * t) * (7 + n) + y * 13) % 100 + 40 * n * references for n in range(3)]
    images, flow = np.stack(channels, -1).astype("u1"), np.full((48, 70, 2), [2, 0], "f4")
    labels = np.where(y < 4, 255, references * (1 + (x > 30))), predictions * (1 + (x > 33))

    families = [
        "overlap",
        mg.Perceptual(normalization="paper"),
        mg.Surface(tolerance=2, pooled=True),
    ]
    table = mg.score_sequence(references, predictions, families)
    by_label = mg.score_sequence(*labels, labels="all", ignore=255, spacing=(1, 2.5))
    confusion = mg.Confusion(3, ignore=255)
    confusion.update(*labels)
    frames, monitor = list(zip(predictions, images, strict=True)), mg.Monitor()
    filters = mg.ShapeFilter(), mg.ShapeFilter(0.5)
    expected = {name: table[name] for name in table.summary()} | {
        "mean": [*table.summary().values(), *by_label.summary().values()],
        "matrix": confusion.matrix,
        "miou": confusion.summary()["miou"],
        "filtered": [[each.update(*frame, flow=flow).mask for frame in frames] for each in filters],
        "risk": 2 * [monitor.update(*frame, flow=flow)["risk"] for frame in frames],
        "beta": 2 * [mg.bhattacharyya(image, mask, margin=5) for mask, image in frames],
        "edt": 2 * [mg.edt(mask) for mask in references],
    }
    printed = numbers_in(run(build("cpp/tests/c") / "maskgauge_c_caller"))
    assert printed == {name: np.ravel(values).tolist() for name, values in expected.items()}


@pytest.mark.skipif(not shutil.which("rustc"), reason="needs rustc")
def test_the_rust_example(installed, tmp_path):
    source, library = ROOT / "cpp/examples/score.rs", installed / "lib"
    linking = "-L", library, "-C", f"link-arg=-Wl,-rpath,{library}"
    run("rustc", source, *linking, "-o", tmp_path / "score")
    assert "iou 0.75" in run(tmp_path / "score")
    assert source.read_text() in (ROOT / "docs/c.md").read_text(encoding="utf-8")


def test_the_c_example_in_the_docs(installed, tmp_path):
    page = (ROOT / "docs/c.md").read_text(encoding="utf-8")
    (tmp_path / "score.c").write_text(re.findall(r"```c\n(.*?)```", page, re.S)[0])
    library = installed / "lib"
    flags = f"-I{mg.get_include()}", f"-L{library}", f"-Wl,-rpath,{library}", "-lmaskgauge_c"
    run("cc", "-std=c99", tmp_path / "score.c", *flags, "-o", tmp_path / "score")
    assert "iou 0.75" in run(tmp_path / "score")


def test_an_exception_crosses_a_shared_library(consumer):
    assert "prediction holds" in run(consumer, 1, 3, stdin=bytes([0, 1, 1, 0, 1, 2]), status=2)


def test_the_cpp_tests_pass_against_the_installed_library(build):
    assert "100% tests passed" in run(
        "ctest", "--test-dir", build("cpp/tests"), "--output-on-failure", "-j2"
    )


def test_the_docs_show_the_example_and_its_output(build):
    page = (ROOT / "docs/cpp.md").read_text(encoding="utf-8")
    assert (ROOT / "cpp/examples/score_video.cpp").read_text() in page
    output = run(build("cpp/examples") / "score_video").replace("\r\n", "\n")
    assert f"```text\n{output}```" in page


def test_cython_scores_strided_frames(loops, clip):
    references, predictions = (each[:, ::-1, ::2] for each in clip)
    expected = mg.score_sequence(references, predictions)["quality"]
    assert loops.qualities(references, predictions) == expected.tolist()
    with pytest.raises(ValueError, match="prediction has the shape"):
        loops.qualities(references, clip[1])


def test_cython_takes_options(loops, clip):
    references, predictions = (each * np.repeat(np.uint8([1, 2]), 35) for each in clip)
    valid = np.ones_like(references)
    valid[:, 10:14] = 0
    scorer = mg.LabelScorer([mg.Perceptual(normalization="paper"), "surface"], spacing=(1, 2.5))
    for reference, prediction, scored in zip(references, predictions, valid, strict=True):
        scorer.update(reference, prediction, valid=scored)
    assert loops.label_summary(references, predictions, valid) == dict(scorer.summary())


def test_cython_writes_maps(loops, clip):
    images, masks = clip
    out = np.empty(masks.shape, np.float32, order="F")
    loops.distances(masks, out)
    np.testing.assert_array_equal(out, [mg.edt(mask) for mask in masks])
    assert loops.filtered(masks, images, out) == list(map(mg.bhattacharyya, images, masks))
    np.testing.assert_array_equal(out, probabilities(masks))


def test_cython_runs_the_default_filter_and_the_monitors(loops, clip):
    images, masks = 200 * clip[0], clip[1]
    flow = np.full((*masks.shape[1:], 2), 0.5, np.float32)
    out = np.empty(masks.shape, np.float32)
    risks = loops.followed(masks, images, flow, out)
    frames = masks, images, [flow] * len(masks)
    steps = mg.look_ahead(map(mg.ShapeFilter().update, *frames), 1)
    np.testing.assert_array_equal(out, [step.probability for step in steps])
    assert risks[::2] == risks[1::2] == [x["risk"] for x in map(mg.Monitor().update, *frames)]


def test_the_wheel_has_every_header_and_notice(installed):
    def headers(folder):
        return {path.name: path.read_bytes() for path in (folder / "include/maskgauge").iterdir()}

    assert headers(installed) == headers(ROOT / "cpp"), "the installed copy is stale; reinstall it"
    files = {path.name for path in importlib.metadata.files("maskgauge")}
    assert {"LICENSE", "xsimd.txt", "pybind11.txt"} <= files
    assert importlib.metadata.version("maskgauge") == mg.__version__


@pytest.mark.skipif(sys.platform != "linux", reason="reads the output of GNU nm")
def test_wide_instructions_stay_in_their_own_functions(installed):
    """The linker keeps any one copy of a weak function. If an AVX2 object offered one that other
    objects use too, a CPU without AVX2 could end up running it."""
    listing = run("nm", "--demangle", "--defined-only", installed / "lib/libmaskgauge.a")
    levels = defaultdict(set)
    for member in listing.split("\n\n"):
        level = re.search(r" T .*compiled_kernels<.*Level\)(\d)>", member)
        for function in re.findall(r"^\w+ W (.*)", member, re.MULTILINE):
            levels[function].add(int(level[1]) if level else 0)
        levels["kernel tables"] |= {int(level[1])} if level else set()
    assert len(levels.pop("kernel tables")) >= len(mg.simd_levels())
    # A host may use any function but those on xsimd's wide types.
    wide = {name: found for name, found in levels.items() if max(found) > 0}
    assert [name for name in wide if len(wide[name]) > 1 or "xsimd::avx" not in name] == []
