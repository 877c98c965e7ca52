import doctest
import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

import maskgauge as mg
import maskgauge.scoring.laplace
from masks import EMPTY, SQUARE, box, without_flat_axes
from reference import laplace as twin

NAMES = ("laplace_mean", "laplace_max", "laplace_unmatched")


def laplace(reference, prediction, **options):
    scores = mg.score(reference, prediction, ["laplace"], **options)
    return tuple(scores[name] for name in NAMES)


def boxes(shape, *parts):
    mask = np.zeros(shape, bool)
    for part in parts:
        mask[part] = True
    return mask


def disc(radius, shape=(200, 200)):
    y, x = np.ogrid[: shape[0], : shape[1]]
    return np.hypot(y - shape[0] // 2, x - shape[1] // 2) <= radius


def with_limb(width, length):
    """A body with a limb, and the body alone."""
    body = boxes((width + 20, length + 30), np.s_[5:-5, 5:15])
    return body | boxes(body.shape, np.s_[10 : 10 + width, 15 : 15 + length]), body


def blobs(seed, shape, smoothness, share=0.5):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).random(shape), smoothness)
    return noise <= np.quantile(noise, share)


def read(path):
    return np.asarray(Image.open(path).convert("L")) > 127


@st.composite
def pairs(draw):
    shape = draw(st.integers(1, 24)), draw(st.sampled_from([1, 2, 7, 30, 63, 64, 65, 130]))
    smoothness = draw(st.sampled_from([0, 1, 3]))
    shares = st.sampled_from([0.1, 0.5, 0.9])
    return [blobs(draw(st.integers(0, 999)), shape, smoothness, draw(shares)) for _ in range(2)]


SPACINGS = st.sampled_from([(1, 1), (0.5, 0.5), (1, 2.5), (3, 0.7), (1, 50)])


@pytest.mark.parametrize(
    ("prediction", "expected"),
    [
        (SQUARE, (0, 0, 0)),
        (box((10, 20), (12, 22)), (1.089, 2.04, 0)),
        (box((11, 19), (11, 19)), (1.075, 1.71, 0)),
        (box((9, 21), (9, 21)), (1.061, 1.71, 0)),
        (SQUARE | box((14, 16), (30, 32)), (1.0, 12, 4)),
        (SQUARE & ~box((14, 16), (14, 16)), (0.364, 4, 4)),
        (EMPTY, (np.inf, np.inf, 100)),
        (~EMPTY, (np.inf, np.inf, 1100)),
        (~SQUARE, (0, 0, 1200)),
    ],
)
def test_worked_values(prediction, expected):
    assert laplace(SQUARE, prediction) == pytest.approx(expected, rel=0.003)
    assert laplace(prediction, SQUARE) == pytest.approx(expected, rel=0.003)


@pytest.mark.parametrize("shape", [(0, 5), (1, 1), (3, 4)])
def test_equal_masks_without_a_contour(shape):
    for mask in (np.zeros(shape, bool), np.ones(shape, bool)):
        assert laplace(mask, mask) == (0, 0, 0)
        assert mg.laplace_field(mask, mask).trajectories() == []


@pytest.mark.parametrize("gap", [1, 2, 7, 90])
@pytest.mark.parametrize("height", [1, 2, 33])
def test_half_planes_are_exact(gap, height):
    near, far = (boxes((height, 120), np.s_[:, :end]) for end in (10, 10 + gap))
    assert laplace(near, far) == (gap, gap, 0)
    assert laplace(near.T.copy(), far.T.copy()) == (gap, gap, 0)
    assert laplace(near, far, spacing=(0.25, 2)) == (2 * gap, 2 * gap, 0)
    assert laplace(near, far, spacing=(2, 0.25)) == (gap / 4, gap / 4, 0)


def test_a_long_line():
    line = np.arange(300_000)
    assert laplace(line < 5, line < 250_005) == pytest.approx((250_000, 250_000, 0))


@pytest.mark.parametrize("radius", [53, 60, 90])
def test_concentric_discs(radius):
    assert laplace(disc(50), disc(radius))[0] == pytest.approx(radius - 50, abs=0.15)


@pytest.mark.parametrize(
    ("width", "length"), [(1, 200), (4, 200), (10, 200), (1, 2000), (1, 100_000), (12, 9000)]
)
def test_limbs_and_cracks_read_their_length(width, length):
    whole, body = with_limb(width, length)
    limb = laplace(whole, body)
    assert limb[1] == pytest.approx(length, abs=0.2 * width)
    assert laplace(~whole, ~body) == pytest.approx(limb)
    assert laplace(whole.T.copy(), body.T.copy()) == pytest.approx(limb)


