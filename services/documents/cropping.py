"""A figure made ready for a question: a whole picture, or a part of one or of a PDF page."""

import io

from services.documents.metafiles import is_metafile, to_png
from services.documents.model import Image, Shares, UnreadablePicture
from services.documents.pdf.files import FIGURE_DPI, draw, is_pdf, open_pdf, page_at
from services.documents.rasters import BROWSER_FORMATS, open_raster
from storage.errors import InvalidInput

_ORIENTATION = 0x0112


def cut_figure(data: bytes, page: int, shares: Shares | None) -> tuple[Image, tuple[float, float] | None]:
    """The figure, and its size in points where the source has one. `shares` are of the width and height."""
    if is_pdf(data):
        if shares is None:
            raise InvalidInput("This is a PDF. Say which part of which page you want, in `crop`.")
        with open_pdf(data) as pdf:
            shown = page_at(pdf, page)
            box = _scaled(shares, *shown.get_size())
            return Image(draw(shown, FIGURE_DPI, box), "image/png"), (box[2] - box[0], box[3] - box[1])
    if page != 1:
        raise InvalidInput("A picture has only page 1.")
    try:
        return _from_picture(to_png(data, None)[0] if is_metafile(data) else data, shares), None
    except UnreadablePicture as error:
        raise error.refusal() from error


def _scaled(shares: Shares, width: float, height: float) -> Shares:
    return shares[0] * width, shares[1] * height, shares[2] * width, shares[3] * height


def _from_picture(data: bytes, shares: Shares | None) -> Image:
    from PIL import ImageOps

    with open_raster(data) as picture:
        picture.load()
        upright = picture.getexif().get(_ORIENTATION, 1) == 1
        if picture.format in BROWSER_FORMATS and upright and shares is None:
            return Image(data, BROWSER_FORMATS[picture.format])
        # A phone stores a photo sideways with a note to turn it, which printing ignores.
        shown = ImageOps.exif_transpose(picture)
        shown = shown.crop(_scaled(shares, *shown.size)) if shares else shown
        if 0 in shown.size:
            raise InvalidInput("The box is smaller than one pixel.")
        file, is_photo = io.BytesIO(), picture.format in ("JPEG", "MPO")
        mode = "RGBA" if picture.has_transparency_data else "RGB"
        shown.convert(mode).save(file, "JPEG" if is_photo else "PNG", quality=92)
        return Image(file.getvalue(), "image/jpeg" if is_photo else "image/png")
