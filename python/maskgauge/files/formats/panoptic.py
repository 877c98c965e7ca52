"""COCO's panoptic format: a PNG of segment ids for each image, and a JSON file that lists them."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from maskgauge.errors import PairingError, ReadError, Remedy
from maskgauge.files.archives import Archive
from maskgauge.files.encoding.names import numbers_by_name
from maskgauge.files.formats.stored import GREY, Contents, Soft, Stack, Stored
from maskgauge.files.layout.listing import Listing
from maskgauge.files.layout.pairing import in_order, some
from maskgauge.files.output import StrPath
from maskgauge.files.sources import Clip, Files, Members, Source, named, stem_of

_MOST_ID = 2**53
# An id means nothing beyond its image, so there are no values for an encoding to weigh.
_IDS = Contents("ids", ())


class Category(NamedTuple):
    id: int
    name: str
    isthing: bool


class Image(NamedTuple):
    file: str
    segments: list[tuple[int, int, bool]]  # id, category, and whether it is a crowd
    id: int | str


class _Category(msgspec.Struct):
    id: int
    name: str = ""
    isthing: int | bool | None = None


class _Segment(msgspec.Struct, gc=False):
    id: int
    category_id: int
    iscrowd: int | bool = 0


class _Annotation(msgspec.Struct):
    image_id: int | str
    file_name: str
    segments_info: list[_Segment]


class _Document(msgspec.Struct):
    annotations: list[_Annotation]
    categories: list[_Category] = []


class PanopticFiles(Source):
    """Items are Images."""

    def __init__(self, file: str, files: Files, categories: Sequence[Category]) -> None:
        self.file, self._files, self.categories = file, files, categories

    def describe(self, item: Image) -> str:
        return self._files.describe(item.file)

    def files_of(self, items: Sequence[Image | None]) -> list[str]:
        return [self.file, *(self.describe(item) for item in items if item is not None)]

    def read(self, item: Image) -> Stored:
        return next(self.read_many([item]))

    def read_many(self, items: Sequence[Image]) -> Iterator[Stored]:
        frames = self._files.read_many([item.file for item in items])
        return (self._with_ids(*each) for each in zip(frames, items, strict=True))

    def _with_ids(self, frame: Stored | Soft, item: Image) -> Stored:
        """An id is red + 256 green + 65536 blue, also in a file that an optimizer has rewritten."""
        if not isinstance(frame, Stored):
            raise ReadError(f"{self.describe(item)} must hold segment ids, saved without loss")
        mask, palette = frame.mask, frame.contents.palette
        if frame.contents.kind == "palette":
            colours = {x: palette[3 * x : 3 * x + 3] for x in (0, *mask.values)}
            mask = mask.relabeled({x: int.from_bytes(y, "little") for x, y in colours.items()})
        elif frame.contents.kind == "grey":
            greys = {level: level * GREY for level in mask.values}
            if {*greys.values()} == {listed for listed, *_ in item.segments}:
                mask = mask.relabeled(greys)
        return Stored(mask, _IDS)


def list_panoptic(path: StrPath, _stack: Stack, reference: Listing | None) -> Listing:
    """Lists a JSON file, or the folder of PNGs of its name. A prediction follows `reference`."""
    file, files = _locate(os.path.abspath(path))
    try:
        with open(file, "rb") as stream:
            text = stream.read().removeprefix(b"\xef\xbb\xbf")
        document = msgspec.json.decode(text, type=_Document, strict=False)
        own = _categories(document, is_reference=reference is None)
        categories = own if reference is None else _source_of(reference).categories
        images = _images(document, _renumbering(own, categories))
    except msgspec.ValidationError as error:
        raise ReadError(f"{file} is not COCO's panoptic JSON: {error}") from None
    except (OSError, ValueError) as error:
        raise named(error, file) from error
    by_name = _by_own_names(images, file) if reference is None else _by_ids(images, reference, file)
    frames = in_order(by_name)
    source = PanopticFiles(file, files, categories)
    name = stem_of(os.path.basename(file))
    return Listing(
        file, [Clip(name, source, frames, [by_name[x] for x in frames], "stills")], "folder"
    )


def _locate(path: str) -> tuple[str, Files]:
    folder = stem_of(path) if path.lower().endswith(".json") else path
    file = path if path.lower().endswith(".json") else path + ".json"
    if not os.path.exists(path):
        raise FileNotFoundError(f"there is no file or folder {path}")
    if os.path.isfile(file) and os.path.isdir(folder):
        return file, Files(folder)
    if os.path.isfile(file) and os.path.isfile(folder + ".zip"):  # As COCO hands them out.
        archive, inner = Archive(folder + ".zip"), os.path.basename(folder) + "/"
        is_wrapped = any(name.startswith(inner) for name in archive.names())
        return file, Members(archive, inner if is_wrapped else "", None)
    raise ReadError(
        f"a panoptic data set is a JSON file beside a folder of the same name, but there is no "
        f"{folder if os.path.isfile(file) else file}",
        Remedy("rename or link one of the two"),
    )


def _source_of(listing: Listing) -> PanopticFiles:
    source = listing.clips[0].source
    assert isinstance(source, PanopticFiles)
    return source


def _repeated(values: Sequence[object]) -> str:
    return some([str(value) for value, count in Counter(values).items() if count > 1])


def _categories(document: _Document, *, is_reference: bool) -> list[Category]:
    listed = document.categories
    if twice := _repeated([each.id for each in listed]):
        raise ReadError(f"it lists the categories {twice} more than once")
    if is_reference and (not listed or any(each.isthing is None for each in listed)):
        raise ReadError("a reference must list its categories, each with an id and isthing")
    if any(abs(each.id) >= _MOST_ID for each in listed):
        raise ReadError("a category's id is past the limit of 2^53")
    return [Category(each.id, each.name, bool(each.isthing)) for each in listed]


def _renumbering(own: Sequence[Category], reference: Sequence[Category]) -> dict[int, int]:
    """From a file's categories to the reference's. Where the ids differ, the names decide."""
    listed = {each.id: each.id for each in reference}
    theirs, ours = (tuple((x.id, x.name) for x in each if x.name) for each in (reference, own))
    numbers = numbers_by_name(theirs, ours) or {}
    shared = {number: other for number, other in numbers.items() if other in listed}
    return listed if shared.items() <= listed.items() else shared


def _images(document: _Document, categories: dict[int, int]) -> list[Image]:
    images = []
    for each in document.annotations:
        if os.path.isabs(each.file_name) or ".." in each.file_name.replace("\\", "/").split("/"):
            raise ReadError(f"the file {each.file_name} lies outside the folder of the images")
        if odd := [x for x in each.segments_info if x.category_id not in categories]:
            raise ReadError(
                f"a segment of {each.file_name} has the category {odd[0].category_id}, which the "
                "reference does not list"
            )
        if any(abs(x.id) >= _MOST_ID for x in each.segments_info):
            raise ReadError(f"a segment of {each.file_name} has an id that no pixel can hold")
        segments = [(x.id, categories[x.category_id], x.iscrowd == 1) for x in each.segments_info]
        images.append(Image(each.file_name, segments, each.image_id))
    if twice := _repeated([str(image.id) for image in images]):
        raise ReadError(f"it annotates the images {twice} more than once")
    return images


def _by_own_names(images: Sequence[Image], file: str) -> dict[str, Image]:
    if not images:
        raise ReadError(f"{file} has no annotations")
    if twice := _repeated([stem_of(image.file) for image in images]):
        raise ReadError(f"{file} names the files {twice} more than once")
    return {stem_of(image.file): image for image in images}


def _by_ids(images: Sequence[Image], reference: Listing, file: str) -> dict[str, Image]:
    """Each image under the name of the reference's with the same image_id, as in the kit."""
    clip = reference.clips[0]
    names = {str(image.id): name for name, image in zip(clip.frames, clip.items, strict=True)}
    known = set(clip.frames)
    for image in images:
        if stem_of(image.file) in known and names.get(str(image.id)) != stem_of(image.file):
            raise PairingError(
                f"{file} gives {image.file} the image_id {image.id}, and the reference another",
                Remedy("number the images as the reference does"),
            )
    return {names[str(image.id)]: image for image in images if str(image.id) in names}
