"""Files that would give a wrong score are refused, and the advice leads to the right one."""

import io

import matplotlib.image
import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

import maskgauge as mg
from mask_files import (
    COLOURS,
    advised,
    assert_scores,
    clip,
    disc,
    grey,
    npy,
    palette,
    refusal,
    rgb,
    run,
    save,
)

TRUTH, GUESS = disc()[None], disc(x=62)[None]
IOU = mg.score(TRUTH[0], GUESS[0])["iou"]
NPY = {"image": npy, "suffix": ".npy"}


@pytest.fixture
def saved(tmp_path):
    def both(references, predictions, first=None, **second):
        first = second if first is None else first
        return save(tmp_path / "a", references, **first), save(
            tmp_path / "b", predictions, **second
        )

    return both


def iou_as_advised(paths, **options):
    remedies, _ = advised(*paths, **options)
    return mg.evaluate(*paths, **options | remedies[0]).summary()["iou"]


@pytest.mark.parametrize(
    ("labels", "form"), [((17, 53), NPY), ((40, 50), {}), ((1, 2), {"image": palette})]
)
def test_two_labels_differ_whatever_else_the_run_holds(tmp_path, labels, form):
    for side, masks, label in zip("ab", (TRUTH, GUESS), labels, strict=True):
        save(tmp_path / side / "own", masks * label, **form)
    paths = tmp_path / "a", tmp_path / "b"
    assert {"labels": "all"} in advised(*paths)[0]
    alone = mg.evaluate(*paths, labels="all")
    assert list(alone["iou"]) == [0, 0]
    for side in "ab":
        save(tmp_path / side / "unrelated", clip(objects=(3, 4)), **form)
    beside = mg.evaluate(*paths)
    assert list(beside["iou"][beside["sequence"] == "own"]) == [0, 0]


def test_a_binary_pair_stays_one_object_beside_labelled_sequences(tmp_path):
    for side, masks in (("a", 255 * TRUTH), ("b", GUESS)):
        save(tmp_path / side / "binary", masks)
        save(tmp_path / side / "labels", clip(objects=(1, 2)))
    assert mg.evaluate(tmp_path / "a", tmp_path / "b")["iou"][0] == IOU


def test_class_zero_is_scored_when_it_is_listed(saved):
    frames = clip(objects=(1, 2)), clip(2, objects=(1, 255))
    report = mg.evaluate(*saved(*frames, image=palette), labels=[0, 1, 2])
    assert_scores(report, mg.score_sequence(*frames, labels=[0, 1, 2]))
    assert report.masks("a", "00001", 0).reference.sum() == (frames[0][1] == 0).sum()


def test_regions_unite_labels(saved):
    frames = clip(objects=(1, 2, 3)), clip(2, objects=(2, 1, 3))
    paths = saved(*frames)
    report = mg.evaluate(*paths, labels=[[1, 2, 3], 3])
    assert report.names == {4: "1+2+3"}
    for label, values in ((4, (1, 2, 3)), (3, (3,))):
        expected = mg.score_sequence(*(np.isin(x, values) for x in frames))
        assert list(report["iou"][report["label"] == label]) == list(expected["iou"])
    assert "1+2+3" in run(*paths, "--labels", "1+2+3,3").stdout


@pytest.mark.parametrize("void", [-1, -100, 99, 250, 255, 9999, 65535, 2**31 - 1])
def test_a_value_far_from_the_labels_is_not_taken_for_an_object(saved, void):
    paths = saved(np.where(disc(5, 10, 10), void, TRUTH), GUESS.astype(int), **NPY)
    assert iou_as_advised(paths) == IOU


def test_merging_does_not_take_in_a_negative_void(saved):
    paths = saved(np.where(disc(5, 10, 10), -1, TRUTH), GUESS.astype(int), **NPY)
    assert iou_as_advised(paths, binary=True) == IOU


def test_a_label_that_is_merely_missed_is_scored(saved):
    report = mg.evaluate(*saved(clip(objects=(1, 2, 53)), clip(objects=(1, 2))))
    assert list(report.sequences["iou"]) == [1, 1, 0]


def test_real_void_of_labelme(data, tmp_path):
    reference = next((data / "formats/labelme").glob("**/*.npy"))
    np.save(tmp_path / "b.npy", np.load(reference).clip(0))
    assert iou_as_advised((reference, tmp_path / "b.npy")) == 1


