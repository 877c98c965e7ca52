"""Each format refuses a small file that claims too much, before it allocates."""

import gzip
import io
import struct
import subprocess
import sys
import zlib

import nibabel
import numpy as np
import pytest
import tifffile

from mask_files import grey, npy, png

READ_UNDER_A_CAP = """
import os, resource, sys
import imagecodecs, nibabel, SimpleITK, tifffile
from maskgauge.errors import ReadError
from maskgauge.files.sources import Files

with open("/proc/self/statm") as sizes:
    used = int(sizes.read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (256 << 20),) * 2)
for name in os.listdir(sys.argv[1]):
    try:
        Files(sys.argv[1], "volume").read(name)
    except ReadError as error:
        print(error)
"""
SIDE = 40_000  # Its square is past the limit, and it fits the 16 bits of JPEG and GIF.


def saved(form):
    file = io.BytesIO()
    grey(np.zeros((123, 123))).save(file, form)
    return file.getvalue()


def enlarged(file, pattern):
    return file.replace(struct.pack(pattern, 123, 123), struct.pack(pattern, SIDE, SIDE))


def tiff(pages, side):
    file = io.BytesIO()
    tifffile.imwrite(file, np.zeros((pages, 8, 8), "u1"), compression="zlib", metadata=None)
    file.seek(0)
    with tifffile.TiffFile(file) as opened:
        for page in opened.pages:
            for tag in ("ImageWidth", "ImageLength", "RowsPerStrip"):
                page.tags[tag].overwrite(side)
    return file.getvalue()


def nifti():
    header = nibabel.Nifti1Header()
    header.set_data_shape((2000, 2000, 2000))
    return header.binaryblock + bytes(100)


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is set from /proc")
def test_claims_past_the_limit_are_refused_under_a_memory_cap(tmp_path):
    stream = zlib.compress(bytes(100))
    files = {
        "grey.png": png(SIDE, SIDE, stream),
        "wide.png": png(1 << 21, 1, stream),
        "interlaced.apng": png(SIDE, SIDE, stream, depth=16, colour_type=6, interlace=1),
        "a.jpg": enlarged(saved("JPEG"), ">HH"),
        "a.gif": enlarged(saved("GIF"), "<HH"),
        "a.bmp": enlarged(saved("BMP"), "<II"),
        "a.pgm": b"P5 %d %d 255\n" % (SIDE, SIDE),
        "page.tif": tiff(1, SIDE),
        "pages.tif": tiff(20, 10_000),
        "a.npy": npy(np.zeros((10, 10))).replace(b"10, 10), }      ", b"40000, 40000), }"),
        "a.nii": nifti(),
        "a.nii.gz": gzip.compress(nifti()),
        "a.nrrd": b"NRRD0004\ntype: uchar\ndimension: 3\nsizes: 2000 2000 2000\nencoding: gz\n\n",
        "a.mha": b"NDims = 3\nDimSize = 2000 2000 2000\nElementType = MET_UCHAR\n"
        b"ElementDataFile = LOCAL\n",
    }
    for name, contents in files.items():
        (tmp_path / name).write_bytes(contents)
    said = subprocess.check_output([sys.executable, "-c", READ_UNDER_A_CAP, tmp_path], text=True)
    for name in files:
        [line] = [line for line in said.splitlines() if f"{tmp_path / name}: " in line]
        assert "the limit is 2^30 pixels, and 2^20" in line or "Pillow's limit" in line
