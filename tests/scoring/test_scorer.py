"""Labels, time and summaries."""

import pickle
from copy import copy as shallow_copy

import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

import maskgauge as mg
from masks import EMPTY, SQUARE, box, generators, random_mask, random_shape

METRICS = ["overlap", "perceptual", "sobolev", "surface"]
VOLUME = {"stack": "volume"}
SHIFTED = box((10, 20), (12, 22))


def rows_of(table):
    return [{name: table[name][row] for name in table} for row in range(len(table["label"]))]


def random_labels(rng, shape, values):
    image = np.zeros(shape, np.int64)
    for value in values:
        image[random_mask(rng, shape)] = value
    return image


def clip_with_accuracies(accuracies):
    """Every pixel of a thin line weighs the same, so keeping a share of it gives that accuracy."""
    references = np.zeros((len(accuracies), 3, 100), bool)
    references[:, 1] = True
    return references, references & (
        np.arange(100) < 100 * np.array(accuracies)[:, None, None] - 0.5
    )


@given(generators, st.integers(2, 3))
def test_each_label_scores_as_its_own_mask(rng, rank):
    shape = random_shape(rng, rank)
    r = random_labels(rng, shape, [1, 26001, -4, 255, 2**40])
    c = random_labels(rng, shape, [26001, 26002, 1])
    table = mg.score_labels(r, np.asfortranarray(c), METRICS, ignore=[255], **VOLUME)
    assert set(table["label"]) == {*r[r != 255], *c[r != 255]} - {0}
    for row in rows_of(table):
        alone = mg.score(r == row["label"], c == row["label"], METRICS, valid=r != 255, **VOLUME)
        assert row == {"frame": 0, "label": row["label"], **alone}


@given(generators, st.integers(1, 3), st.sampled_from([[], [7], [0, 7, -1]]))
def test_counting_alone_gives_the_same_overlap(rng, rank, ignore):
    shape = random_shape(rng, rank)
    values = [1, 7, 100, rng.choice([127, 127, 65535, 65536, -1])]
    r, c = (
        random_labels(rng, shape, values).astype(dtype, order=rng.choice(["C", "F"]))
        for dtype in rng.choice(["u1", "i1", "u2", "i2", "i4", "i8", "f4", "f8"], 2)
    )
    for labels in ("all", [0, 7, 100, 9999]):
        alone = mg.score_labels(r, c, "overlap", labels=labels, ignore=ignore, **VOLUME)
        with_others = mg.score_labels(r, c, labels=labels, ignore=ignore, **VOLUME)
        assert rows_of(alone) == rows_of({name: with_others[name] for name in alone})
    binary = r == 1, c == 1
    assert mg.score(*binary, "overlap", **VOLUME).items() <= mg.score(*binary, **VOLUME).items()


def test_thousands_of_labels():
    r = np.arange(5000).reshape(50, 100) * 1_000_003
    table = mg.score_labels(r, np.where(r % 2, r, 0), "overlap")
    assert np.array_equal(table["label"], r.ravel()[1:])
    assert np.array_equal(table["iou"], table["label"] % 2)


def test_listed_labels_may_be_absent_or_the_background():
    r = SQUARE + 2 * box((0, 5), (0, 5))
    table = mg.score_labels(r, r, labels=[0, 1, 2, 3])
    assert table["tp"].tolist() == [1075, 100, 25, 0]
    assert (table.summary()["iou"], table.summary().objects) == (1, 3)


def test_worked_temporal_values():
    table = mg.score_sequence(*clip_with_accuracies([1, 1, 0.6, 1]))
    assert table["weighted_zeta"] == pytest.approx([0.5, 0.5, 0.24, 0.6])
    assert table["zeta"] == pytest.approx([0.5, 0.5, 0.24, 0.6])
    assert pandas.DataFrame(dict(table))["frame"].tolist() == [0, 1, 2, 3]


def test_quality_punishes_the_flicker_that_equation_11_rewards():
    steady, flickering = (
        mg.score_sequence(*clip_with_accuracies(each * 10)).summary()
        for each in ([0.8, 0.8], [0.9, 0.7])
    )
    assert (steady["weighted_zeta"], flickering["weighted_zeta"]) == pytest.approx((0.4, 0.40275))
    assert flickering["quality"] < steady["quality"]


