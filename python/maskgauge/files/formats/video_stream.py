"""The packets of a video file: counting them, checking that all are there, and decoding them."""

from __future__ import annotations

import re
import threading
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from fractions import Fraction
from itertools import chain, dropwhile, islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeGuard

from maskgauge.errors import ReadError, Remedy
from maskgauge.extras import import_extra
from maskgauge.files.formats.limits import MOST_FRAME_PIXELS, MOST_FRAMES
from maskgauge.files.sources import Files, Members

if TYPE_CHECKING:
    from av import VideoFrame

av = import_extra("av", "video", "video")

# Names decide nothing in FFmpeg, so a file could otherwise be a playlist that opens other files.
_CONTAINERS = {"format_whitelist": "mov,matroska,avi", "protocol_whitelist": "file"}
_DECODING = {"max_pixels": str(MOST_FRAME_PIXELS)}
# FFmpeg's own decoders for these codecs drop the alpha.
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}
# x264 and x265 record their settings at the start of the stream.
_LOSSLESS_SETTING = re.compile(rb" rc=cqp mbtree=0 qp=0\b|x265 \(build.* lossless ")
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_log_lock = threading.Lock()


class Index(NamedTuple):
    times: Sequence[int]  # each frame's time stamp, ascending
    starts: Sequence[int]  # the frames at which decoding can start
    timed: bool  # False where the container does not give the frames' own times
    exact: bool  # whether the codec kept every value
    rate: Fraction


@contextmanager
def _opened(files: Files, name: str) -> Iterator[tuple[Any, Any]]:
    """The container and its video stream."""
    with ExitStack() as stack:
        in_archive = isinstance(files, Members)
        file = stack.enter_context(files.open(name)) if in_archive else Path(files.describe(name))
        try:
            container = stack.enter_context(
                av.open(file, "r", container_options=_CONTAINERS, options=_DECODING)
            )
        except av.FFmpegError as error:
            if isinstance(error, (PermissionError, FileNotFoundError)):
                raise
            raise ReadError(
                "it is truncated, damaged, or not a video in MP4, MOV, MKV, WebM or AVI"
            ) from None
        cover = av.stream.Disposition.attached_pic
        streams = [each for each in container.streams.video if not each.disposition & cover]
        if not streams:
            raise ReadError("it is truncated, or holds no video")
        if len(streams) > 1:
            raise ReadError(f"it holds {len(streams)} videos", Remedy("save one in each file"))
        if streams[0].codec_context is None:
            raise ReadError("its codec is unknown to FFmpeg")
        yield container, streams[0]


@contextmanager
def _logged_errors() -> Iterator[list[tuple[int, str, str]]]:
    """FFmpeg only logs that a Matroska file ends early. PyAV drops the log unless it is asked."""
    log = av.logging
    with _log_lock, log.Capture() as lines:
        level, skipping = log.get_level(), log.get_skip_repeated()
        log.set_level(log.ERROR)
        log.set_skip_repeated(False)
        try:
            yield lines
        finally:
            log.set_level(level)
            log.set_skip_repeated(skipping)


def _passes_crc(packet: Any) -> bool:
    """Each slice of an FFV1 frame may end in a CRC that makes the remainder of the whole zero.

    FFmpeg hides a damaged slice behind the previous frame's pixels, and reports no error. This CRC
    takes the bits of a byte in the other order than zlib's.
    """
    return zlib.crc32(bytes(packet).translate(_REVERSED_BITS), 0xFFFFFFFF) == 0xFFFFFFFF


def _check_size(stream: Any, frames: int) -> None:
    width, height = stream.codec_context.width, stream.codec_context.height
    if not 0 < width * height <= MOST_FRAME_PIXELS:
        size = f"are {width} x {height}" if width * height else "are damaged or too large"
        raise ReadError(f"its frames {size}; the limit for a video is 2^27 pixels a frame")
    if frames > MOST_FRAMES:
        raise ReadError("it is longer than the limit of 2^22 frames", Remedy("cut it into parts"))


def _check_complete(container: Any, stream: Any, times: Sequence[int], packets: int) -> None:
    if container.format.name == "avi":  # It counts ticks, of which a frame may last several.
        longest = max((second - first for first, second in pairwise(times)), default=1)
        is_short = times[-1] - times[0] + longest < stream.frames
    else:
        is_short = "mov" in container.format.name and packets < len(stream.index_entries)
    if is_short:
        raise ReadError(f"it is truncated: it holds {len(times)} of {stream.frames} frames")


