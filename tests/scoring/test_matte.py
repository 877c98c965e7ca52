import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import maskgauge as mg
from reference import soft as reference
from soft_masks import blobs, pairs, shares, stored_as

TYPES = st.sampled_from(["u1", "u1", "u1", "u2", "f4", "f8"])


def close(expected):
    return pytest.approx(expected, rel=2e-5, abs=1e-9)


def trimap_of(true):
    return np.select([true < 30, true > 220], [0, 255], 128).astype("u1")


@given(pairs, TYPES, TYPES, st.sampled_from([None, 0.5, 0.02]))
def test_errors_match_the_plain_formulas(pair, true_type, alpha_type, density):
    true, alpha = stored_as(pair[0], true_type), stored_as(pair[1], alpha_type)
    valid = density and np.random.default_rng(0).random(true.shape) < density
    if true.shape[1] == 1:
        true, alpha, valid = true.T, alpha.T, valid if valid is None else valid.T
    whites = {"white": 255 * (alpha_type == "u1") or 65535 * (alpha_type == "u2") or 1}
    whites["reference_white"] = 255 * (true_type == "u1") or 65535 * (true_type == "u2") or 1
    expected = reference.matte(shares(true), shares(alpha), True if valid is None else valid)
    assert mg.score(true, alpha, "matte", valid=valid, **whites) == close(expected)
    quick = mg.score(true, alpha, "matte_difference", valid=valid, **whites)
    assert quick == close({name: expected[name] for name in ("sad", "mad", "mse", "dtssd")})


def test_a_half_transparent_subject_is_charged_although_its_cut_is_perfect():
    true = np.zeros((40, 50))
    true[10:30, 10:35] = 1
    scores = mg.score(true, 0.55 * true, ["matte", "overlap"], threshold=0.5)
    assert scores["iou"] == 1
    assert scores["sad"] == close(500 * 0.45 / 1000)
    assert scores["mse"] == close(0.25 * 0.45**2 * 1000)
    assert scores["conn"] == close(500 * 0.5 / 1000)


def test_layouts_give_the_same_bits():
    true, alpha = blobs((70, 141), 1)
    expected = mg.score(true, alpha, "matte")
    for layout in (
        np.asfortranarray,
        lambda x: np.dstack([x] * 4)[..., 3],
        lambda x: x[::-1].copy()[::-1],
        lambda x: np.pad(x, 9, constant_values=99)[9:-9, 9:-9],
        lambda x: x[None],
        lambda x: x[..., None],
        Image.fromarray,
    ):
        assert mg.score(layout(true), layout(alpha), "matte") == expected


def test_binary_masks_are_mattes_too():
    true, alpha = blobs((70, 141), 2)
    expected = mg.score((true > 127) * np.uint8(255), alpha, "matte")
    for mask in (true > 127, mg.Reference(true > 127), (true > 127).astype(int)):
        assert mg.score(mask, alpha, "matte") == close(expected)
    with pytest.raises(ValueError, match="give the array"):
        mg.score(mg.Reference(true), alpha, "matte")


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4", "i8"])
def test_a_trimap_limits_the_matte_errors_alone(dtype):
    true, alpha = blobs((70, 141), 3, noise=0.3)
    trimap = trimap_of(true)
    stored = trimap.astype(dtype) if dtype == "i8" else stored_as(trimap, dtype)
    found = mg.score(true, alpha, ["matte", "overlap"], trimap=stored, threshold=0.5)
    expected = reference.matte(shares(true), shares(alpha), trimap == 128)
    assert found == close(expected | mg.score(true > 127, alpha > 127, "overlap"))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda true: true, "more than one grey"),
        (lambda true: trimap_of(true) // 127, "more than one grey"),
        (lambda true: (true > 127) * np.uint8(255), "no grey"),
        (lambda true: true > 127, "no grey"),
        (lambda true: (true > 127).astype("u1"), "middle grey"),
        (lambda true: trimap_of(true)[1:], "shape"),
    ],
)
def test_what_is_no_trimap_is_refused(make, message):
    true, alpha = blobs((70, 141), 3)
    with pytest.raises(ValueError, match=f"trimap.*{message}"):
        mg.score(true, alpha, "matte", trimap=make(true))