def test_paper_normalization_leaves_quality_alone():
    clip = clip_with_accuracies([1, 0.6, 0.9])
    paper = mg.score_sequence(*clip, [mg.Perceptual(normalization="paper")])
    accuracy = 1 - paper["weighted_error"]
    expected = accuracy / 2 * (1 + np.diff(accuracy, prepend=accuracy[0]) / 2)
    assert paper["weighted_zeta"] == pytest.approx(expected)
    assert np.array_equal(paper["quality"], mg.score_sequence(*clip)["quality"])


def test_a_gap_or_a_new_sequence_restarts_time():
    alone = mg.score(SQUARE, SHIFTED)
    scorer = mg.Scorer()
    scorer.update(SQUARE, SQUARE, frame=3)
    assert scorer.update(SQUARE, SHIFTED, frame=5) == alone
    assert scorer.update(SQUARE, SQUARE)["zeta"] > 0.5
    with pytest.raises(ValueError, match=r"frame 6 came after frame 6.*end_sequence"):
        scorer.update(SQUARE, SQUARE, frame=6)
    scorer.end_sequence()
    assert scorer.update(SQUARE, SHIFTED, frame=0) == alone


def test_a_refused_frame_changes_nothing():
    scorer = mg.Scorer()
    scorer.update(SQUARE, SQUARE)
    with pytest.raises(ValueError, match="shape"):
        scorer.update(SQUARE, SQUARE.T)
    scorer.update(SQUARE, SHIFTED)
    assert scorer.summary() == mg.score_sequence([SQUARE] * 2, [SQUARE, SHIFTED]).summary()


def test_means_run_over_frames_then_objects():
    scorer = mg.Scorer()
    for r, c in [(SQUARE, SQUARE), (EMPTY, EMPTY), (SQUARE, SQUARE), (SQUARE, EMPTY)]:
        scorer.update(r, c)
    scorer.end_sequence()
    scorer.update(SQUARE, EMPTY)
    scorer.end_sequence()
    scorer.update(EMPTY, EMPTY)
    summary = scorer.summary()
    assert (summary["iou"], summary.objects, summary.frames) == (pytest.approx(1 / 3), 2, 6)
    scorer.reset()
    assert np.isnan(scorer.summary()["iou"])


@pytest.mark.parametrize("labels", [None, "all", [1, 2]])
def test_a_wholly_empty_run_is_perfect(labels):
    summary = mg.score_sequence([EMPTY] * 3, [EMPTY] * 3, METRICS, labels=labels).summary()
    assert (summary["iou"], summary["quality"], summary["hd95"]) == (1, 1, 0)


def test_infinite_distances_count_as_the_diagonal():
    table = mg.score_sequence([SQUARE] * 2, [SQUARE, EMPTY], METRICS, spacing=2)
    summary = table.summary()
    assert table["hd95"].tolist() == [0, np.inf]
    assert (summary["hd95"], summary["sobolev"], summary.infinite["hd95"]) == (50, 5000, 1)
    assert "hd95: 1 infinite" in repr(summary)


def test_an_object_is_scored_from_its_first_appearance():
    late = 2 * box((0, 5), (0, 5))
    references = [SQUARE, SQUARE + late, SQUARE]
    table = mg.score_sequence(references, [SQUARE] * 3, labels="all")
    assert list(zip(table["frame"], table["label"], table["iou"], strict=True)) == [
        (0, 1, 1),
        (1, 1, 1),
        (1, 2, 0),
        (2, 1, 1),
        (2, 2, 1),
    ]
    assert table.summary()["iou"] == 0.5

    scorer = mg.LabelScorer()
    streamed = [row for r in references for row in rows_of(scorer.update(r, SQUARE))]
    assert streamed == rows_of(table)


