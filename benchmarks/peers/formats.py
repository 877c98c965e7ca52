"""The score command's CPU time on each format, over that of only decoding the same files."""

import io
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import imagecodecs
import nibabel
import numpy as np
import SimpleITK
import tifffile
from numpy.typing import NDArray
from PIL import Image
from zlib_ng import gzip_ng

from harness import Outcome, duration
from maskgauge.cli import main
from maskgauge.files.sources import Files
from suites import inputs

Decoders = Mapping[str, Callable[[Path], Any]]

IMAGE_DECODERS: Decoders = {
    "OpenCV": lambda path: cv2.imread(str(path), cv2.IMREAD_UNCHANGED),
    "Pillow": lambda path: np.asarray(Image.open(path)),
}
PNG_DECODERS: Decoders = {
    **IMAGE_DECODERS,
    "libpng": lambda path: imagecodecs.png_decode(path.read_bytes()),
}
JPEG_DECODERS: Decoders = {
    **IMAGE_DECODERS,
    "libjpeg-turbo": lambda path: imagecodecs.jpeg8_decode(path.read_bytes()),
}
TIFF_DECODERS: Decoders = {**IMAGE_DECODERS, "tifffile": lambda x: tifffile.imread(x, maxworkers=1)}
NIFTI_DECODERS: Decoders = {
    "nibabel": lambda path: np.asanyarray(nibabel.load(path).dataobj),
    "SimpleITK": SimpleITK.ReadImage,
    "zlib-ng": lambda path: gzip_ng.decompress(path.read_bytes()),
    "libdeflate": lambda path: imagecodecs.gzip_decode(path.read_bytes()),
}


def cpu_seconds(work: Callable[[], Any], rounds: int = 3) -> float:
    """The least of some rounds, so that imports do not count."""
    times = []
    for _ in range(rounds):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def fastest(decoders: Decoders, paths: Sequence[Path]) -> tuple[float, str]:
    def seconds(decode: Callable[[Path], Any]) -> float:
        return cpu_seconds(lambda: all(decode(path) is not None for path in paths), rounds=2)

    return min((seconds(decode), name) for name, decode in decoders.items())


def over_decoding(name: str, folder: Path, decoders: Decoders, *options: object) -> Outcome:
    arguments = ["score", folder / "a", folder / "b", "--metrics", "overlap", *options]
    with redirect_stdout(io.StringIO()):
        ours = cpu_seconds(lambda: main(list(map(str, arguments)), standalone_mode=False))
    theirs, library = fastest(decoders, sorted(folder.glob("[ab]/*")))
    peer = f"{library} only decoding, {duration(theirs)}"
    return Outcome(f"CPU time, {name}", duration(ours), peer, ours / theirs, None, 1.5)


def write_sides(
    folder: Path, suffix: str, masks: Sequence[NDArray[Any]], write: Callable[..., Any]
) -> Path:
    """The prediction is the reference moved by two pixels."""
    for side, shift in (("a", 0), ("b", 2)):
        (folder / side).mkdir(parents=True)
        for index, mask in enumerate(masks):
            write(folder / side / f"{index:05}{suffix}", np.roll(mask, shift, axis=-1))
    return folder


def organs() -> NDArray[np.uint8]:
    """104 ellipsoids, which fill a tenth of a CT scan."""
    random = np.random.default_rng(0)
    volume = np.zeros((300, 512, 512), np.uint8)
    for label in range(1, 105):
        radii, corner = random.integers(8, 48, 3), random.integers((0, 60, 60), (204, 356, 356))
        z, y, x = (
            axis / r
            for axis, r in zip(np.ogrid[*(slice(-r, r) for r in radii)], radii, strict=True)
        )
        volume[*map(slice, corner, corner + 2 * radii)][z**2 + y**2 + x**2 < 1] = label
    return volume


def cells(seed: int) -> NDArray[np.uint16]:
    """10,000 discs in 2048 x 2048 pixels."""
    random = np.random.default_rng(seed)
    image = np.zeros((2048, 2048), np.uint16)
    for label, place in enumerate(np.ndindex(100, 100), 1):
        centre = 20 * np.array(place[::-1]) + 24 + random.integers(-2, 3, 2)
        cv2.circle(image, centre.tolist(), int(random.integers(5, 9)), label, -1)
    return image


def png_decoding(name: str, folder: Path) -> Outcome:
    paths = inputs.spread_over(sorted(folder.rglob("*.png")), 300)
    source, names = Files(str(folder)), [str(path.relative_to(folder)) for path in paths]
    ours = cpu_seconds(lambda: all(source.read_many(names)), rounds=5) / len(paths)
    theirs, library = fastest(PNG_DECODERS, paths[::4])
    theirs /= len(paths[::4])
    return Outcome(
        f"reading a PNG, {name}", duration(ours), f"{library}, {duration(theirs)}", theirs / ours
    )


def save_image(path: Path, mask: NDArray[Any]) -> None:
    Image.fromarray(mask).save(path)


def rows() -> Iterator[Outcome]:
    cv2.setNumThreads(1)
    with TemporaryDirectory() as name:
        scratch = Path(name)

        def save_volume(path: Path, volume: NDArray[Any]) -> None:
            nibabel.save(nibabel.Nifti1Image(volume.T, np.eye(4)), path)

        folder = write_sides(scratch / "nifti", ".nii.gz", [organs()], save_volume)
        yield over_decoding(".nii.gz, 512 x 512 x 300, 104 labels", folder, NIFTI_DECODERS)

        images = [cells(seed) for seed in range(4)]
        folder = write_sides(scratch / "png", ".png", images, save_image)
        yield over_decoding("16-bit PNG, 10,000 cells", folder, PNG_DECODERS)
        for compression in ("zlib", "lzw", None):

            def save_tiff(path: Path, mask: NDArray[Any], compression: Any = compression) -> None:
                tifffile.imwrite(path, mask, compression=compression)

            folder = write_sides(scratch / f"tiff-{compression}", ".tif", images, save_tiff)
            row = f"16-bit TIFF ({compression or 'raw'}), 10,000 cells"
            yield over_decoding(row, folder, TIFF_DECODERS)
            if compression == "zlib":
                report = scratch / "report.json"
                yield over_decoding(f"{row}, --json", folder, TIFF_DECODERS, "--json", report)

        davis = inputs.data_folder() / "davis2016"
        annotations = davis / "DAVIS" / "Annotations" / "480p"
        paths = sorted(annotations.glob("*/*.png"))[:300]
        masks = [np.uint8(255) * inputs.read_binary(path) for path in paths]
        folder = write_sides(scratch / "jpeg", ".jpg", masks, save_image)
        yield over_decoding("grey JPEG, 480p", folder, JPEG_DECODERS)
        coloured = [np.dstack([mask] * 3) for mask in masks[:100]]
        folder = write_sides(scratch / "jpeg-rgb", ".jpg", coloured, save_image)
        yield over_decoding("RGB JPEG, 480p", folder, JPEG_DECODERS)

    yield png_decoding("480p, grey with all filters", annotations)
    forms = {"palette": "stm", "grey": "andiff", "1-bit": "osvos", "4-bit": "agame"}
    for form, method in forms.items():
        yield png_decoding(f"480p, {form}", davis / "results" / method)
    yield png_decoding("720p, RGB", inputs.data_folder() / "tasks" / "panoptic")