def enlarged(factor, how):
    return lambda mask: grey(255 * mask).resize((128 * factor, 96 * factor), how)


def through(codec, **options):
    def image(mask):
        file = io.BytesIO()
        grey(255 * mask).save(file, codec, **options)
        return Image.open(file).convert("L")

    return image


BLENDED = {
    "bilinear twice": enlarged(2, Image.BILINEAR),
    "bilinear thrice": enlarged(3, Image.BILINEAR),
    "bicubic": enlarged(2, Image.BICUBIC),
    "antialiased": lambda mask: grey(255 * mask).reduce(2),
    "blurred": lambda mask: grey(gaussian_filter(255.0 * mask, 0.5)),
    "JPEG, then PNG": through("JPEG"),
    "best JPEG, then PNG": through("JPEG", quality=100),
    "WebP, then PNG": through("WEBP"),
    "16 bits": lambda mask: Image.fromarray(gaussian_filter(65535.0 * mask, 0.4).astype("u2")),
}


@pytest.mark.parametrize("name", BLENDED)
def test_blended_edges_are_not_objects(saved, name):
    assert iou_as_advised(saved(TRUTH, GUESS, image=BLENDED[name])) == pytest.approx(IOU, abs=0.01)


def test_blended_colours_are_not_objects(saved):
    def image(mask):
        return rgb(mask.astype(int)).resize((256, 192), Image.BILINEAR)

    assert "blend" in refusal(*saved(TRUTH, GUESS, image=image))


def test_speckle_and_small_cells_are_labels(saved):
    rng = np.random.default_rng(0)
    speckle = rng.choice([0, 128, 255], (2, 1, 40, 40))
    assert_scores(mg.evaluate(*saved(*speckle)), mg.score_sequence(*speckle, labels="all"))
    cells = np.zeros((1, 64, 64), int)
    cells[0, 1::4, 1::4] = np.arange(256).reshape(16, 16)
    assert mg.evaluate(*saved(cells, cells)).summary()["iou"] == 1