@given(generators)
def test_a_spurious_label_never_improves_a_summary(rng):
    r, c = (random_labels(rng, (3, 20, 30), [1, 2]) for _ in range(2))
    spurious = np.where(random_mask(rng, c.shape) & (c == 0), 9, c)
    before, after = (
        mg.score_sequence(r, x, METRICS, labels="all").summary() for x in (c, spurious)
    )
    for name in ("iou", "dice", "precision", "recall", "weighted_accuracy", "quality", "nsd"):
        assert after[name] <= before[name] + 1e-12
    for name in ("sobolev", "hausdorff", "hd95", "assd"):
        assert after[name] >= before[name] - 1e-9


@pytest.mark.parametrize("kind", [mg.Scorer, mg.LabelScorer])
def test_a_pickled_scorer_goes_on_where_it_was(kind):
    scorer = kind([mg.Perceptual(alpha_t=1), "surface"], ignore=[9], spacing=(1, 2))
    scorer.update(SQUARE, EMPTY)
    scorer.end_sequence()
    scorer.update(SQUARE, SHIFTED, frame=-7)
    copy = pickle.loads(pickle.dumps(scorer))
    for each in (scorer, copy):
        result = each.update(SQUARE, SQUARE)
    assert copy.summary() == scorer.summary()
    assert vars(pickle.loads(pickle.dumps(copy.summary()))) == vars(scorer.summary())
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_a_scorer_does_not_grow():
    scorer = mg.Scorer()
    scorer.update(SQUARE, SHIFTED)
    size = len(pickle.dumps(scorer))
    for _ in range(1000):
        scorer.update(SQUARE, SHIFTED)
    assert len(pickle.dumps(scorer)) == size


def test_merge_joins_whole_sequences():
    whole, first, second = mg.Scorer(), mg.Scorer(), mg.Scorer()
    for part, predictions in [(first, [SQUARE, SHIFTED]), (second, [EMPTY, SQUARE, SQUARE])]:
        for prediction in predictions:
            part.update(SQUARE, prediction)
            whole.update(SQUARE, prediction)
        whole.end_sequence()
    first.merge(second)
    assert (first.summary(), first.summary().frames) == (whole.summary(), 5)
    with pytest.raises(ValueError, match="other differs in its spacing"):
        first.merge(mg.Scorer(spacing=2))


def test_threads_change_no_bit_of_a_sequence():
    rng = np.random.default_rng(0)
    r, c = (np.stack([random_mask(rng, (150, 200)) for _ in range(70)]) for _ in range(2))
    alone, shared = (mg.score_sequence(r, c, METRICS, threads=n) for n in (1, 3))
    assert rows_of(alone) == rows_of(shared)
    big = [mask.reshape(-1, 1400) for mask in (r, c)]
    assert mg.score(*big, METRICS, threads=1) == mg.score(*big, METRICS, threads=3)


def test_an_iterator_may_reuse_its_buffer():
    references, predictions = clip_with_accuracies([1, 0.2, 0.7])

    def camera():
        buffer = np.empty_like(predictions[0])
        for frame in predictions:
            buffer[...] = frame
            yield buffer

    assert mg.score_sequence(references, camera())["iou"] == pytest.approx([1, 0.2, 0.7])


def test_valid_for_all_frames_or_for_each():
    clip = ([SQUARE] * 2, [SHIFTED] * 2)
    assert mg.score_sequence(*clip, valid=SQUARE)["fp"].tolist() == [0, 0]
    for valid in ([SQUARE, ~EMPTY], np.stack([SQUARE, ~EMPTY]), iter([SQUARE, ~EMPTY])):
        assert mg.score_sequence(*clip, valid=valid)["fp"].tolist() == [0, 20]


def test_bad_sequences_are_refused():
    with pytest.raises(ValueError, match="predictions ends after 2 frames"):
        mg.score_sequence([SQUARE] * 3, [SQUARE] * 2)
    with pytest.raises(ValueError, match=r"references has the shape \(30, 40\).*score\(\)"):
        mg.score_sequence(SQUARE, SQUARE)
    with pytest.raises(ValueError, match="frame 1: prediction holds both"):
        mg.score_sequence([SQUARE] * 2, [SQUARE, SQUARE + 2 * SHIFTED])
    with pytest.raises(TypeError, match="evaluate"):
        mg.score_sequence("truth/", "results/")


