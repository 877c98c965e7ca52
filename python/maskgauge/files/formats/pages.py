"""A file of one or more images, whatever its format."""

from __future__ import annotations

from typing import IO, Any

from numpy.typing import NDArray

from maskgauge.errors import ReadError
from maskgauge.files.formats.limits import check_size
from maskgauge.files.formats.raster import Raster, as_mask, as_picture, stacked
from maskgauge.files.formats.soft import levels_of_raster
from maskgauge.files.formats.stored import Geometry, Soft, Stack, Stored, stack_question

_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


class PagedFile:
    """Pages, slices or bands, which are read one at a time and by one thread."""

    count: int
    page_shape: tuple[int, ...]  # of the first

    def raster(self, index: int) -> Raster:
        raise NotImplementedError

    def describe_pages(self) -> str:
        return f"{self.count} pages"

    def geometry(self) -> Geometry | None:
        """Of the volume that the pages make."""
        return None

    def check_is_mask(self) -> None:
        """Refuses a file that can be read only as pictures."""

    def volume(self) -> Raster:
        return stacked([self.raster(index) for index in range(self.count)])

    def mask(self, stack: Stack) -> Stored | Soft:
        """All that the file holds."""
        self.check_is_mask()
        if self.count == 1:
            return as_mask(self.raster(0))
        if stack != "volume":
            raise stack_question(self.describe_pages())
        check_size((self.count, *self.page_shape))
        return as_mask(self.volume(), self.geometry())

    def levels(self) -> Soft:
        """The file's only image, as a soft mask."""
        self.check_is_mask()
        if self.count > 1:
            raise stack_question(self.describe_pages())
        return levels_of_raster(self.raster(0))

    def picture(self) -> NDArray[Any]:
        """The file's only image."""
        if self.count > 1:
            raise stack_question(self.describe_pages())
        return as_picture(self.raster(0))


def open_image(file: IO[bytes]) -> PagedFile:
    """Goes by the file's first bytes. The caller keeps the file open, and closes it."""
    signature = file.read(4)
    file.seek(0)
    if not signature:
        raise ReadError("the file is empty")
    if signature in _TIFF_SIGNATURES:
        from maskgauge.files.formats.tiff import TiffPages

        return TiffPages(file)
    from maskgauge.files.formats.images import PillowPages

    return PillowPages(file)
