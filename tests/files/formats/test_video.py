import pickle
import shutil
import zipfile

import numpy as np
import pytest

import maskgauge as mg
from mask_files import COLOURS, assert_scores, clip, palette, refusal, save
from maskgauge.errors import InputError, ReadError
from maskgauge.files.formats.stored import Soft
from maskgauge.files.formats.video_writer import write_video
from maskgauge.files.layout.listing import list_clips
from videos import av, cut_outs, encode

video_stream = pytest.importorskip("maskgauge.files.formats.video_stream")

TRUTH, FOUND = clip(count=30, shape=(32, 48)), clip(2, count=30, shape=(32, 48))
EXPECTED = mg.score_sequence(TRUTH, FOUND)


def source_of(path):
    return list_clips(path).clips[0].source


def dense(read):
    return read.levels if isinstance(read, Soft) else read.mask.unpack()


@pytest.mark.parametrize(
    ("name", "codec", "pixels", "options"),
    [
        ("a.mkv", "ffv1", "gray", {}),
        ("a.avi", "ffv1", "bgr0", {}),
        ("a.mkv", "ffv1", "yuv420p", {}),
        ("a.mkv", "ffv1", "gray16le", {}),
        ("a.mkv", "ffv1", "gray10le", {}),
        ("a.mp4", "libx264", "yuv420p", {"g": 7, "bf": 2}),
        ("a.mp4", "libx264", "yuvj420p", {}),
        ("a.mkv", "libx264", "yuv420p10le", {}),
        ("a.avi", "libx264", "yuv420p", {"g": 7, "bf": 2}),
        ("a.avi", "mpeg4", "yuv420p", {"qmax": 3}),
        ("a.webm", "libvpx-vp9", "yuv420p", {"crf": 20, "cpu-used": 8}),
        ("a.avi", "mjpeg", "yuvj420p", {"qmax": 3}),
        ("a.mov", "png", "monob", {}),
        ("a.mov", "qtrle", "rgb24", {}),
    ],
)
def test_a_video_of_one_object_scores_as_its_frames(tmp_path, name, codec, pixels, options):
    video = encode(tmp_path / name, 255 * FOUND, codec, pixels, **options)
    assert_scores(mg.evaluate(save(tmp_path / "truth", TRUTH), video), EXPECTED)
    assert_scores(mg.evaluate(video, tmp_path / "truth"), mg.score_sequence(FOUND, TRUTH))


@pytest.mark.parametrize(
    ("name", "codec", "pixels"),
    [
        ("a.mov", "prores_ks", "yuva444p10le"),
        ("a.webm", "libvpx-vp9", "yuva420p"),
        ("a.mkv", "ffv1", "bgra"),
        ("a.mkv", "ffv1", "yuva444p16le"),
    ],
)
def test_alpha_is_the_mask(tmp_path, name, codec, pixels):
    frames = cut_outs(FOUND[:6])
    if pixels == "bgra":  # Exact colours are labels, as in a PNG.
        frames[..., :3] = 200, 30, 30
    video = encode(tmp_path / name, frames, codec, pixels, "rgba")
    report = mg.evaluate(save(tmp_path / "truth", TRUTH[:6]), video)
    assert_scores(report, mg.score_sequence(TRUTH[:6], FOUND[:6]))


def test_opaque_alpha_is_a_full_mask_only_where_alpha_is_used(tmp_path):
    masks = FOUND[:3].copy()
    masks[1] = 1
    used = encode(tmp_path / "a.mov", cut_outs(masks), "prores_ks", "yuva444p10le", "rgba")
    unused = encode(tmp_path / "b.mov", 255 * masks, "prores_ks", "yuva444p10le")
    assert list(mg.evaluate(used, unused)["iou"]) == [1, 1, 1]
    assert list(mg.evaluate(save(tmp_path / "truth", masks), used)["iou"]) == [1, 1, 1]


@pytest.mark.parametrize("form", ["grey", "wide", "colours", "lossless h264"])
def test_lossless_video_keeps_labels(tmp_path, form):
    objects = (1, 2, 300) if form == "wide" else (1, 2, 3)
    truth, found = clip(objects=objects), clip(2, objects=objects)
    reference = encode(tmp_path / "a.mkv", truth, pixels="gray16le", given="gray16le")
    if form == "colours":
        reference = save(tmp_path / "truth", truth, palette)
        video = encode(tmp_path / "b.mkv", COLOURS[found], pixels="bgr0", given="rgb24")
    elif form == "wide":
        video = encode(tmp_path / "b.mkv", found, pixels="gray16le", given="gray16le")
    elif form == "grey":
        video = encode(tmp_path / "b.mkv", found)
    else:
        video = encode(tmp_path / "b.mp4", found, "libx264", "yuvj420p", qp=0)
    assert_scores(mg.evaluate(reference, video), mg.score_sequence(truth, found, labels="all"))