@given(generators)
def test_a_reference_scores_as_its_array_under_changing_settings(rng):
    shape = random_shape(rng, 2)
    r = random_labels(rng, shape, [3, 9])
    kept = mg.Reference(r)
    for _ in range(6):
        c = random_mask(rng, shape) * 3
        options = {"ignore": [9], "spacing": [None, (1, 2)][rng.integers(2)]}
        if rng.random() < 0.2:
            options["valid"] = random_mask(rng, shape)
        assert mg.score(kept, c, METRICS, **options) == mg.score(r, c, METRICS, **options)
        if rng.random() < 0.3:
            assert rows_of(mg.score_labels(kept, c)) == rows_of(mg.score_labels(r, c))


def test_a_reference_owns_its_pixels():
    r = SQUARE.copy()
    kept = mg.Reference(r)
    r[...] = False
    assert mg.score(pickle.loads(pickle.dumps(kept)), SQUARE)["iou"] == 1


@pytest.mark.parametrize("kind", [mg.Scorer, mg.LabelScorer])
def test_a_copied_scorer_goes_its_own_way(kind):
    scorer = kind()
    scorer.update(SQUARE, SQUARE)
    twin = shallow_copy(scorer)
    twin.update(SQUARE, EMPTY)
    assert (scorer.summary()["iou"], twin.summary()["iou"]) == (1, 0.5)


def test_tables_are_equal_if_their_columns_are():
    same, again, other = (mg.score_sequence([SQUARE] * 2, [x] * 2) for x in (SQUARE, SQUARE, EMPTY))
    assert same == again != other


@pytest.mark.parametrize(("frame_seconds", "most_frames"), [(1, 2), (0.011, 18), (0, 512)])
def test_a_slow_sequence_comes_back_for_ctrl_c_sooner(monkeypatch, frame_seconds, most_frames):
    batches = []
    push_all = mg._core.Scorer.push_all

    def counted(scorer, batch):
        batches.append(len(batch))
        push_all(scorer, batch)

    monkeypatch.setattr(mg._core.Scorer, "push_all", counted)
    monkeypatch.setattr("time.perf_counter", lambda: sum(batches) * frame_seconds)
    table = mg.score_sequence([SQUARE] * 600, [SHIFTED] * 600, threads=np.uint8(2))
    assert table["frame"].tolist() == list(range(600))
    assert max(batches) == most_frames


@pytest.mark.parametrize("labels", [2, 20, 1000])
def test_labels_are_counted_where_speckle_and_runs_take_turns(labels):
    rng = np.random.default_rng(0)
    r, c = rng.integers(0, labels + 1, (2, 61, 217))
    smooth = np.repeat(rng.random(r.size) < 0.4, rng.integers(1, 200, r.size))[: r.size]
    r.flat[smooth] = c.flat[smooth] = 1
    table = mg.score_labels(r, c, ["overlap"], labels=range(1, labels + 1))
    for name, pixels in {"tp": r[r == c], "fn": r[r != c], "fp": c[r != c]}.items():
        assert table[name].tolist() == np.bincount(pixels, minlength=labels + 1)[1:].tolist()


@pytest.mark.parametrize("labels", ["all", [0, 3]])
def test_a_large_speckle_of_few_labels(labels):
    r, c = np.random.default_rng(0).integers(0, 9, (2, 300, 300))
    alone, with_others = (mg.score_labels(r, c, x, labels=labels, ignore=8) for x in ("iou", None))
    assert rows_of(alone) == rows_of({name: with_others[name] for name in alone})


@pytest.mark.parametrize("size", [0, 63, 64, 9000, 70_001])
def test_bytes_are_counted_and_checked_to_the_last(size):
    r, c = np.random.default_rng(0).random((2, size)) < [[0.001], [0.7]]
    scores = mg.score(r * np.uint8(255), c * np.int8(-3), "overlap")
    assert scores.items() <= mg.score(r, c).items()
    for place in (0, size // 2, size - 1) if size else ():
        spoiled = c * np.uint8(2)
        spoiled[place] = 1
        with pytest.raises(mg.EncodingError, match="prediction holds both"):
            mg.score(r, spoiled, "overlap")
