"""The worst moments, their pictures, and maskgauge.plot."""

import io

import numpy as np
import pytest
from matplotlib.figure import Figure

import maskgauge as mg
from maskgauge._core import PackedMask
from maskgauge.reports.pictures import DARKEST_WEIGHT, ObjectMasks, error_picture, worst_shades
from results import save_bars, scored, steady

SQUARE = np.zeros((30, 40), bool)
SQUARE[10:20, 10:20] = True
SHIFTED = np.roll(SQUARE, 4, axis=1)


@pytest.fixture
def ax():
    axes = Figure().subplots()
    yield axes
    axes.figure.savefig(io.BytesIO(), dpi=30)  # A bad formula fails only when it is drawn.


def spans(result, by="iou"):
    return [(x.sequence, x.first, x.frame, x.last) for x in mg.worst_moments(result, by)]


def test_neighbouring_bad_frames_are_one_moment():
    lengths = [100] * 40
    lengths[5:10], lengths[20:25], lengths[35] = [80, 40, 20, 30, 70], [50, 100, 45, 100, 50], 90
    expected = [("a", "6", "7", "8"), ("a", "20", "22", "24"), ("a", "35", "35", "35")]
    assert spans({"a": scored(lengths)}) == spans({"a": scored(lengths)}, "fn") == expected


def test_moments_end_with_their_sequence():
    result = {"a": scored([100, 20]), "b": scored([10, 100]), "c": scored([100, 100])}
    assert spans(result) == [("b", "0", "0", "0"), ("a", "1", "1", "1")]
    assert spans(scored([100] * 3)) == spans(scored([100], "surface"), "hd95") == []
    assert len(spans(scored([70] * 30))) == 1


@pytest.mark.parametrize("spacing", [None, (2, 0.5)])
@pytest.mark.parametrize("reference", [SQUARE, ~SQUARE | SQUARE, SQUARE & False])
def test_the_weights_are_those_of_the_score(reference, spacing):
    reference, found = np.pad(reference, 70), np.pad(SHIFTED, 70)  # The object is cut out.
    masks = ObjectMasks(PackedMask(reference), PackedMask(found), None, spacing)
    weights = mg.error_weights(reference, found, reach=0.2, spacing=spacing)
    _, shades = worst_shades(masks, mg.Perceptual(reach=0.2))
    np.testing.assert_allclose(shades, np.minimum(weights / DARKEST_WEIGHT, 1), rtol=1e-6)


def test_errors_darken_with_their_weight():
    row = error_picture(SQUARE, SHIFTED).pixels[15].astype(int)
    missed, added = row[10:14], row[20:24]
    assert (missed[:, 0] > missed[:, 2]).all()
    assert (added[:, 0] < added[:, 2]).all()
    assert missed[0].sum() < missed[1].sum()
    assert (np.diff(added.sum(1)) < 0).all()
    assert (row[0] == 255).all()


def test_ignored_pixels_show_no_error():
    valid = np.ones_like(SQUARE)
    valid[:, 12] = False
    plain, striped = (
        error_picture(SQUARE & x, SHIFTED, valid=x).pixels for x in (valid | True, valid)
    )
    assert np.array_equal(*(x[valid][:, 0] > x[valid][:, 2] for x in (plain, striped)))
    assert len(np.unique(striped[:, 12], axis=0)) == 1


def test_a_volume_shows_its_worst_slice():
    picture = error_picture([SQUARE] * 3, [SQUARE, SQUARE, SHIFTED], spacing=(3, 2, 1))
    assert (picture.slice_index, picture.aspect, picture.pixels.shape) == (2, 2, (30, 40, 3))


def test_plot_errors(ax):
    image = np.arange(1200, dtype=np.uint16).reshape(30, 40)
    assert mg.plot.errors(SQUARE, SHIFTED, image=image, trajectories=True, ax=ax) is ax
    pixels = ax.images[0].get_array()
    assert pixels[0, 0, 0] < pixels[-1, 0, 0]
    assert 9.4 < np.nanmin(ax.lines[0].get_xdata()) < np.nanmax(ax.lines[0].get_xdata()) < 23.6
    with pytest.raises(ValueError, match="the image has the shape"):
        mg.plot.errors(SQUARE, SHIFTED, image=image.T, ax=ax)
    with pytest.raises(ValueError, match="prediction"):
        mg.plot.errors(SQUARE, SHIFTED * 0.5 + 0.1, ax=ax)


def test_plot_over_time_keeps_names_as_text(ax):
    mg.plot.over_time({r"$\x$": scored([50, 70]), "_b": scored([10, 20])}, "iou", ax=ax)
    assert [line.get_ydata().tolist() for line in ax.lines] == [[0.5, 0.7], [0.1, 0.2]]
    assert len(ax.get_legend().texts) == 2
    with pytest.raises(ValueError, match="one of s0, s1"):
        mg.plot.over_time(mg.compare({"a": steady(5, 6)}), ax=ax)


def test_plot_ranking(ax):
    result = mg.compare({r"$\x$": steady(50, 55, 52), "b": steady(90, 93, 91)}, "iou")
    mg.plot.ranking(result, ax=ax)
    assert ax.get_yticklabels()[0].get_text() == "b"
    assert list(ax.lines[0].get_xdata()) == list(result.ranking[0][3:])


def test_plot_weights(ax):
    missed, added = (line.get_ydata() for line in mg.plot.weights(reach=3, ax=ax).lines)
    assert [*missed, *added] == pytest.approx([2.5, 5, 7.5, *(3 * np.log([2, 3, 4]))])


def test_plot_moment(tmp_path, ax):
    paths = save_bars(tmp_path, m={"s": [100, 40, 100]})
    mg.plot.moment(mg.evaluate(*paths), images=paths[0], ax=ax)
    assert ax.get_title().startswith("s, frame 001: quality")
    assert ax.images[0].get_array().shape == (5, 104, 3)


def test_a_picture_takes_every_form_of_mask():
    reference, prediction = np.array([[[0, 1, 1]], [[0, 0, 1]]])
    runs = {"size": [1, 3], "counts": [2, 1]}
    expected = error_picture(reference, prediction).pixels
    assert np.array_equal(error_picture(mg.Reference(reference), runs).pixels, expected)