@pytest.mark.parametrize("pixels", ["yuv420p", "yuvj420p", "yuv420p10le"])
def test_a_threshold_means_the_same_in_both_ranges(tmp_path, pixels):
    levels = np.repeat([0, 20, 32, 255], 16)[None, None].repeat(16, axis=1)
    video = encode(tmp_path / "a.mp4", levels, "libx264", pixels, qp=1)
    report = mg.evaluate(save(tmp_path / "truth", levels > 25), video, threshold=0.1)
    assert report.summary()["iou"] == 1


@pytest.mark.parametrize("resize", [False, True])
def test_mid_grey_is_the_same_level_whether_or_not_the_range_is_stretched_first(tmp_path, resize):
    levels = np.zeros((3, 32, 256), int)
    levels[:, 8:28, 9:-9], levels[:, 2:4] = 255, np.arange(256)
    video = encode(tmp_path / "a.mkv", levels, pixels="yuv420p")
    stretched = np.array([each.levels for each in source_of(video).read_many(range(3))])
    assert abs(stretched - levels).max() == 1
    report = mg.evaluate(save(tmp_path / "truth", stretched > 127), video, resize=resize)
    assert list(report["iou"]) == [1, 1, 1]


def test_what_compression_has_mixed_is_refused(tmp_path):
    labels = clip(objects=(1, 2, 3), shape=(32, 48))
    truth = save(tmp_path / "truth", labels, palette)
    colour = encode(tmp_path / "a.mp4", COLOURS[labels], "libx264", "yuv420p", "rgb24")
    assert refusal(truth, colour).count("in colour") == 1
    assert "dark" in refusal(truth, encode(tmp_path / "b.mkv", labels, pixels="yuv420p"))


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp4", "libx264", {"g": 7, "bf": 3}),
        ("a.mkv", "libx264", {"x264-params": "keyint=8:open-gop=1:bframes=3:b-adapt=0"}),
        ("a.mp4", "libx264", {"x264-params": "keyint=8:intra-refresh=1"}),
        ("a.avi", "libx264", {"g": 7, "bf": 2}),
        ("a.avi", "ffv1", {"g": 5}),
        ("a.webm", "libvpx-vp9", {"g": 9, "cpu-used": 8}),
    ],
)
def test_any_order_of_reading_gives_the_same_frames(tmp_path, name, codec, options):
    video = source_of(encode(tmp_path / name, 255 * FOUND, codec, "yuv420p", **options))
    in_turn = [dense(read) for read in video.read_many(range(30))]
    np.testing.assert_array_equal(np.array(in_turn) > 127, FOUND)
    with pickle.loads(pickle.dumps(video)).opened(2) as reader:
        for item in np.random.default_rng(0).permutation(30).tolist():
            np.testing.assert_array_equal(dense(reader.read(item)), in_turn[item])


@pytest.mark.parametrize(
    ("name", "codec", "muxing"),
    [
        ("a.mp4", "libx264", None),
        ("a.mp4", "libx264", {"movflags": "faststart"}),
        ("a.mkv", "libx264", None),
        ("a.mkv", "ffv1", None),
        ("a.avi", "ffv1", None),
    ],
)
def test_a_truncated_video_is_an_error(tmp_path, name, codec, muxing):
    path = encode(tmp_path / name, 255 * FOUND, codec, "yuv420p", muxing=muxing)
    with av.open(path) as container:
        packets = [(each.pos, each.size) for each in container.demux() if each.size]
    data = path.read_bytes()
    for end in (0, 100, packets[9][0], sum(packets[9]), sum(packets[-2]), sum(packets[-1]) - 3):
        path.write_bytes(data[:end])
        with pytest.raises(ReadError, match=f"{name}.*truncated"):
            mg.evaluate(path, path)


def test_a_run_keeps_going_past_a_truncated_video(tmp_path):
    for name in ("bear", "camel"):
        save(tmp_path / "truth" / name, TRUTH)
        path = encode(tmp_path / f"run/{name}.mkv", FOUND)
    path.write_bytes(path.read_bytes()[:-500])
    assert "camel.mkv: it is truncated" in refusal(tmp_path / "truth", path.parent)
    report = mg.evaluate(tmp_path / "truth", path.parent, keep_going=True)
    assert [each.sequence for each in report.failures] == ["camel"]
    assert_scores(report, EXPECTED)
    swapped = path.parent, tmp_path / "truth"
    assert "camel.mkv: it is truncated" in refusal(*swapped, "--protocol", "davis")
    assert list(mg.evaluate(*swapped, keep_going=True).lengths) == ["bear"]
    shutil.rmtree(tmp_path / "truth/camel")
    assert "camel.mkv" in refusal(*swapped, "--missing", "empty")


@pytest.mark.parametrize("keys", [10, 45, 1000])
def test_threads_decode_little_twice(tmp_path, monkeypatch, keys):
    truth, found = clip(count=200), clip(2, count=200)
    paths = [
        encode(tmp_path / name, 255 * masks, "libx264", "yuv420p", g=keys, sc_threshold=0, qp=5)
        for name, masks in (("a.mp4", truth), ("b.mp4", found))
    ]
    checks, is_sound = [], video_stream._is_sound
    monkeypatch.setattr(video_stream, "_is_sound", lambda *x: checks.append(x[2]) or is_sound(*x))
    assert_scores(mg.evaluate(*paths, threads=4), mg.score_sequence(truth, found))
    assert 400 <= len(checks) <= 450


