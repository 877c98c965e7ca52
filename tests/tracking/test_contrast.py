import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import maskgauge as mg
from reference import contrast as reference

TYPES = ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"]


def disc(shape, radius):
    y, x = np.indices(shape)
    return np.hypot(y - shape[0] / 2, x - shape[1] / 2) < radius


def scene(shape=(65, 163), channels=(), radius=20, gap=15, seed=0):
    mask = disc(shape, radius)
    image = np.random.default_rng(seed).normal(60, 10, shape + channels)
    image[mask] += gap
    return image.round().clip(0, 127), mask


@given(
    seed=st.integers(0, 999),
    shape=st.tuples(st.integers(1, 40), st.integers(2, 200)),
    channels=st.sampled_from([(), (), (1,), (2,), (3,), (4,)]),
    dtype=st.sampled_from(TYPES + ["u1"] * 4),
    density=st.sampled_from([0.002, 0.03, 0.5, 0.99]),
    margin=st.sampled_from([None, None, 1, 1.5, 5, 70]),
    bins=st.sampled_from([1, 2, 7, 10]),
    span=st.sampled_from([None, (20, 90)]),
    order=st.sampled_from("CF"),
)
def test_equal_bins_match_the_plain_formula(
    seed, shape, channels, dtype, density, margin, bins, span, order
):
    random = np.random.default_rng(seed)
    low = 0 if dtype[0] == "u" else -100
    image = random.integers(low, 128, shape + channels).astype(dtype, order=order)
    mask = random.random(shape) < density
    mask[0, :2] = True, False
    options = {"margin": margin, "bins": bins, "range": span}
    inside, outside = reference.equal_bin_histograms(image, mask, bins, span, margin)
    found = mg.contrast_histograms(image, mask, **options)
    np.testing.assert_allclose(found.inside, inside)
    np.testing.assert_allclose(found.outside, outside)
    assert len(found.edges) == bins + 1
    beta = mg.bhattacharyya(image, mask, **options)
    assert beta == pytest.approx(np.sqrt(inside * outside).sum(), nan_ok=True)


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4"])
@pytest.mark.parametrize("radius", [340, 900])
def test_large_frames_are_counted_exactly_on_any_threads(dtype, radius):
    image, mask = scene((701, 2099), radius=radius)
    image[:50], image[50:60, ::2], image[50:60, 1::2] = 7, 8, 9  # Flat stretches take a short cut.
    image = image.astype(dtype)
    expected = reference.equal_bin_histograms(image, mask, 128, (0, 128))
    for threads in (1, 2, 1):
        found = mg.contrast_histograms(image, mask, bins=128, range=(0, 128), threads=threads)
        np.testing.assert_allclose(found[:2], expected)
    assert mg.bhattacharyya(image, mask, threads=1) == mg.bhattacharyya(image, mask, threads=3)


@pytest.mark.parametrize("width", [63, 64, 191, 1300])
@pytest.mark.parametrize("levels", [(0, 256), (63, 65), (255, 256)])
def test_every_byte_is_counted_at_any_stride(width, levels):
    random = np.random.default_rng(0)
    pixels = random.integers(*levels, (401, width, 4), "u1")
    mask = random.random(pixels.shape[:2]) < 0.4
    for stride in (1, 2, 3, 4):
        image = pixels[..., :stride].copy()[..., -1]
        found = mg.contrast_histograms(image, mask, bins=256)
        for shares, side in zip(found[:2], (image[mask], image[~mask]), strict=True):
            np.testing.assert_array_equal(shares, np.bincount(side, minlength=256) / len(side))


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize(("bins", "span"), [(1, (9, 200)), (5, (9, 200)), (16, None)])
def test_equal_bins_of_8_bit_colour(channels, bins, span):
    image = np.random.default_rng(0).integers(0, 256, (65, 163, channels), "u1")
    mask = disc(image.shape[:2], 20)
    found = mg.contrast_histograms(image, mask, bins=bins, range=span)
    np.testing.assert_allclose(found[:2], reference.equal_bin_histograms(image, mask, bins, span))


