"""Small masks, and the many ways in which people save them."""

import io
import struct
import zlib

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import maskgauge as mg
from maskgauge.cli import main

# The first colours of the PASCAL VOC palette, which DAVIS uses too. Entry 7 is a grey.
COLOURS = np.zeros((256, 3), "u1")
COLOURS[:8] = [[128 * (index >> bit & 1) for bit in range(3)] for index in range(8)]
COLOURS[255] = 224, 224, 192


def clip(shift=0, count=4, objects=(1,), shape=(24, 40)):
    """Label images in which each object is a box that moves right."""
    frames = np.zeros((count, *shape), np.int64)
    for time, frame in enumerate(frames):
        for place, label in enumerate(objects):
            left = 2 + time % 20 + shift * (1 + time % 2)
            frame[1 + 7 * place : 7 + 7 * place, left : left + 10] = label
    return frames


def grey(mask):
    return Image.fromarray(np.asarray(mask).astype("u1"))


def palette(mask, colours=COLOURS):
    image = grey(mask)
    image.putpalette(np.asarray(colours, "u1").tobytes())
    return image


def rgb(mask, colours=COLOURS):
    return Image.fromarray(np.asarray(colours, "u1")[mask])


def save(folder, frames, image=grey, names=None, suffix=".png", **options):
    """`image` turns a frame into a Pillow image, or into the file's bytes."""
    folder.mkdir(parents=True, exist_ok=True)
    for index, frame in enumerate(frames):
        path = folder / ((names[index] if names else f"{index:05}") + suffix)
        made = image(frame)
        path.write_bytes(made) if isinstance(made, bytes) else made.save(path, **options)
    return folder


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def chunk(name, data=b""):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def png(width, height, stream, depth=8, colour_type=0, interlace=0, before=b""):
    """A PNG file around a zlib stream."""
    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, interlace)
    chunks = chunk(b"IHDR", header) + before + chunk(b"IDAT", stream) + chunk(b"IEND")
    return b"\x89PNG\r\n\x1a\n" + chunks


def interlaced(mask):
    """Pillow does not write Adam7."""
    passes = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2)]
    rows = [row for y, x, dy, dx in [*passes, (1, 0, 2, 1)] for row in mask[y::dy, x::dx]]
    stream = zlib.compress(b"".join(b"\0" + row.astype("u1").tobytes() for row in rows))
    return png(*mask.shape[::-1], stream, interlace=1)


def rle(mask):
    """COCO's uncompressed form."""
    flat = np.r_[False, np.asarray(mask, bool).ravel("F")]
    changes = np.flatnonzero(np.diff(flat))
    return {"size": list(mask.shape), "counts": np.diff(np.r_[0, changes, mask.size]).tolist()}


def run(*arguments):
    return CliRunner().invoke(main, ["score", *map(str, arguments)], catch_exceptions=False)


def refusal(*arguments):
    """What the command says as it exits 2."""
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    return result.stderr


def assert_scores(report, table):
    """The report's rows and summary are those of a table from arrays."""
    for name in table.summary():
        np.testing.assert_array_equal(report[name], table[name], name)
    assert dict(report.summary()) == dict(table.summary())


def advised(*paths, **options):
    """The keywords of each remedy that the refusal of these files offers, and its cause."""
    with pytest.raises(mg.InputError) as refused:
        mg.evaluate(*paths, **options)
    return [remedy.keywords for remedy in refused.value.remedies], refused.value.cause


def disc(radius=30, x=60, y=48, shape=(96, 128)):
    rows, columns = np.indices(shape)
    return (rows - y) ** 2 + (columns - x) ** 2 <= radius**2