@pytest.mark.parametrize("width", [2, 5])
def test_rescaling_loses_no_length(width):
    short, long = (laplace(*with_limb(width, length))[1] for length in (100, 5100))
    assert long - short == pytest.approx(5000, abs=1e-6)


@pytest.mark.parametrize("ratio", [30, 1e3, 1e5, 1e9])
def test_a_limb_under_strong_anisotropy(ratio):
    whole, body = with_limb(3, 300)
    assert laplace(whole, body, spacing=(1, ratio))[1] == pytest.approx(300 * ratio, rel=0.01)
    # Across its pixels' long side, the limb is a thin sheet whose faces lie up to 1.5 rows deep.
    assert 300 <= laplace(whole, body, spacing=(ratio, 1))[1] <= 300 + 2 * ratio


@pytest.mark.parametrize("ratio", [1e3, 1e5, 1e9])
def test_strong_anisotropy_is_not_ruled_by_rounding(ratio):
    first, second = (blobs(seed, (90, 110), 6) for seed in (1, 2))
    expected = laplace(first, second, spacing=(1, ratio))
    turned = laplace(first.T[::-1].copy(), second.T[::-1].copy(), spacing=(ratio, 1))
    assert turned == pytest.approx(expected, rel=1e-3)


def test_a_thin_limb_on_a_huge_blob():
    shape = (700, 3700)
    core = boxes(shape, np.s_[330:370, 330:370])
    blob = boxes(shape, np.s_[20:680, 20:680])
    limb = boxes(shape, np.s_[349:351, 680:3680])
    for flip in (False, True):
        assert laplace((blob | limb) ^ flip, core ^ flip)[1] == pytest.approx(3310, abs=2)


def test_limbs_of_several_widths_on_one_trunk():
    whole, body = with_limb(9, 4000)
    whole = np.pad(whole, ((0, 700), (0, 0)))
    body = np.pad(body, ((0, 700), (0, 0)))
    tips = [(100, 1), (2000, 2), (3500, 1)]
    for column, width in tips:
        whole[19:719, column : column + width] = True
    length = mg.laplace_field(whole, body).length
    assert length[14, 4014] == pytest.approx(4000, abs=5)
    for column, _ in tips:
        assert length[718, column] == pytest.approx(column - 15 + 704, abs=8)


