"""Scoring videos beside only decoding them, and what resizing costs."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np

from harness import Outcome, Race
from maskgauge import _core
from peers.formats import over_decoding
from suites import inputs

FRAMES = 150
CODECS = {
    "H.264": ("clip.mp4", "libx264", "yuv420p", {"preset": "veryfast", "threads": "1"}),
    "FFV1": ("clip.mkv", "ffv1", "gray", {}),
}


def with_pyav(path: Path) -> int:
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_count = 1
        return sum(1 for _ in container.decode(video=0))


def with_opencv(path: Path) -> int:
    capture = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    return sum(1 for _ in iter(capture.grab, False))


def write_videos(folder: Path, codec: str, count: int = FRAMES) -> Path:
    """The first DAVIS masks, and a method's results for them, at 1080p."""
    name, encoder, pixels, options = CODECS[codec]
    davis = inputs.data_folder() / "davis2016"
    for side, masks in (("a", davis / "DAVIS/Annotations/480p"), ("b", davis / "results/osvos")):
        (folder / side).mkdir(parents=True)
        with av.open(folder / side / name, "w") as container:
            size = {"width": 1920, "height": 1080, "pix_fmt": pixels}
            stream = container.add_stream(encoder, 25, options, **size)
            for path in sorted(masks.glob("*/*.png"))[:count]:
                mask = np.uint8(255) * inputs.read_binary(path, (1920, 1080))
                container.mux(stream.encode(av.VideoFrame.from_ndarray(mask, "gray")))
            container.mux(stream.encode())
    return folder


def rows() -> Iterator[Outcome | Race]:
    cv2.setNumThreads(1)
    decoders = {"PyAV": with_pyav, "OpenCV": with_opencv}
    with TemporaryDirectory() as scratch:
        for codec in CODECS:
            folder = write_videos(Path(scratch, codec), codec)
            yield over_decoding(f"1080p {codec}, {FRAMES} frames", folder, decoders)

    masks = [np.uint8(255) * mask for _, mask in inputs.davis_pairs(20)]
    packed = [(_core.PackedMask(mask), mask) for mask in masks]
    yield Race(
        "resizing labels, 480p to 1080p",
        packed,
        lambda mask, _: _core.resize_nearest(mask, (1080, 1920)),
        {"OpenCV": lambda _, x: cv2.resize(x, (1920, 1080), interpolation=cv2.INTER_NEAREST_EXACT)},
        agree=lambda ours, theirs: (ours.unpack("u1") != theirs).mean() < 1e-4,
    )
    yield Race(
        "resizing soft values, 480p to 1080p",
        [(cv2.GaussianBlur(mask, (0, 0), 3),) for mask in masks],
        lambda levels: _core.resize_linear(levels, (1080, 1920)),
        {"OpenCV": lambda levels: cv2.resize(levels, (1920, 1080))},
        agree=lambda ours, theirs: abs(ours.astype(int) - theirs).max() <= 1,
    )