def test_damage_that_ffmpeg_would_hide_is_an_error(tmp_path):
    path = encode(tmp_path / "a.mkv", 255 * FOUND, level=3)
    with av.open(path) as container:
        packet = bytes([*container.demux()][13])
    path.write_bytes(path.read_bytes().replace(packet, packet[:5] + b"?" + packet[6:], 1))
    assert "frame 13 fails its checksum" in refusal(path, path)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_damaged_frame_is_named(tmp_path, threads):
    random = np.random.default_rng(0)
    noise = 255 * (random.random((12, 8, 8)) < 0.5).repeat(13, axis=1).repeat(13, axis=2)
    path = encode(tmp_path / "a.mp4", noise, "libx264", "yuv420p", g=4, bf=0)
    with av.open(path) as container:
        packet = bytes([*container.demux()][6])
    path.write_bytes(path.read_bytes().replace(packet[20:120], random.bytes(100), 1))
    with source_of(path).opened(threads) as reader:
        with pytest.raises(ReadError, match="damaged: frame 6"):
            reader.read(7)
        assert (dense(reader.read(9)) > 127).sum() > 1000


def test_a_playlist_under_a_videos_name_is_not_followed(tmp_path):
    encode(tmp_path / "a.mkv", FOUND)
    (tmp_path / "b.mp4").write_text("ffconcat version 1.0\nfile a.mkv\n")
    assert "not a video" in refusal(tmp_path / "a.mkv", tmp_path / "b.mp4")


def test_a_huge_frame_is_refused_from_the_header(tmp_path):
    path = encode(tmp_path / "a.avi", FOUND[:1])
    size = np.array([48, 32], "<u4").tobytes()
    path.write_bytes(path.read_bytes().replace(size, np.array([16000] * 2, "<u4").tobytes()))
    assert "2^27 pixels" in refusal(path, path)


def test_a_video_is_turned_as_players_turn_it(tmp_path):
    with av.open(tmp_path / "a.mov", "w") as container:
        stream = container.add_stream("png", 25, width=48, height=32, pix_fmt="gray")
        stream.set_display_rotation(90)
        frame = av.VideoFrame.from_ndarray(FOUND[0].astype("u1"), "gray")
        container.mux([*stream.encode(frame), *stream.encode()])
    video = source_of(tmp_path / "a.mov")
    np.testing.assert_array_equal(dense(video.read(0)), np.rot90(FOUND[0]))
    np.testing.assert_array_equal(next(video.pictures([0])), np.rot90(FOUND[0]))


def test_a_folder_of_videos_is_a_data_set(tmp_path):
    for name in ("bear", "camel"):
        (save(tmp_path / "truth" / name, TRUTH) / "preview.mp4").write_bytes(b"not read")
        encode(tmp_path / f"run/{name}_mask.mkv", FOUND)
        encode(tmp_path / f"nested/{name}/alpha.mkv", FOUND)
    (tmp_path / "run/log.json").write_text("{}")
    save(tmp_path / "mixed/bear", FOUND)
    encode(tmp_path / "mixed/bear.mkv", TRUTH)
    encode(tmp_path / "mixed/camel.mkv", FOUND)
    with zipfile.ZipFile(tmp_path / "run.zip", "w") as archive:
        for path in (tmp_path / "run").iterdir():
            archive.write(path, path.name)
    for run in ("run", "nested", "mixed", "run.zip"):
        report = mg.evaluate(tmp_path / "truth", tmp_path / run)
        assert list(report.sequences["sequence"]) == ["bear", "camel"]
        assert list(report["quality"]) == 2 * list(EXPECTED["quality"])


@pytest.mark.parametrize("suffix", [".mkv", ".avi", ".mp4", ".mov", ".webm"])
@pytest.mark.parametrize("shape", [(32, 48), (31, 47)])
def test_written_masks_read_back(tmp_path, suffix, shape):
    masks = np.random.default_rng(0).random((4, *shape)) < 0.3
    with write_video(tmp_path / f"a{suffix}", 30) as write:
        for mask in masks:
            write(mask)
    video = source_of(tmp_path / f"a{suffix}")
    assert video.rate == 30
    np.testing.assert_array_equal([dense(x) > 127 for x in video.read_many(range(4))], masks)


def test_labels_are_written_exactly_or_not_at_all(tmp_path):
    labels = clip(objects=(1, 2, 300)).astype("u2")
    with write_video(tmp_path / "a.mkv") as write:
        write(labels[0])
    np.testing.assert_array_equal(dense(source_of(tmp_path / "a.mkv").read(0)), labels[0])
    with pytest.raises(InputError, match="mkv"), write_video(tmp_path / "b.mp4") as write:
        write(labels[0].astype("u1"))
    assert [path.name for path in tmp_path.iterdir()] == ["a.mkv"]