def spiral(side):
    """A path one pixel wide that winds from a corner to the middle."""
    path = np.zeros((side, side), bool)
    for ring in range(0, side // 2, 2):
        far = side - 1 - ring
        path[ring, max(ring - 2, 0) : far + 1] = path[ring : far + 1, far] = True
        path[far, ring : far + 1] = path[ring + 2 : far + 1, ring] = True
    return path


def test_a_spiral_reads_its_whole_path():
    whole = np.pad(spiral(100), 1)
    start = boxes(whole.shape, np.s_[1, 1])
    for flip in (False, True):
        assert laplace(whole ^ flip, start ^ flip)[1] == pytest.approx(whole.sum() - 1, rel=0.001)


def test_each_tooth_of_a_comb_reads_its_own_length():
    teeth = {4 * tooth + 1: 37 * tooth + 5 for tooth in range(30)}
    back = boxes((1100, 125), np.s_[:3])
    comb = back | boxes(back.shape, *(np.s_[3 : 3 + size, x] for x, size in teeth.items()))
    # The first row of the back is wrong too, which joins the teeth into one region.
    length = mg.laplace_field(comb, boxes(back.shape, np.s_[:2])).length
    for x, size in teeth.items():
        assert length[2 + size, x] == pytest.approx(size + 1, abs=0.5)


@pytest.mark.parametrize("width", [62, 63, 64, 65, 128])
def test_specks_at_the_ends_of_words_and_of_the_frame(width):
    first, second = np.random.default_rng(width).random((2, 7, width)) < 0.5
    assert laplace(first, second) == pytest.approx(twin.laplace(first, second), rel=1e-6)


def test_a_slit_turns_a_hole_into_one_long_trajectory():
    solid = boxes((60, 60), np.s_[5:55, 5:55])
    holed = solid & ~boxes(solid.shape, np.s_[28:33, 28:33])
    slit = holed & ~boxes(solid.shape, np.s_[30, 33:55])
    assert laplace(solid, holed)[2] == 25
    assert laplace(solid, slit)[1:] == (pytest.approx(28, abs=1), 0)


def test_checkerboards():
    board = np.indices((40, 70)).sum(axis=0) % 2 == 0
    for other in (~board, boxes(board.shape, np.s_[:, :35]), boxes(board.shape, np.s_[::2])):
        assert laplace(board, other) == pytest.approx(twin.laplace(board, other), rel=1e-6)


@given(pairs(), SPACINGS)
def test_agrees_with_the_twin(pair, spacing):
    steps = np.broadcast_to(without_flat_axes(pair, spacing)[1], 2)
    assert laplace(*pair, spacing=spacing) == pytest.approx(twin.laplace(*pair, steps), rel=1e-6)


@given(pairs(), SPACINGS)
def test_symmetries(pair, spacing):
    first, second = pair
    expected = pytest.approx(laplace(first, second, spacing=spacing), rel=1e-6)
    assert laplace(second, first, spacing=spacing) == expected
    assert laplace(~first, ~second, spacing=spacing) == expected
    assert laplace(first[::-1], second[::-1], spacing=spacing) == expected
    assert laplace(first[:, ::-1], second[:, ::-1], spacing=spacing) == expected
    assert laplace(first.T, second.T, spacing=spacing[::-1]) == expected
    assert laplace(first.T.copy(), second.T.copy(), spacing=spacing[::-1]) == expected


@given(pairs(), st.integers(0, 70), st.integers(0, 70))
def test_padding_changes_nothing(pair, rows, columns):
    clear = [np.pad(mask, 1) for mask in pair]
    padded = [np.pad(mask, ((rows, 3), (columns, 5))) for mask in clear]
    assert laplace(*padded) == pytest.approx(laplace(*clear), rel=1e-6)


@given(pairs(), st.integers(0, 999))
def test_ignored_pixels_are_in_no_count(pair, seed):
    valid = blobs(seed, pair[0].shape, 1, share=0.7)
    valid[:, : seed % 7] = False
    edt = ndimage.distance_transform_edt
    filled = [
        (edt(~(mask & valid)) < edt(mask | ~valid))
        if (mask & valid).any() and (~mask & valid).any()
        else np.full(mask.shape, (mask & valid).any())
        for mask in pair
    ]
    assert laplace(*pair, valid=valid) == pytest.approx(
        twin.laplace(*filled, scored=valid), rel=1e-6
    )


@pytest.mark.parametrize(
    ("spacing", "holes"), [((1, 1), 0), ((1, 1), 1e-4), ((1, 1), 0.02), ((1, 1.6), 0), ((4, 1), 0)]
)
def test_large_regions_keep_their_relative_accuracy(spacing, holes):
    shape = (330, 420)
    core = boxes(shape, np.s_[:, :6], np.s_[200:204, 300:303])
    holed = np.random.default_rng(0).random(shape) < holes
    wide = core | (boxes(shape, np.s_[3:, :410]) & ~holed)
    # Inverted, the potential is small far from the core, where an absolute error would show.
    expected = twin.potential(~core, ~wide, spacing)
    solved = np.isfinite(expected)
    found = mg.laplace_field(~core, ~wide, spacing=spacing).potential
    np.testing.assert_allclose(found[solved], expected[solved], rtol=1e-6)


def test_a_huge_porous_region_whose_weights_are_made_twice():
    shape = (600, 700)
    core = np.random.default_rng(0).random(shape) < 0.01
    wide = core | (np.random.default_rng(1).random(shape) > 0.01)
    u = mg.laplace_field(core, wide).potential
    inside = ndimage.binary_erosion(wide & ~core)
    around = ndimage.convolve(u, np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]]) / 4)
    np.testing.assert_allclose(u[inside], around[inside], rtol=1e-9)
    np.testing.assert_allclose(mg.laplace_field(core.T, wide.T).potential.T, u, rtol=1e-9)


def test_a_porous_region_that_underflows():
    shape = (60, 2500)
    core = boxes(shape, np.s_[:, :2])
    porous = core | (np.random.default_rng(0).random(shape) > 0.15)
    found = laplace(core, porous)
    assert 2498 < found[1] < 2 * 2498
    assert laplace(core[::-1, ::-1].T.copy(), porous[::-1, ::-1].T.copy()) == pytest.approx(found)


def test_threads_change_nothing():
    pair = [blobs(seed, (300, 400), 2) for seed in (1, 2)]
    assert laplace(*pair, threads=1) == laplace(*pair, threads=2) == laplace(*pair, threads=5)