def _compact(numbers: Sequence[int]) -> Sequence[int]:
    """A range where the numbers are evenly spaced, since an index travels with each task."""
    step = numbers[1] - numbers[0] if len(numbers) > 1 else 1
    even = step > 0 and all(second - first == step for first, second in pairwise(numbers))
    return range(numbers[0], numbers[-1] + 1, step) if even else array("q", numbers)


def read_index(files: Files, name: str) -> Index:
    """Raises ReadError for a video that is truncated or past a limit."""
    with _opened(files, name) as (container, stream), _logged_errors() as errors:
        _check_size(stream, stream.frames)
        context, is_avi = stream.codec_context, container.format.name == "avi"
        exact = context.codec.lossless and not context.codec.lossy
        timed = not (is_avi and context.has_b_frames)
        stamps, keys, checksums, packets = array("q"), array("q"), bytearray(), 0
        for packet in container.demux(stream):
            if not packet.size:
                continue
            if packet.is_corrupt:
                raise ReadError(f"it is truncated or damaged after {len(stamps)} frames")
            if not packets:
                exact |= bool(_LOSSLESS_SETTING.search((context.extradata or b"") + bytes(packet)))
            packets += 1
            if packets > MOST_FRAMES:
                _check_size(stream, packets)
            if context.name == "ffv1":
                checksums.append(_passes_crc(packet))
            if not packet.is_discard:  # An edit list hides the frames before a cut.
                stamp = packet.dts if is_avi else packet.pts
                timed &= stamp is not None
                stamps.append(stamp or 0)
                if packet.is_keyframe:
                    keys.append(stamps[-1])
        if problems := [text for _, origin, text in errors if origin == container.format.name]:
            cause = problems[0].strip()
            raise ReadError(f"it is truncated or damaged after {len(stamps)} frames ({cause})")
        if not stamps:
            raise ReadError("it holds no frames")
        if any(checksums) and not all(checksums):
            raise ReadError(f"it is damaged: frame {checksums.index(0)} fails its checksum")
        times = sorted(stamps)
        _check_complete(container, stream, times, packets)
        timed &= all(first < second for first, second in pairwise(times))
        starts = sorted({0, *(bisect_left(times, key) for key in keys if timed)})
        rate = stream.guessed_rate or stream.average_rate or 25
        return Index(_compact(times), _compact(starts), timed, exact, Fraction(str(rate)))


def _decoder(stream: Any, threads: int) -> Any:
    context = stream.codec_context
    tags = {name.lower(): value for name, value in stream.metadata.items()}
    if tags.get("alpha_mode") == "1" and context.name in _ALPHA_DECODERS:
        context = av.CodecContext.create(_ALPHA_DECODERS[context.name], "r")
    # H.264 flags the frames that it repairs, and would stop at a sound key frame of an open group.
    checks = "crccheck" if context.name == "h264" else "crccheck+explode"
    context.options = _DECODING | {"err_detect": checks}
    context.thread_count = threads
    context.thread_type = "AUTO"
    return context


def _from_key(container: Any, stream: Any, time: int) -> Iterator[Any]:
    """The packets from the key frame at `time`, without those of earlier frames that follow it."""
    container.seek(time, stream=stream)
    packets = dropwhile(lambda x: x.size and x.pts != time, container.demux(stream))
    return (packet for packet in packets if packet.pts is None or packet.pts >= time)


def _frames(
    files: Files, name: str, time: int | None, threads: int
) -> Generator[VideoFrame, None, None]:
    with _opened(files, name) as (container, stream):
        decoder = _decoder(stream, threads)
        packets = container.demux(stream) if time is None else _from_key(container, stream, time)
        with suppress(av.FFmpegError):  # The frames then end early, which the caller reports.
            for packet in chain((each for each in packets if each.size), [None]):
                yield from decoder.decode(packet)


def _is_sound(frame: VideoFrame | None, index: Index, number: int) -> TypeGuard[VideoFrame]:
    if frame is None or frame.is_corrupt or frame.decode_error_flags:
        return False
    return not index.timed or frame.pts == index.times[number]


def decoded(
    files: Files, name: str, index: Index, start: int, threads: int
) -> Generator[VideoFrame, None, None]:
    """The frames from one of `index.starts` on. Each is checked to be the one that is due."""
    number = start
    if start:
        with closing(_frames(files, name, index.times[start], threads)) as frames:
            while _is_sound(frame := next(frames, None), index, number):
                yield frame
                number += 1
    # Some streams flag key frames at which decoding cannot start. Damage shows from the start too.
    with closing(_frames(files, name, None, threads)) as frames:
        rest = islice(frames, number, None)
        while _is_sound(frame := next(rest, None), index, number):
            yield frame
            number += 1
    raise ReadError(f"it is damaged: frame {number} cannot be decoded")
