import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import maskgauge as mg
from masks import davis_pairs, generators, random_mask, random_shape, random_spacing, spine_pair
from reference import distance as twin


def assert_close(actual, expected):
    assert actual.dtype == np.float32
    np.testing.assert_allclose(actual, expected, rtol=1e-6, atol=0)


@settings(max_examples=300)
@given(generators, st.integers(1, 3))
def test_transforms_equal_scipy(rng, rank):
    mask = random_mask(rng, random_shape(rng, rank))
    mask = np.asfortranarray(mask) if rng.random() < 0.3 else mask
    spacing = random_spacing(rng, rank)
    assert_close(mg.edt(mask, spacing=spacing), twin.edt(mask, spacing))
    assert_close(mg.edt(mask, spacing=spacing, squared=True), twin.edt(mask, spacing) ** 2)
    assert_close(mg.signed_distance(mask, spacing=spacing), twin.signed_distance(mask, spacing))


@pytest.mark.parametrize("shape", [(700, 900), (70, 90, 110)])
@pytest.mark.parametrize("zeros", [0.5, 0.01, 0.0001])
def test_threads_change_no_bit(shape, zeros):
    mask = np.random.default_rng(0).random(shape) > zeros
    alone = mg.edt(mask, threads=1)
    assert_close(alone, twin.edt(mask))
    assert np.array_equal(alone, mg.edt(mask, threads=3))


def test_no_zero_is_infinitely_far():
    assert np.isposinf(mg.edt(np.ones((3, 3)))).all()
    assert np.isneginf(mg.signed_distance(np.ones((3, 3)))).all()
    assert np.isposinf(mg.signed_distance(np.zeros((3, 3)))).all()


@pytest.mark.parametrize("shape", [(65536, 2), (2, 65536), (70000, 20), (20, 70000)])
def test_very_long_images(shape):
    mask = np.ones(shape, np.uint8)
    mask[0, 0] = 0
    assert_close(mg.edt(mask), np.hypot(*np.indices(shape)))


def test_wide_image_keeps_exact_zeros():
    mask = np.random.default_rng(1).random((40, 9000)) > 0.0005
    assert_close(mg.edt(mask), twin.edt(mask))


def test_half_spacing():
    assert_close(mg.edt([[1, 1], [1, 0]], spacing=0.5), [[0.5**0.5, 0.5], [0.5, 0]])


def test_extreme_spacing():
    mask = np.random.default_rng(2).random((30, 40, 50)) > 0.002
    spacing = (1e6, 1.2e6, 40)
    assert_close(mg.edt(mask, spacing=spacing), twin.edt(mask, spacing))


@pytest.mark.parametrize("spacing", [0, -1, np.nan, np.inf, (1, 0), (1, 1, 1), (), (1e-6, 1e6)])
def test_bad_spacing_is_refused(spacing):
    with pytest.raises(ValueError, match="spacing"):
        mg.edt(np.ones((3, 3)), spacing=spacing)


@pytest.mark.parametrize("shape", [(0, 5), (1, 1), (1, 70), (11, 10), (0,), (2, 0, 3)])
def test_odd_shapes_equal_their_transpose(shape):
    mask = np.random.default_rng(3).random(shape) > 0.2
    for transform in (mg.edt, mg.signed_distance):
        assert transform(mask).shape == shape
        assert np.array_equal(transform(mask).T, transform(mask.T.copy()))


def test_out_is_filled_in_any_layout():
    mask = np.random.default_rng(4).random((50, 70)) > 0.02
    room = np.full((100, 140), -1, np.float32)
    out = room[::-2, 1::2]
    assert mg.edt(mask, out=out) is out
    assert_close(out, twin.edt(mask))
    assert (room == -1).sum() == room.size - out.size


def test_bad_out_is_refused():
    with pytest.raises(TypeError, match=r"out must be .* float32"):
        mg.edt(np.ones((3, 3)), out=np.zeros((3, 3)))
    with pytest.raises(ValueError, match=r"out has the shape \(3, 4\) but mask has \(3, 3\)"):
        mg.edt(np.ones((3, 3)), out=np.zeros((3, 4), np.float32))
    with pytest.raises(ValueError, match="out is read-only"):
        mg.edt(np.ones((3, 3)), out=np.broadcast_to(np.float32(0), (3, 3)))


def test_real_masks(data):
    for reference, _ in davis_pairs(data, every=200):
        assert_close(mg.edt(reference), twin.edt(reference))
        assert_close(mg.edt(~reference), twin.edt(~reference))
    spine, _, spacing = spine_pair(data)
    assert_close(mg.edt(spine == 0, spacing=spacing), twin.edt(spine == 0, spacing))
