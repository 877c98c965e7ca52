"""Every form of array gives the scores of its plain copy, and every bad one a clear error."""

import array

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import maskgauge as mg
from masks import SQUARE, generators, random_mask, random_shape

METRICS = ["overlap", "perceptual", "sobolev", "surface"]
VOLUME = {"stack": "volume"}
DTYPES = ["?", "u1", "i1", "u2", ">i2", "u4", "i4", "u8", "i8", "f2", "f4", ">f4", "f8", "g"]


def in_another_layout(rng, values):
    """The same values with the axes stored in any order, reversed, padded or interleaved."""
    order = rng.permutation(values.ndim)
    steps = rng.choice([1, 1, 1, -1, 2, -3], values.ndim)
    room = np.full([values.shape[axis] * 3 + 2 for axis in order], 77, values.dtype)
    view = room.transpose(np.argsort(order))[tuple(slice(None, None, step) for step in steps)]
    view = view[tuple(slice(1, side + 1) for side in values.shape)]
    view[...] = values
    view.flags.writeable = False
    return view


@pytest.mark.parametrize("dtype", DTYPES)
@given(generators, st.integers(1, 3))
def test_any_type_and_layout_gives_the_same_bits(dtype, rng, rank):
    shape = random_shape(rng, rank)
    plain = [random_mask(rng, shape) for _ in range(3)]
    r, c, valid = (in_another_layout(rng, (mask * 5).astype(dtype)) for mask in plain)
    assert mg.score(r, c, METRICS, valid=valid, **VOLUME) == mg.score(
        *plain[:2], METRICS, valid=plain[2], **VOLUME
    )
    np.testing.assert_array_equal(mg.edt(r), mg.edt(plain[0]))
    table = mg.score_labels(r, c, labels=[1 if dtype == "?" else 5], **VOLUME)
    assert {name: table[name][0] for name in list(table)[2:]} == mg.score(*plain[:2], **VOLUME)


@pytest.mark.parametrize("dtype", ["u1", "u2", "i4", "f8"])
@pytest.mark.parametrize("step", [-1, 2, 3, 4, 5])
def test_one_channel_of_a_wide_image(dtype, step):
    images = np.random.default_rng(0).integers(0, 2, (3, 7, 331 * abs(step))).astype(dtype)
    r, c, image = views = images[..., step - 1 :: step] if step > 0 else images[..., ::-1]
    copies = views.copy()
    assert mg.score(r, c) == mg.score(*copies[:2])
    assert mg.score_labels(r, c, ["overlap"]) == mg.score_labels(*copies[:2], ["overlap"])
    bands = np.indices(r.shape)[1] % 200 < 140
    assert mg.bhattacharyya(image, bands) == mg.bhattacharyya(copies[2], bands)


def test_broadcast_and_unaligned_arrays():
    for r in (np.broadcast_to(SQUARE[12], (30, 40)), np.broadcast_to(SQUARE[:, 12:13], (30, 40))):
        assert mg.score(r, SQUARE) == mg.score(r.copy(), SQUARE)
    unaligned = np.frombuffer(b"." + SQUARE.astype("i4").tobytes(), "i4", offset=1)
    assert mg.score(unaligned.reshape(30, 40), SQUARE)["iou"] == 1


def test_other_array_protocols():
    class OnlyDlpack:
        def __dlpack__(self, **options):
            return SQUARE.__dlpack__(**options)

        def __dlpack_device__(self):
            return SQUARE.__dlpack_device__()

    class OnlyArray:
        def __array__(self, dtype=None, copy=None):
            return SQUARE

    for mask in (OnlyDlpack(), OnlyArray(), memoryview(SQUARE), SQUARE.tolist()):
        assert mg.score(mask, SQUARE)["iou"] == 1
    assert mg.edt(array.array("h", [0, 3, 3])).tolist() == [0, 1, 2]


def test_negative_zero_is_background_and_any_true_byte_is_true():
    assert mg.score(np.where(SQUARE, 1.0, -0.0), SQUARE)["iou"] == 1
    assert mg.score(np.array([0, 1, 255], "u1").view(bool), [0, 1, 1])["iou"] == 1


@pytest.mark.parametrize("shape", [(0, 5), (0, 0), (1, 1), (1, 70), (11, 10)])
def test_odd_shapes_equal_their_transpose(shape):
    r, c = np.random.default_rng(0).random((2, *shape)) < 0.5
    metrics = [*METRICS, "boundary", "boundary_iou"]
    scores = mg.score(r, c, metrics)
    assert not np.isnan(list(scores.values())).any()
    assert dict(mg.score(r.T.copy(), c.T.copy(), metrics)) == pytest.approx(scores)


@pytest.mark.parametrize("dtype", ["u1", "i1", "i2", "u8", "f2", "f4", "f8"])
def test_ignored_values_are_in_no_count(dtype):
    r = np.array([[0, 1, 100, 100, 1, 0]], dtype)
    c = np.array([[1, 1, 100, 7, 0, 0]], dtype)
    scores = mg.score(r, c, ignore=[100, 356, -2])
    assert [scores[name] for name in ("tp", "fp", "fn", "tn")] == [1, 1, 1, 1]
    assert mg.score(r, c, ignore=[100, 0])["tn"] == 0