def test_a_scorer_reuses_its_memory_across_unlike_frames():
    frames = [with_limb(1, 900), (disc(20), disc(90)), (SQUARE, np.roll(SQUARE, 2))] * 2
    scorer = mg.Scorer(["laplace"])
    for pair in frames:
        scores = scorer.update(*pair)
        assert tuple(scores[name] for name in NAMES) == laplace(*pair)
        scorer.end_sequence()
    table = mg.score_sequence([disc(50)] * 2, [disc(50), disc(60)], ["laplace"])
    assert table["laplace_mean"] == pytest.approx([0, 10], abs=0.15)


def test_refusals():
    volume = np.zeros((3, 4, 5), bool)
    for call in (laplace, mg.laplace_field):
        with pytest.raises(ValueError, match=r"laplace.*2D.*volume"):
            call(volume, volume)
    with pytest.raises(ValueError, match=r"prediction.*\(40, 30\)"):
        mg.laplace_field(SQUARE, SQUARE.T)
    with pytest.raises(ValueError, match="reference"):
        mg.laplace_field(np.arange(4).reshape(2, 2), np.eye(2))
    with pytest.raises(ValueError, match="spacing"):
        mg.laplace_field(SQUARE, SQUARE, spacing=(1, 0))
    with pytest.raises(ValueError, match="every is 0"):
        mg.laplace_field(SQUARE, SQUARE).trajectories(0)


@pytest.mark.parametrize(
    ("sequence", "expected"),
    [
        ("blackswan", (1.91, 25.4)),
        ("car-shadow", (1.29, 7.7)),
        ("libby", (1.63, 26.1)),
        ("bmx-trees", (10.86, 72.6)),
    ],
)
def test_davis(data, sequence, expected):
    folders = ("DAVIS/Annotations/480p", "results/osvos")
    pair = [read(data / "davis2016" / folder / sequence / "00020.png") for folder in folders]
    assert laplace(*pair)[:2] == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("number", range(1, 21))
def test_vessels(data, number):
    first = read(data / f"drive/1st_manual/{number:02}_manual1.gif")
    second = read(data / f"drive/2nd_manual/{number:02}_manual2.gif")
    found = laplace(first, second)
    assert 0 < found[0] < found[1] < np.hypot(*first.shape)
    assert laplace(second.T[::-1].copy(), first.T[::-1].copy()) == pytest.approx(found, rel=1e-6)
    part = np.s_[200:330, 200:330]
    expected = twin.laplace(first[part], second[part])
    assert laplace(first[part], second[part]) == pytest.approx(expected, rel=1e-6)


def test_field_of_each_kind_of_region():
    stray, hole = box((14, 16), (30, 32)), box((14, 16), (14, 16))
    grown = box((10, 20), (10, 24))
    field = mg.laplace_field(SQUARE, (grown | stray) & ~hole, spacing=2)
    np.testing.assert_array_equal(field.unmatched, stray | hole)
    np.testing.assert_array_equal(field.potential == 0, SQUARE)
    np.testing.assert_array_equal(field.potential == 1, ~grown)
    np.testing.assert_array_equal(field.length > 0, (grown & ~SQUARE) | stray | hole)
    assert field.length[14, [14, 30, 31]] == pytest.approx([9, 21, 23])
    assert field.length[14, 20:24] == pytest.approx(8, rel=0.1)

    assert np.isinf(mg.laplace_field(SQUARE, EMPTY).length[SQUARE]).all()
    assert np.isnan(mg.laplace_field(SQUARE, ~SQUARE).potential).all()


@given(pairs(), SPACINGS)
def test_field_agrees_with_the_twin(pair, spacing):
    field = mg.laplace_field(*pair, spacing=spacing)
    expected = twin.potential(*pair, spacing)
    matched = np.isfinite(expected)
    np.testing.assert_array_equal(field.unmatched, (pair[0] != pair[1]) & ~matched)
    np.testing.assert_allclose(field.potential[matched], expected[matched], rtol=1e-8)
    assert (field.length[matched] >= 0.7 * min(spacing)).all()
    for line in field.trajectories():
        # Each end lies on a face of the right kind.
        for point, side in ((line[0], pair[0] & pair[1]), (line[-1], ~pair[0] & ~pair[1])):
            low, high = np.maximum(np.ceil(point - 0.5), 0), np.floor(point + 0.5) + 1
            assert side[int(low[0]) : int(high[0]), int(low[1]) : int(high[1])].any()


def crossings(lines):
    """How many pairs of segments properly cross. Each segment lies within one pixel."""
    by_pixel = {}
    for line in lines:
        for start, end in itertools.pairwise(line @ [1j, 1]):
            by_pixel.setdefault(np.round((start + end) / 2), []).append((start, end))
    count = 0
    for segments in by_pixel.values():
        start, end = np.array(segments).T
        sides = [
            ((each - start[:, None]) * (end - start).conj()[:, None]).imag for each in (start, end)
        ]
        straddles = (np.minimum(*sides) < -1e-9) & (np.maximum(*sides) > 1e-9)
        count += (straddles & straddles.T).sum() // 2
    return count


