"""Storing a figure for a question."""

import hashlib
from pathlib import PurePath
from typing import Annotated, Self

from pydantic import Field, model_validator

from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Illustrated, Model, Picture, Written
from services.core.workers import CONVERTING
from services.documents.cropping import cut_figure
from services.documents.markup import picture_markup
from services.documents.model import Image
from services.files import store
from services.files.schemas import FileRef
from storage.files import StoredFile


class Crop(Model):
    page: int = Field(1, ge=1, description="The PDF's page, from 1.")
    box: list[float] = Field(
        min_length=4,
        max_length=4,
        description="Left, top, right and bottom, as shares (0 to 1) of the page's width and height "
        "from its top left corner: [0.5, 0, 1, 0.5] is the upper right quarter.",
    )

    @model_validator(mode="after")
    def _check_box(self) -> Self:
        left, top, right, bottom = self.box
        if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
            raise ValueError(
                "box is [left, top, right, bottom], each from 0 to 1, with left < right and top < bottom; "
                "divide pixels by the page image's width and height"
            )
        return self


class StoredImage(Written, Illustrated):
    asset_id: str
    markdown: str = Field(description="Put this in a stem, option or analysis.")
    url: str
    reused: bool


@operation(access="teacher", write=True, slow=True, destructive=False)
def upload_image(
    ctx: Context,
    *,
    file: FileRef,
    crop: Annotated[Crop | None, Field(description="The part to cut out; needed for a PDF.")] = None,
) -> StoredImage:
    """Store a picture, or a figure cut from a PDF page or photo, for use in a question.

    Takes PNG, JPEG, GIF, WebP, BMP, TIFF, WMF and EMF. A cut comes back as an image, for you to check.
    Put `markdown` in the question's text when you call ingest_items or update_question.
    """
    source = store.read_input(ctx, file)
    page, box = (crop.page, tuple(crop.box)) if crop else (1, None)
    image, size = CONVERTING.run(cut_figure, source.data, page, box)
    asset_id = hashlib.sha256(image.data).hexdigest()
    with ctx.transaction(write=True) as tx:
        reused = bool(store.readable(tx, [asset_id]))
        name = f"{PurePath(source.name).stem}.{image.media_type.removeprefix('image/')}"
        store.put(tx, image.data, name=name, media_type=image.media_type)
    url = store.url_of(ctx, asset_id)
    return StoredImage(
        asset_id=asset_id,
        markdown=picture_markup(asset_id, size),
        url=url,
        reused=reused,
        view_url=url,
        pictures=[Picture(image.data, image.media_type)] if crop else [],
    )


def keep_images(ctx: Context, images: dict[str, Image]) -> None:
    """Store a document's pictures as the caller's."""
    store.put_all(
        ctx, (StoredFile(i.media_type.replace("/", "."), i.media_type, i.data) for i in images.values())
    )
