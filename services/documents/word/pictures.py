"""Pictures as the page shows them: cropped, turned, and in a format that browsers draw."""

import io

from services.documents.model import Image, Shares, UnreadablePicture
from services.documents.rasters import BROWSER_FORMATS, open_raster
from services.documents.word.ooxml import WP, A, Element, integer
from services.documents.word.placement import EMU_PER_POINT, css_lengths


def not_stored() -> UnreadablePicture:
    return UnreadablePicture("it is linked from elsewhere, not stored in the file", "图片没有存入文件")


def load(data: bytes | None, reference: Element, *, is_cropped: bool = False) -> Image:
    """`reference` is the a:blip or v:imagedata that points at the data."""
    from PIL import Image as Pillow

    if not data:
        raise not_stored()
    with open_raster(data) as picture:
        width, height = picture.size
        left, top, right, bottom = (0, 0, 0, 0) if is_cropped else _crop(reference)
        box = (width * left, height * top, width * (1 - right), height * (1 - bottom))
        angle, mirrored, upturned = _turn(reference)
        edited = any((left, top, right, bottom, angle, mirrored, upturned))
        if picture.format in BROWSER_FORMATS and not edited:
            return Image(data, BROWSER_FORMATS[picture.format])
        shown = picture.crop(box).convert("RGBA" if picture.has_transparency_data or angle % 90 else "RGB")
        shown = shown.transpose(Pillow.Transpose.FLIP_LEFT_RIGHT) if mirrored else shown
        shown = shown.transpose(Pillow.Transpose.FLIP_TOP_BOTTOM) if upturned else shown
        file = io.BytesIO()
        shown.rotate(-angle, Pillow.Resampling.BICUBIC, expand=True).save(file, "PNG")
        return Image(file.getvalue(), "image/png")


def part_to_draw(reference: Element) -> Shares | None:
    """What Word shows of a WMF or EMF drawing that it crops. Cropped as pixels, that would be stretched."""
    left, top, right, bottom = _crop(reference)
    # After a slight trim the picture stays as it is stored: the bank knows it by its bytes.
    is_part = 0.01 < min(1 - left - right, 1 - top - bottom) < 0.85
    return (left, top, 1 - right, 1 - bottom) if is_part else None


def size_in_points(reference: Element) -> tuple[float, float] | None:
    size = unturned_size(reference)
    return (size[1], size[0]) if size and _turn(reference)[0] % 180 == 90 else size


def unturned_size(reference: Element) -> tuple[float, float] | None:
    if reference.tag != A + "blip":
        shape = reference.getparent()
        sides = {} if shape is None else css_lengths(shape)
        return (sides["width"], sides["height"]) if {"width", "height"} <= sides.keys() else None
    frame = next(reference.iterancestors(WP + "inline", WP + "anchor"), None)
    # In a group, the frame's size is that of all its pictures together.
    if (
        frame is None
        or len(frame.findall(f".//{A}blip")) > 1
        or (extent := frame.find(WP + "extent")) is None
    ):
        return None
    width, height = (integer(extent.get(side)) / EMU_PER_POINT for side in ("cx", "cy"))
    return (width, height) if min(width, height) > 0 else None


def _crop(reference: Element) -> list[float]:
    """The share cut from the left, top, right and bottom."""
    if reference.tag == A + "blip":
        cut = next(reference.itersiblings(A + "srcRect"), None)
        shares = [0 if cut is None else integer(cut.get(side)) / 100_000 for side in "ltrb"]
    else:
        typed = [reference.get("crop" + side, "0") for side in ("left", "top", "right", "bottom")]
        try:
            shares = [float(share[:-1]) / 65536 if share.endswith("f") else float(share) for share in typed]
        except ValueError as error:
            raise UnreadablePicture("its cropping is damaged", "裁剪设置已损坏") from error
    return [max(0, share) for share in shares]


def _turn(reference: Element) -> tuple[float, bool, bool]:
    """Degrees clockwise, and whether it is flipped left to right and top to bottom."""
    picture = next(reference.iterancestors("{*}pic"), None)
    transform = None if picture is None else picture.find(f".//{A}xfrm")
    if transform is None:
        return 0, False, False
    mirrored, upturned = (transform.get(flip) in ("1", "true") for flip in ("flipH", "flipV"))
    return integer(transform.get("rot")) / 60_000 % 360, mirrored, upturned