def test_colour_is_the_same_on_any_threads():
    image = np.random.default_rng(0).random((700, 1600, 3), "f4")
    mask = disc(image.shape[:2], 200)
    image[mask] += 0.2
    assert mg.bhattacharyya(image, mask, threads=1) == mg.bhattacharyya(image, mask, threads=3)


@pytest.mark.parametrize(
    ("shape", "margin"), [((9, 20, 70), 3), ((9, 20, 70), 2**0.5), ((300, 400), 205), ((500,), 7)]
)
def test_margins_in_volumes_and_wide_ones(shape, margin):
    image = np.random.default_rng(0).integers(0, 256, shape, "u1")
    mask = np.zeros(shape, bool)
    mask[(slice(2, 5),) * len(shape)] = True
    found = mg.contrast_histograms(image, mask, bins=256, margin=margin)
    np.testing.assert_allclose(
        found[:2], reference.equal_bin_histograms(image, mask, 256, margin=margin)
    )


def mean_over_seeds(pixels, others, gap, inside, outside, channels, dtype):
    random = np.random.default_rng(1)
    mask = (np.arange(pixels + others) < pixels)[None]
    on = mask.reshape(mask.shape + (1,) * len(channels))
    betas = []
    for _ in range(min(200, 400_000 // (pixels + others))):
        draws = random.standard_normal(mask.shape + channels)
        image = np.where(on, 100 + gap + inside * draws, 100 + outside * draws)
        image = image.round().clip(0, 255) if dtype == "u1" else image
        betas.append(mg.bhattacharyya(image.astype(dtype), mask))
    return np.mean(betas)


SIZES = [(100, 100), (100, 400), (100, 4000), (400, 4000), (1800, 20000), (10000, 40000)]


@pytest.mark.parametrize(("pixels", "others"), SIZES)
@pytest.mark.parametrize(
    ("gap", "inside", "outside"),
    [*((gap, 10, 10) for gap in (0, 10, 20, 30, 40, 60)), (0, 5, 20), (20, 20, 5), (40, 3, 20)],
)
def test_grey_default_meets_the_closed_form(pixels, others, gap, inside, outside):
    expected = reference.two_gaussians(gap, inside, outside)
    found = mean_over_seeds(pixels, others, gap, inside, outside, (), "u1")
    assert found == pytest.approx(expected, abs=0.04)


@pytest.mark.parametrize(("pixels", "others"), [*SIZES[:3], (150, 150), (400, 100), (300, 300)])
@pytest.mark.parametrize("ratio", [3, 4, 8, 15, 100])
def test_grey_default_with_one_side_far_narrower(pixels, others, ratio):
    for gap in (0, 20, 40, 60):
        expected = reference.two_gaussians(gap, 20 / ratio, 20)
        found = mean_over_seeds(pixels, others, gap, 20 / ratio, 20, (), "f4")
        assert found == pytest.approx(expected, abs=0.04)


@pytest.mark.parametrize(("start", "expected"), [(10.1, 0), (9, 0.033)])
def test_a_narrow_side_where_a_wide_one_begins(start, expected):
    image = np.r_[np.linspace(0, 10, 200), np.linspace(start, 100, 200)]
    assert mg.bhattacharyya(image, np.arange(400) < 200) == pytest.approx(expected, abs=0.04)


@pytest.mark.parametrize(("pixels", "others"), SIZES)
@pytest.mark.parametrize(
    ("gap", "inside", "outside"),
    [*((gap, 10, 10) for gap in (0, 6, 12, 18, 24, 35)), (0, 10, 20), (0, 20, 5), (10, 10, 20)],
)
def test_colour_default_meets_the_closed_form(pixels, others, gap, inside, outside):
    expected = reference.two_gaussians(gap, inside, outside) ** 3
    found = mean_over_seeds(pixels, others, gap, inside, outside, (3,), "u1")
    assert found == pytest.approx(expected, abs=0.04)


@pytest.mark.parametrize(("pixels", "others"), SIZES[1:])
@pytest.mark.parametrize("gaps", [(8, 0, -8), (20, 0, -20), (30, 0, 0)])
def test_colours_that_differ_in_chroma(pixels, others, gaps):
    expected = reference.two_gaussians(np.array(gaps), 10, 10).prod()
    found = mean_over_seeds(pixels, others, np.array(gaps), 10, 10, (3,), "u1")
    assert found == pytest.approx(expected, abs=0.04)


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize(
    ("shape", "radius"), [((20, 31), 5), ((65, 163), 12), ((130, 200), 30), ((400, 517), 140)]
)
def test_colour_default_matches_its_slow_twin(channels, shape, radius):
    random = np.random.default_rng(radius)
    mask = disc(shape, radius)
    for _ in range(3):
        centres = random.uniform(90, 160, (2, 3, channels))
        image = centres[mask * 1, random.integers(0, 3, shape)]
        image += random.normal(size=image.shape) @ random.normal(0, 9, (channels, channels))
        image = image.clip(0, 255).astype("u1")
        image[0, :3, 0] = 255
        expected = reference.colour_default(image, mask, mg.bhattacharyya)
        assert mg.bhattacharyya(image, mask) == pytest.approx(expected, abs=5e-4)


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4", "f8"])
@pytest.mark.parametrize(("shape", "radius"), [((30, 40), 6), ((65, 163), 25), ((400, 517), 140)])
@pytest.mark.parametrize("kind", ["interleaved levels", "noise"])
def test_grey_passes_smoothly_into_colour(dtype, shape, radius, kind):
    random = np.random.default_rng(0)
    grey, mask = scene(shape, radius=radius)
    if kind == "interleaved levels":
        grey = random.choice([20, 100, 180], shape) + 40 * mask
    expected = mg.bhattacharyya(grey.astype(dtype), mask)
    assert expected == 0 or kind == "noise"

    def beta(*channels):
        return mg.bhattacharyya(np.dstack(channels).astype(dtype), mask)

    for place in ((0, 0), (shape[0] // 2, shape[1] // 2)):
        one_more = grey.copy()
        one_more[place] += 1
        assert beta(one_more, grey, grey) == pytest.approx(expected, abs=1 / mask.sum() + 0.002)
        assert beta(grey, one_more > grey) == pytest.approx(expected, abs=1 / mask.sum() + 0.002)
    chance = 0.7 / np.sqrt(mask.sum())
    for share in (0.01, 0.3, 1):
        tints = random.integers(0, 3, (3, *shape)) * (random.random(shape) < share)
        assert beta(*(grey + tints)) == pytest.approx(expected, abs=chance)
    for channels in ((grey, 0.9 * grey, 0.7 * grey), (0 * grey, 0 * grey, grey)):
        assert beta(*channels) == pytest.approx(expected, abs=chance)


def test_a_range_that_leaves_few_colours():
    image, mask = scene((400, 517), (3,), 110)
    image[np.random.default_rng(0).random(mask.shape) < 0.98] = 1000
    expected = reference.two_gaussians(15, 10, 10) ** 3
    assert mg.bhattacharyya(image, mask, range=(0, 200)) == pytest.approx(expected, abs=0.04)


def test_equal_bins_flatter_a_small_invisible_object():
    image = np.random.default_rng(0).normal(128, 30, (200, 200)).clip(0, 255).astype("u1")
    mask = disc(image.shape, 5.7)
    assert mg.bhattacharyya(image, mask, bins=256) < 0.8 < 0.96 < mg.bhattacharyya(image, mask)


@pytest.mark.parametrize("channels", [(), (3,)])
@pytest.mark.parametrize(
    ("dtype", "scale", "offset"),
    [
        *((dtype, 1, 0) for dtype in TYPES),
        ("u2", 1, 3000),
        ("u2", 257, 0),
        ("i2", 16, -1000),
        ("f4", 1 / 255, 0),
        ("f8", 1e-3, 1e9),
        ("f4", 1, 1e7),
        *(("f4", scale, 0) for scale in (1e-42, 1e36)),
        *(("f8", scale, 0) for scale in (1e-320, 1e-160, 1e-40, 1e100, 1e150, 1e306)),
    ],
)
def test_default_ignores_type_scale_and_offset(channels, dtype, scale, offset):
    image, mask = scene(channels=channels)
    expected = mg.bhattacharyya(image.astype("u1"), mask)
    found = mg.bhattacharyya((image * scale + offset).astype(dtype), mask)
    assert found == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("channels", [(), (3,)])
@pytest.mark.parametrize("radius", [6, 25])
@pytest.mark.parametrize(
    ("dtype", "hot"), [("u1", 255), ("u2", 65535), ("f4", 3e38), ("f8", -1e308), ("i4", 2**31 - 1)]
)
def test_hot_pixels_do_not_sway_the_default(channels, radius, dtype, hot):
    image, mask = scene(channels=channels, radius=radius, gap=12)
    image = (image / 3).round().astype(dtype)
    expected = mg.bhattacharyya(image, mask)
    image[32, 81] = hot
    assert mg.bhattacharyya(image, mask) == pytest.approx(expected, abs=0.03)
    image[0, :20] = hot
    image[1, 0] = hot // 1000
    assert mg.bhattacharyya(image, mask) == pytest.approx(expected, abs=0.03)


def test_values_over_many_orders_of_magnitude():
    image, mask = scene()
    expected = mg.bhattacharyya(image, mask)
    assert mg.bhattacharyya(np.exp(image), mask) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("channels", [(), (3,)])
@pytest.mark.parametrize("dtype", ["u1", "u2", "f4", "f8"])
def test_constant_and_separable_images(channels, dtype):
    mask = disc((30, 70), 8)
    for level in (0, 7.3, 255):
        image = np.full(mask.shape + channels, level).astype(dtype)
        assert mg.bhattacharyya(image, mask) == mg.bhattacharyya(image, mask, bins=8) == 1
    image[mask] = 254
    assert mg.bhattacharyya(image, mask) == 0


def test_an_object_between_two_backgrounds_is_separable():
    mask = disc((40, 100), 6)
    levels = np.where(mask, 128, np.where(np.arange(100) < 31, 50, 200))
    assert mg.bhattacharyya(np.random.default_rng(0).normal(levels, 3), mask) == 0


@pytest.mark.parametrize(
    ("inside", "outside"),
    [
        ([(1, 0, 0), (0, 1, 0)], [(1, 1, 0), (0, 0, 0)]),
        # These agree in mean and covariance too.
        (
            [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)],
            [(0, 1, 1), (1, 0, 1), (1, 1, 0), (0, 0, 0)],
        ),
    ],
)
def test_colours_that_differ_only_jointly(inside, outside):
    random = np.random.default_rng(0)
    mask = disc((100, 100), 35)
    palettes = [random.choice(each, mask.shape) for each in (inside, outside)]
    image = random.normal(50 + 150 * np.where(mask[..., None], *palettes), 5).astype("u1")
    assert mg.bhattacharyya(image[..., 0], mask) > 0.98
    assert mg.bhattacharyya(image, mask) < 0.02


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4", "f8"])
@pytest.mark.parametrize("gap", [0, 8, 25])
def test_a_large_colour_frame_is_counted_whole(dtype, gap):
    image, mask = scene((400, 517), (3,), 110, gap)
    image = image.astype(dtype)
    image[:9, :9] = 255 if dtype == "u1" else 60000
    inside, outside, _ = mg.contrast_histograms(image, mask)
    for shares, pixels in ((inside, mask.sum()), (outside, (~mask).sum())):
        np.testing.assert_allclose(shares * pixels, (shares * pixels).round(), atol=1e-6)
    expected = reference.two_gaussians(gap, 10, 10) ** 3
    assert mg.bhattacharyya(image, mask) == pytest.approx(expected, abs=0.015)
    if image.dtype.kind == "f":
        image[-1, -1, 2] = np.nan
        with pytest.raises(ValueError, match="NaN or infinity"):
            mg.bhattacharyya(image, mask)


@pytest.mark.parametrize("period", [3, 5, 7])
def test_a_pattern_that_hides_from_the_sample_is_seen(period):
    """Lines of one grey lie over two colours. Only the lines are common to both sides."""
    side = 55 * period * 3 // 2 // period * period
    mask = np.zeros((side, 2 * side), bool)
    mask[:, :side] = True
    for phase in range(period):
        image = np.where(mask[..., None], [200, 90, 200], [200, 200, 90]).astype("u1")
        image[phase::period] = 20
        assert mg.bhattacharyya(image, mask) == pytest.approx(1 / period, abs=0.01)


def test_a_thin_object_between_the_samples():
    mask = np.zeros((9, 40_000), bool)
    mask[3] = True
    image = np.random.default_rng(0).normal(60 + 15 * mask[..., None], 10, (*mask.shape, 3))
    expected = reference.two_gaussians(15, 10, 10) ** 3
    assert mg.bhattacharyya(image, mask) == pytest.approx(expected, abs=0.015)


def test_an_image_is_not_measured_on_its_palette_indices():
    image, mask = scene(channels=(3,))
    indexed = Image.fromarray(image.astype("u1")).quantize(64)
    with pytest.raises(ValueError, match=r"convert\('RGB'\)"):
        mg.bhattacharyya(indexed, mask)
    with pytest.raises(ValueError, match="palette"):
        mg.ShapeFilter(0.5).update(mask, indexed)
    assert mg.bhattacharyya(indexed.convert("RGB"), mask) < 0.6


def test_a_constant_alpha_adds_nothing():
    image, mask = scene(channels=(3,))
    image = image.astype("u1")
    opaque = np.full(mask.shape, 255, "u1")
    colour = mg.bhattacharyya(image, mask)
    assert mg.bhattacharyya(np.dstack([image, opaque]), mask) == pytest.approx(colour, abs=1e-3)


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "f8"])
@pytest.mark.parametrize("margin", [None, 5])
@pytest.mark.parametrize("layout", [np.asarray, np.asfortranarray])
def test_grey_stored_as_colour_gives_what_grey_does(dtype, margin, layout):
    grey, mask = scene()
    grey = np.where(np.indices(mask.shape)[0] % 3, grey + 100, 0).astype(dtype)
    opaque = np.full_like(grey, 255)
    expected = mg.bhattacharyya(grey, mask, margin=margin)
    for stack in ([grey] * 3, [grey, opaque], [grey, grey, grey, opaque]):
        image = layout(np.dstack(stack))
        assert mg.bhattacharyya(image, mask, margin=margin) == expected
        assert mg.bhattacharyya(image, mask, margin=margin, range=(0, 255)) == expected
        below_alpha = mg.bhattacharyya(image, mask, margin=margin, range=(0, 250))
        assert below_alpha == expected if len(stack) == 3 else math.isnan(below_alpha)
        assert mg.contrast_histograms(image, mask).edges is None
        image[~mask, -1] = 254  # Outside, the last channel now gives the side away.
        assert mg.bhattacharyya(image, mask, margin=margin) < 0.02


@pytest.mark.parametrize("channels", [(), (3,)])
@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
@pytest.mark.parametrize("margin", [None, 4])
@pytest.mark.parametrize(("size", "radius"), [((65, 163), 20), ((400, 517), 110)])
def test_layouts_and_symmetries(channels, dtype, margin, size, radius):
    image, mask = scene(size, channels, radius)
    image = image.astype(dtype)
    image.flags.writeable = False
    expected = mg.bhattacharyya(image, mask, margin=margin)
    for other, shape in [
        (np.asfortranarray(image), mask),
        (image, np.asfortranarray(mask) * np.uint8(255)),
        (image.swapaxes(0, 1), mask.T),
        (image[::-1, ::-1], mask[::-1, ::-1]),
        (image.repeat(2, axis=1)[:, ::2], mask),
        (image.astype(image.dtype.newbyteorder()), mask),
        (image, mg.Reference(mask)),
    ]:
        assert mg.bhattacharyya(other, shape, margin=margin) == pytest.approx(expected, abs=1e-12)
    wide = np.broadcast_to(image[32], image.shape)
    assert mg.bhattacharyya(wide, mask) == pytest.approx(mg.bhattacharyya(wide.copy(), mask))


@pytest.mark.parametrize("channels", [(), (3,)])
@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
@pytest.mark.parametrize("options", [{}, {"bins": 4}, {"margin": 2}, {"margin": 1e300}])
def test_a_side_without_pixels_is_nan(channels, dtype, options):
    for shape in [(0, 5), (1, 1), (11, 10)]:
        image = np.ones(shape + channels, dtype)
        assert math.isnan(mg.bhattacharyya(image, np.zeros(shape), **options))
        assert math.isnan(mg.bhattacharyya(image, np.ones(shape), **options))
    beyond = {**options, "range": (5, 6)}
    assert math.isnan(mg.bhattacharyya(image, disc(shape, 3), **beyond))


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_the_top_edge_is_in_the_last_bin(dtype):
    image = np.array([[10, 9, 11, 0]], dtype)
    found = mg.contrast_histograms(image, [[1, 0, 0, 0]], bins=5, range=(0, 10))
    assert found.inside.tolist() == [0, 0, 0, 0, 1]
    assert found.outside.tolist() == [0.5, 0, 0, 0, 0.5]
    assert found.edges.tolist() == [0, 2, 4, 6, 8, 10]


@pytest.mark.parametrize("dtype", ["u1", "f8"])
def test_default_histograms_are_those_of_their_edges(dtype):
    image, mask = scene()
    image = image.astype(dtype)
    found = mg.contrast_histograms(image, mask)
    np.testing.assert_allclose(found.inside, np.histogram(image[mask], found.edges)[0] / mask.sum())
    assert np.sqrt(found.inside * found.outside).sum() == pytest.approx(
        mg.bhattacharyya(image, mask)
    )


@pytest.mark.parametrize("channels", [(), (3,)])
@pytest.mark.parametrize("options", [{}, {"bins": 4}, {"bins": 4, "range": (0, 99)}])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_only_counted_pixels_must_be_finite(channels, options, bad, dtype):
    image, mask = scene(channels=channels)
    image = image.astype(dtype)
    expected = mg.bhattacharyya(image, mask, margin=3, **options)
    image[0, 0] = bad
    with pytest.raises(ValueError, match="NaN or infinity"):
        mg.bhattacharyya(image, mask, **options)
    assert mg.bhattacharyya(image, mask, margin=3, **options) == expected


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"image": np.zeros((5, 4))}, r"\(5, 4\).*\(4, 5\)"),
        ({"image": np.zeros((3, 4, 5))}, "channels last"),
        ({"image": np.zeros((4, 5, 5))}, "up to 4 channels"),
        ({"image": np.zeros((4, 5, 3)), "bins": 257}, "give fewer"),
        ({"image": "photo.png"}, "image"),
        ({"mask": np.arange(20).reshape(4, 5)}, "mask"),
        ({"margin": 0}, "margin"),
        ({"margin": np.nan}, "margin"),
        ({"bins": 0}, "bins"),
        ({"bins": 2.5}, "bins"),
        ({"range": (3, 3)}, "range"),
        ({"range": 3}, "range"),
        ({"threads": 0}, "threads"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises((ValueError, TypeError), match=message):
        mg.bhattacharyya(**{"image": np.zeros((4, 5)), "mask": np.eye(4, 5), **change})


@pytest.mark.parametrize("sequence", ["blackswan", "libby"])
def test_real_frames(data, sequence):
    root = data / "davis2016/DAVIS"
    photo = Image.open(root / f"JPEGImages/480p/{sequence}/00010.jpg")
    mask = np.array(Image.open(root / f"Annotations/480p/{sequence}/00010.png").convert("L")) > 0
    for image, bins in [(np.array(photo.convert("L")), 256), (np.array(photo), 16)]:
        plain = np.sqrt(np.multiply(*reference.equal_bin_histograms(image, mask, bins))).sum()
        assert mg.bhattacharyya(image, mask, bins=bins) == pytest.approx(plain)
        assert -0.15 < mg.bhattacharyya(image, mask) - plain < 0.005  # 16 bins blur colours