@pytest.mark.parametrize(
    "pair",
    [
        (disc(12, (60, 60)), np.roll(disc(22, (60, 60)), 6, axis=1)),
        (blobs(1, (50, 60), 4), blobs(2, (50, 60), 4)),
        (blobs(1, (30, 30), 0), blobs(2, (30, 30), 0, share=0.9)),
        with_limb(4, 60),
    ],
)
@pytest.mark.parametrize("spacing", [(1, 1), (1, 3)])
def test_trajectories_do_not_cross(pair, spacing):
    lines = mg.laplace_field(*pair, spacing=spacing).trajectories()
    assert len(lines) > 100
    assert crossings(lines) == 0
    assert crossings([*lines, *(line + 0.2 for line in lines)]) > 0


@pytest.mark.parametrize("spacing", [(1, 1), (2, 1)])
def test_traced_lengths_agree_with_the_field(spacing):
    field = mg.laplace_field(disc(30), np.roll(disc(70), 20, axis=1), spacing=spacing)
    lines = field.trajectories()
    traced = [np.hypot(*(np.diff(line, axis=0) * spacing).T).sum() for line in lines]
    middles = np.array([line[len(line) // 2 :][:2].mean(axis=0) for line in lines])
    np.testing.assert_allclose(field.length[*middles.round().astype(int).T], traced, rtol=0.06)
    assert len(field.trajectories(every=10)) == pytest.approx(len(lines) / 10, rel=0.1)


def test_a_trajectory_reaches_the_tip_of_a_limb_that_underflows():
    lines = mg.laplace_field(*with_limb(2, 700)).trajectories()
    assert all(line[0, 1] == 14.5 for line in lines)
    assert max(np.hypot(*np.diff(line, axis=0).T).sum() for line in lines) == pytest.approx(
        700, abs=1
    )


@pytest.mark.parametrize(("ratio", "pocket"), [(1e5, 0), (1, 60)])
def test_trajectories_are_not_lost_where_the_flux_is_rounding(ratio, pocket):
    """A spiral along the frame's edge, from which a pocket between false positives may lead."""
    whole = np.pad(np.kron(spiral(14), np.ones((2, 2), bool)), ((0, pocket), (0, 0)))
    whole[28:, 10:12] = True
    start = boxes(whole.shape, np.s_[:2, :2]) | (boxes(whole.shape, np.s_[28:]) & ~whole)
    lines = mg.laplace_field(whole, start, spacing=(ratio, 1)).trajectories()
    assert len(lines) > 300
    assert all(line[0].max() <= 1.5 for line in lines)


def sieve(shape):
    """A small object, and a prediction that is nearly all of the frame but for tiny holes."""
    prediction = boxes(shape, np.s_[2:, :])
    prediction[1::20, 1::20] = False
    return boxes(shape, np.s_[4:14, 4:14]), prediction


@pytest.mark.parametrize("solve", [laplace, mg.laplace_field])
def test_a_region_past_the_limit_is_refused(solve):
    reference, prediction = sieve((4320, 7680))
    pixels = np.count_nonzero(prediction & ~reference)
    with pytest.raises(mg.InputError, match=f"of {pixels} pixels, {pixels} of them within 32"):
        solve(reference, prediction)


def test_only_pixels_near_an_edge_count_twice():
    reference, prediction = (boxes((6402, 6400), rows) for rows in (np.s_[0], np.s_[:6401]))
    near_edge = 6400**2 - (6400 - 2 * 32) ** 2
    with pytest.raises(mg.InputError, match=f"of {6400**2} pixels, {near_edge} of them"):
        laplace(reference, prediction)


def test_the_advice_at_the_limit_gives_the_length():
    """A strip of one row, which the step shortens less than it would a square."""
    length = 21_000_000
    reference = boxes((1, length + 64), np.s_[:, :32])
    prediction = boxes(reference.shape, np.s_[:, : 32 + length])
    with pytest.raises(mg.InputError, match=r"mask\[::2, ::2\], and multiply the spacing by 2"):
        laplace(reference, prediction)
    longest = laplace(reference[::2, ::2], prediction[::2, ::2], spacing=2)[1]
    assert longest == pytest.approx(length, rel=1e-9)


def test_the_docstring_example():
    assert doctest.testmod(maskgauge.scoring.laplace) == (0, 4)