@pytest.mark.parametrize("types", [("u1",) * 4, ("f4",) * 4, ("u1", "f4", "u2", "u1")])
@pytest.mark.parametrize("shape", [(20, 31), (300, 141)])
def test_dtssd_follows_the_change_in_the_error(types, shape):
    frames = [[stored_as(x, t) for x in blobs(shape, seed)] for seed, t in enumerate(types)]
    trues, alphas = zip(*frames, strict=True)
    trimaps = [trimap_of(blobs(shape, seed)[0]) for seed in range(4)]
    valids = list(np.random.default_rng(0).random((4, *shape)) < 0.8)

    def expected(scored):
        steps = [
            [[shares(x) for x in side[t - 1 : t + 1]] for side in (trues, alphas)]
            for t in (1, 2, 3)
        ]
        return close([0] + [reference.dtssd(*x, scored(t)) for t, x in enumerate(steps, 1)])

    def found(**options):
        return mg.score_sequence(trues, alphas, "matte", **options)["dtssd"].tolist()

    assert found() == expected(lambda t: True)
    assert found(trimap=trimaps) == expected(lambda t: trimaps[t] == 128)
    assert found(trimap=trimaps[0], valid=valids) == expected(
        lambda t: (trimaps[0] == 128) & valids[t] & valids[t - 1]
    )


def test_streams_threads_and_pickles_agree_to_the_bit():
    trues, alphas = np.stack([blobs((400, 500), seed) for seed in range(6)], 1)
    table = mg.score_sequence(trues, alphas, "matte", threads=1)
    assert table == mg.score_sequence(trues, alphas, "matte", threads=3)
    scorer = mg.Scorer("matte")
    for frame, pair in enumerate(zip(trues, alphas, strict=True)):
        assert scorer.update(*pair)["dtssd"] == table["dtssd"][frame]
        scorer = pickle.loads(pickle.dumps(scorer))
    assert scorer.summary() == table.summary()
    assert scorer.update(trues[0], alphas[0], frame=9)["dtssd"] == 0
    assert scorer.update(trues[1, :50], alphas[1, :50])["dtssd"] == 0


def test_every_frame_counts_also_an_empty_one():
    true, alpha = blobs((40, 70), 0)
    table = mg.score_sequence([true, 0 * true], [alpha, 0 * alpha], "matte")
    assert table.summary()["mad"] == table["mad"][0] / 2


def test_a_stream_keeps_one_frame():
    true, alpha = blobs((64, 64), 0)
    scorer = mg.Scorer(["matte", "saliency"])
    scorer.update(true, alpha)
    size = len(pickle.dumps(scorer))
    for _ in range(300):
        scorer.update(true, alpha)
    assert len(pickle.dumps(scorer)) == size


def grey(path):
    return np.array(Image.open(path).convert("L"))


@pytest.mark.parametrize("name", ["matting", "matting-second"])
def test_equals_robust_video_matting(data, name):
    root = data / "tasks" / name
    expected = json.loads((root / "expected.json").read_text())
    for index, path in enumerate(sorted((root / "gt").iterdir())):
        true, alpha = grey(path), grey(root / "pred" / path.name)
        table = mg.score_sequence(
            [np.roll(true, 3, 1), true], [np.roll(alpha, 2, 1), alpha], "matte"
        )
        for score, values in expected["rvm"]["result"].items():
            assert table[score.lower()][1] == pytest.approx(values[index], rel=1e-5)
        moved = expected["rvm_dtssd_made_up_motion"]["result"][index]
        assert table["dtssd"][1] == pytest.approx(moved, rel=1e-5)


def test_with_a_trimap_is_near_mmagic(data):
    """mmagic computes in float64, which moves conn, and its SAD is that of the whole frame."""
    root = data / "tasks/matting-second"
    expected = json.loads((root / "expected.json").read_text())["mmagic"]["result"]
    for index, path in enumerate(sorted((root / "gt").iterdir())):
        true, alpha, trimap = (grey(root / side / path.name) for side in ("gt", "pred", "trimap"))
        found = mg.score(true, alpha, "matte", trimap=trimap)
        theirs = {key: value for _, each in expected.values() for key, value in each[index].items()}
        assert found["grad"] == pytest.approx(theirs["grad_err"], rel=1e-5)
        assert found["conn"] == pytest.approx(theirs["conn_err"], rel=4e-3)
        assert found["mse"] == pytest.approx(1000 * theirs["mse"], rel=1e-3)
        assert mg.score(true, alpha, "matte")["sad"] == pytest.approx(theirs["sad"], rel=1e-9)