@pytest.mark.parametrize(
    ("prediction", "error", "message"),
    [
        (SQUARE * np.arange(40), mg.EncodingError, "prediction holds both 10 and 11.*score_labels"),
        (
            np.linspace(0, 1, 1200).reshape(30, 40),
            mg.EncodingError,
            "prediction holds both.*threshold",
        ),
        (np.where(SQUARE, np.nan, 0), mg.EncodingError, "prediction holds NaN.*threshold"),
        (np.where(SQUARE, np.inf, 0), mg.EncodingError, "prediction holds inf"),
        (
            SQUARE.T,
            mg.PairingError,
            r"prediction has the shape \(40, 30\) but reference has \(30, 40\)",
        ),
        (SQUARE[None, None], ValueError, r"prediction has the shape \(1, 1, 30, 40\)"),
        (1, ValueError, r"prediction has the shape \(\)"),
        ([[1], [1, 0]], ValueError, "prediction cannot be read as an array"),
        (None, TypeError, "prediction must be an array .* got NoneType"),
        ("mask.png", TypeError, "prediction must be an array .* evaluate"),
        (SQUARE * 1j, TypeError, "prediction must be an array .* complex"),
        (np.ma.masked_array(SQUARE, SQUARE), TypeError, "prediction is a masked array.*valid="),
    ],
)
def test_bad_masks_are_refused(prediction, error, message):
    with pytest.raises(error, match=message):
        mg.score(SQUARE, prediction)


@pytest.mark.parametrize("value", [0.5, np.nan, 1e30])
@pytest.mark.parametrize("metrics", ["overlap", None])
def test_labels_must_be_whole_numbers(value, metrics):
    with pytest.raises(ValueError, match=r"reference holds .* whole numbers.*threshold"):
        mg.score_labels(np.where(SQUARE, value, 0), SQUARE * 1, metrics)


def test_a_huge_image_is_refused_unread():
    huge = np.broadcast_to(True, (100_000, 100_000))
    for call in (mg.edt, mg.Reference, lambda mask: mg.score(mask, mask)):
        with pytest.raises(ValueError, match="past the limit"):
            call(huge)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"metrics": ["area"]}, mg.OptionError, "unknown family 'area'; choose from overlap"),
        ({"metrics": []}, mg.OptionError, "metrics is empty"),
        ({"metrics": 3}, TypeError, "metrics must be a list"),
        ({"metrics": [mg.Overlap]}, TypeError, "each of metrics must be"),
        ({"metrics": ["surface", mg.Surface(pooled=True)]}, mg.OptionError, "hausdorff.*suffix"),
        ({"metrics": [{"family": "surface", "band": 1}]}, mg.OptionError, "no parameter 'band'"),
        ({"threads": 0}, mg.OptionError, "threads is 0"),
        ({"threads": 1.5}, TypeError, "threads must be a whole number"),
        ({"ignore": ["void"]}, TypeError, "ignore must be a whole number"),
        ({"spacing": "mm"}, TypeError, "spacing must be a number"),
        ({"valid": SQUARE[1:]}, ValueError, "valid has the shape"),
    ],
)
def test_bad_options_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        mg.score(SQUARE, SQUARE, **options)


@pytest.mark.parametrize(
    ("family", "name", "value"),
    [
        (mg.Perceptual, "alpha_t", 2),
        (mg.Perceptual, "alpha_p", np.nan),
        (mg.Perceptual, "normalization", "frame"),
        (mg.Perceptual, "reach", 0),
        (mg.Surface, "tolerances", {3: -1}),
        (mg.Sobolev, "band", -1),
        (mg.Surface, "tolerance", -1),
        (mg.Boundary, "tolerance", 8),
    ],
)
def test_bad_parameters_are_refused_where_written(family, name, value):
    with pytest.raises(mg.OptionError, match=name):
        family(**{name: value})


@pytest.mark.parametrize("family", mg.scoring.metrics.Metric.__subclasses__())
def test_python_defaults_are_the_cores(family):
    assert mg.score(SQUARE, SQUARE, family.family).metrics == (family().settings(),)


def test_one_family_twice():
    paper = mg.Perceptual(normalization="paper", suffix="_paper")
    scores = mg.score(SQUARE, np.roll(SQUARE, 2, 1), ["perceptual", paper])
    assert scores["weighted_accuracy_paper"] == 1 - scores["weighted_error"]
    assert scores["quality_paper"] == scores["quality"]
    assert "normalization: object; normalization_paper: paper" in repr(scores)


def test_an_images_channels_never_pass_for_a_volume():
    for mode in ("RGB", "RGBA", "LA"):
        image = Image.fromarray(SQUARE != 0).convert(mode)
        for call in (mg.edt, mg.Reference, lambda x: mg.score(x, x)):
            with pytest.raises(ValueError, match=f"mode {mode}; give one channel"):
                call(image)


def test_a_scores_name_stands_for_its_family():
    def families(*metrics):
        return mg.score(SQUARE, SQUARE, metrics).metrics

    assert families("iou", "dice", "quality") == families("overlap", "perceptual")
    assert families("hd95", mg.Surface(tolerance=2)) == families({"family": "nsd", "tolerance": 2})


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: mg.score(np.zeros((5, 6, 7)), np.zeros((5, 6, 7)), "matte"), mg.OptionError),
        (lambda: mg.match(SQUARE, SQUARE, metrics=["matte"]), mg.OptionError),
        (lambda: mg.score(SQUARE, SQUARE * np.nan, "saliency"), mg.InputError),
        (lambda: mg.bhattacharyya(SQUARE * np.nan, SQUARE), mg.InputError),
        (lambda: mg.laplace_field(SQUARE, SQUARE).trajectories(every=0), mg.InputError),
        (lambda: mg.score({"size": [2, 2], "counts": [1]}, SQUARE), mg.InputError),
    ],
)
def test_whatever_the_core_refuses_is_an_input_error(call, error):
    with pytest.raises(error):
        call()


def test_a_frames_error_keeps_its_type():
    with pytest.raises(mg.PairingError, match="frame 1: prediction has the shape") as caught:
        mg.score_sequence([SQUARE] * 2, [SQUARE, SQUARE.T])
    assert "resize" in str(caught.value.remedies[0])