@pytest.mark.parametrize("raters", [2, 3, 5])
@pytest.mark.parametrize("swapped", [False, True])
def test_votes_are_not_labels(saved, raters, swapped):
    votes = sum(disc(30 + step - raters // 2, 62).astype(int) for step in range(raters))[None]
    paths = saved(votes, TRUTH) if swapped else saved(TRUTH, votes)
    assert iou_as_advised(paths) == mg.score(TRUTH[0], votes[0] > raters / 2)["iou"]


def test_a_false_part_inside_an_object_is_scored(saved):
    report = mg.evaluate(*saved(TRUTH, GUESS.astype(int) + disc(8)))
    assert list(report["label"]) == [1, 2]


def colour_mapped(mask):
    file = io.BytesIO()
    matplotlib.image.imsave(file, mask)
    return file.getvalue()


INVERTED = {
    "matplotlib": colour_mapped,
    "black on white": lambda mask: grey(255 * ~mask),
    "black on white, 1 bit": lambda mask: Image.fromarray(~mask),
    "0 on 1": lambda mask: grey(~mask),
    "red on white": lambda mask: rgb(mask.astype(int), [(255, 255, 255), (255, 0, 0)]),
    "object first in the palette": lambda mask: palette(~mask, [(253, 231, 36), (68, 1, 84)]),
}


@pytest.mark.parametrize("name", INVERTED)
@pytest.mark.parametrize("sides", ["both", "reference", "prediction"])
def test_the_background_is_not_scored_as_the_object(saved, name, sides):
    plain, odd = {"image": lambda mask: grey(255 * mask)}, {"image": INVERTED[name]}
    first, second = (plain if sides == other else odd for other in ("prediction", "reference"))
    assert iou_as_advised(saved(TRUTH, GUESS, first, **second)) == IOU


def test_an_object_may_fill_the_border(saved):
    paths = saved(255 * ~TRUTH, 255 * ~GUESS)
    assert {"background": 0} in advised(*paths)[0]
    assert_scores(mg.evaluate(*paths, background=0), mg.score_sequence(~TRUTH, ~GUESS))
    assert "--background '#440154'" in refusal(*saved(TRUTH, GUESS, image=colour_mapped))
    assert run(*paths, "--background", "#440154").exit_code == 0


SOFT = gaussian_filter(GUESS.astype(float), (0, 3, 3))


@pytest.mark.parametrize(
    ("white", "dtype"),
    [(100, "u1"), (255, "u2"), (1023, "u2"), (4095, "u2"), (255, "i8"), (100, "f4"), (10, "u1")],
)
def test_a_share_of_an_unknown_white_is_refused(saved, white, dtype):
    levels = (white * SOFT).round().astype(dtype)
    right = mg.score(TRUTH[0], levels[0] >= white / 2)["iou"]
    paths = saved(TRUTH, levels, **NPY)
    assert iou_as_advised(paths, threshold=0.5) == right
    for sources in (paths, (TRUTH, levels)):
        with pytest.raises(mg.EncodingError, match=f"white={white}"):
            mg.sweep(*sources, [0.3, 0.5])
        ranked = mg.sweep(*sources, [0.5], by="iou", white=white)
        assert ranked.reports["threshold=0.5"].summary()["iou"] == right


@pytest.mark.parametrize("command", ["contrast", "filter"])
def test_other_commands_refuse_it_too(saved, tmp_path, command):
    from click.testing import CliRunner

    from maskgauge.cli import main

    images, masks = map(str, saved(255 * SOFT, 100 * SOFT))
    output = [masks, str(tmp_path / "out"), "--gain", "1"]
    arguments = [
        command,
        *([images, masks] if command == "contrast" else output),
        "--threshold",
        "0.5",
    ]
    refused = CliRunner().invoke(main, arguments)
    assert (refused.exit_code, "--white 100" in refused.stderr) == (2, True)
    assert not (tmp_path / "out").exists()
    assert CliRunner().invoke(main, [*arguments, "--white", "100"]).exit_code == 0


@pytest.mark.parametrize(
    ("levels", "form"),
    [
        (255 * SOFT, {}),
        (255 * SOFT, {"suffix": ".gif"}),
        (255 * SOFT, {"suffix": ".jpg"}),
        ((65535 * SOFT).astype("u2"), NPY),
        (SOFT.astype("f2"), NPY),
        (SOFT.astype("f4").round(1), NPY),
        (GUESS, {}),
    ],
)
def test_a_sweep_by_histogram_gives_the_report_of_each_cut(saved, levels, form):
    truth = np.where(disc(5, 30, 48), 7, TRUTH)
    paths = saved([truth[0]] * 3, [levels[0], 0 * levels[0]], {}, **form)
    options = {"metrics": "overlap", "ignore": 7, "missing": "empty"}
    swept = mg.sweep(*paths, [0.7, 0.1, 0.5], "iou", **options).reports
    for cut in (0.7, 0.1, 0.5):
        assert swept[f"threshold={cut}"] == mg.evaluate(*paths, threshold=cut, **options)


def test_a_dark_label_in_a_jpeg_is_not_dropped(saved):
    labels = 255 * disc(25, 40)[None] + 64 * disc(15, 100)
    assert "grey" in refusal(*saved(labels, labels, suffix=".jpg"))


def test_python_callers_read_keywords(saved):
    with pytest.raises(mg.EncodingError, match=r"threshold=0\.5") as refused:
        mg.evaluate(*saved(255 * TRUTH, 255 * SOFT))
    assert "--" not in str(refused.value)


def enlarged(mask):
    return grey(mask).resize((256, 192), Image.Resampling.BILINEAR)


@pytest.mark.parametrize("level", [100, 128])
def test_a_grey_object_that_was_enlarged_is_not_many_objects(saved, level):
    paths = saved(TRUTH * level, GUESS * level, image=enlarged)
    cut = advised(*paths)[0][0]
    cut |= advised(*paths, **cut)[0][-1]
    assert mg.evaluate(*paths, **cut).summary()["iou"] == pytest.approx(IOU, abs=0.01)


def test_thin_lines_that_were_enlarged_are_not_many_objects(saved):
    lines = 255 * np.eye(96, 128)[None]
    assert iou_as_advised(saved(lines, lines, image=enlarged)) == 1
    apart = sum(label * np.eye(96, 128, label // 10) for label in (50, 100, 150, 200))[None]
    assert list(mg.evaluate(*saved(apart, apart))["label"]) == [50, 100, 150, 200]


def test_a_soft_mask_is_not_taken_for_instances(saved):
    paths = saved(TRUTH, gaussian_filter(255.0 * GUESS, (0, 2, 2)))
    assert "blend" in advised(*paths, protocol="instances")[1]
    report = mg.evaluate(*paths, protocol="instances", threshold=0.5)
    assert report["iou"] == pytest.approx([IOU], abs=0.01)


def test_a_nearly_white_background_is_not_scored(saved):
    assert iou_as_advised(saved(254 * ~TRUTH, 254 * ~GUESS)) == IOU


def test_binary_files_that_differ_in_their_white_are_one_object(saved):
    paths = saved([TRUTH[0], TRUTH[0]], [GUESS[0], 255 * GUESS[0]])
    assert iou_as_advised(paths, stills=True) == IOU


def test_a_list_of_labels_does_not_empty_a_black_and_white_prediction(saved):
    assert iou_as_advised(saved(TRUTH, 255 * GUESS), labels=[1]) == IOU


@pytest.mark.parametrize("image", [rgb, palette])
def test_colours_in_the_order_of_opencv_are_refused(saved, image):
    frames = clip(objects=(1, 2, 3))
    paths = saved(frames, frames, {"image": image}, image=lambda x: rgb(x, COLOURS[:, ::-1]))
    assert "red and blue exchanged" in advised(*paths)[1]


def test_keeping_going_with_nothing_to_score_still_gives_the_remedy(saved):
    paths = saved(255 * ~TRUTH, 255 * ~GUESS)
    assert iou_as_advised(paths, keep_going=True) == IOU


@pytest.mark.parametrize("keyword", ["threshold", "reference_threshold"])
def test_a_threshold_that_no_level_can_reach_is_refused(saved, keyword):
    assert iou_as_advised(saved(255 * TRUTH, 255 * GUESS), **{keyword: 300}) == IOU


def test_a_background_beyond_any_type_is_named(saved):
    assert "64 bits" in refusal(*saved(TRUTH, GUESS), "--background", 10**30)


@pytest.mark.parametrize("options", [{}, {"stills": True}, {"protocol": "davis"}])
@pytest.mark.parametrize(("first", "second"), [(1, 1), (0, 1), (1, 0)])
def test_a_background_of_1_is_no_object(tmp_path, options, first, second):
    paths = save(tmp_path / "a", clip(0) + first), save(tmp_path / "b", clip(1) + second)
    plain = save(tmp_path / "c", clip(0)), save(tmp_path / "d", clip(1))
    [remedy, _], cause = advised(*paths, **options)
    assert "1 lies all around" in cause
    report = mg.evaluate(*paths, **options, **remedy)
    assert report.summary() == mg.evaluate(*plain, **options).summary()


@pytest.mark.parametrize("options", [{}, {"protocol": "instances"}])
def test_labels_that_count_from_a_background_of_1(tmp_path, options):
    frames = [clip(shift, objects=(1, 2)) for shift in (0, 1)]
    paths = [save(tmp_path / x, y + 1) for x, y in zip("ab", frames, strict=True)]
    plain = [save(tmp_path / x, y) for x, y in zip("cd", frames, strict=True)]
    [remedy, _], _ = advised(*paths, **options)
    report = mg.evaluate(*paths, **options, **remedy)
    assert report.summary() == mg.evaluate(*plain, **options).summary()


def test_two_labels_without_a_background_need_a_word(tmp_path):
    truth, guess = (1 + (np.indices((24, 40))[1] >= x) for x in (20, 24))
    paths = save(tmp_path / "a", [truth]), save(tmp_path / "b", [guess])
    assert advised(*paths)[0] == [{"background": ...}, {"labels": "all"}]
    assert list(mg.evaluate(*paths, background=1)["iou"]) == [0.8]
    assert list(mg.evaluate(*paths, labels="all")["iou"]) == [20 / 24, 0.8]
    assert list(mg.evaluate(*paths, protocol="semantic")["iou"]) == [20 / 24, 0.8]


def test_a_class_map_without_0_is_scored_even_against_a_poor_prediction(tmp_path):
    truth = 1 + np.indices((24, 42))[1] // 14
    paths = save(tmp_path / "a", [truth]), save(tmp_path / "b", [1 + clip(shape=(24, 42))[0]])
    assert list(mg.evaluate(*paths)["label"]) == [1, 2, 3]
