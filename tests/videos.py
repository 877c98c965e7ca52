"""Videos of masks, written by FFmpeg's encoders."""

import numpy as np
import pytest

av = pytest.importorskip("av")


def encode(path, frames, codec="ffv1", pixels="gray", given="gray", muxing=None, **options):
    """`given` is the arrays' pixel format, and `pixels` the stream's."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w", container_options=muxing) as container:
        stream = container.add_stream(codec, 25, {name: str(x) for name, x in options.items()})
        stream.cctx.height, stream.cctx.width = frames[0].shape[:2]
        stream.cctx.pix_fmt = pixels
        full = not pixels.startswith(("yuv4", "yuva"))
        for array in frames:
            wide = given.endswith("le")
            frame = av.VideoFrame.from_ndarray(array.astype("u2" if wide else "u1"), given)
            levels = {"src_color_range": "JPEG", "dst_color_range": "JPEG" if full else "MPEG"}
            container.mux(stream.encode(frame.reformat(format=pixels, **levels)))
        container.mux(stream.encode())
    return path


def cut_outs(masks):
    """Colourful RGBA frames whose alpha is the mask."""
    colours = np.random.default_rng(0).integers(0, 256, (*masks.shape, 3))
    return np.concatenate([colours, 255 * masks[..., None]], axis=-1)
