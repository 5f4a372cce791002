"""Several photos as one file: a ZIP archive of them, which is what their paper keeps as its original."""

import hashlib
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from services.core import limits
from services.core.context import Context
from services.documents.scans.opening import is_picture
from services.files import store
from services.files.schemas import InputFile
from storage.errors import InvalidInput, TooLarge

_COMMENT = b"teachdesk: the pages of one paper"


def paper_and_key(
    file: str, more: Sequence[str] | None, answer_file: str | None, more_answers: Sequence[str] | None
) -> tuple[list[str], list[str]]:
    """The files of each, from the tools' arguments."""
    return [file, *(more or ())], [answer_file, *(more_answers or ())] if answer_file else []


def read_files(ctx: Context, files: Sequence[str]) -> InputFile:
    """The one file that is named, or the album of several photos. The same photos give the same bytes."""
    if len(files) > limits.PDF_PAGES:
        raise TooLarge(
            f"A paper has at most {limits.PDF_PAGES} photos.", zh=f"一份试卷最多 {limits.PDF_PAGES} 张照片。"
        )
    photos: dict[bytes, InputFile] = {}
    for file in (store.read_input(ctx, file) for file in files):
        if files[1:] and not is_picture(file.data):
            raise InvalidInput(
                f"{file.name} is not a picture, and only pictures make one paper together. Import it alone.",
                zh=f"{file.name} 不是图片。只有照片才能几张合成一份。",
            )
        photos.setdefault(file.data, file)
        if sum(map(len, photos)) > limits.UNZIPPED_BYTES:
            most = limits.UNZIPPED_BYTES // limits.MB
            raise TooLarge(f"The photos come to over {most} MB.", zh=f"照片合计超过 {most} MB。")
    first, *others = photos.values()
    if not others:
        return first
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as album:
        album.comment = _COMMENT
        for number, photo in enumerate(photos.values(), 1):
            album.writestr(zipfile.ZipInfo(f"{number:03}-{photo.name}"), photo.data)
    return InputFile(f"{PurePath(first.name).stem}.zip", packed.getvalue())


def photos_in(data: bytes) -> list[InputFile]:
    """None, unless it is an album. Ours are not compressed, so none unpacks to more than its size."""
    try:
        with zipfile.ZipFile(io.BytesIO(data if data.endswith(_COMMENT) else b"")) as album:
            entries = album.infolist()
            if len(entries) > limits.PDF_PAGES or sum(entry.file_size for entry in entries) > len(data):
                return []
            return [InputFile(entry.filename.partition("-")[2], album.read(entry)) for entry in entries]
    except zipfile.BadZipFile:
        return []


def pages_in(file: InputFile, numbers: Sequence[int]) -> Iterator[tuple[int, InputFile, str, int]]:
    """Each number, with the file that holds that page, its SHA-256, and the page's number there."""
    photos, whole = photos_in(file.data), hashlib.sha256(file.data).hexdigest()
    for number in numbers:
        if photos:
            yield number, photos[number - 1], hashlib.sha256(photos[number - 1].data).hexdigest(), 1
        else:
            yield number, file, whole, number


def by_name(name: str) -> list[tuple[int, str]]:
    """A key for sorting, by which 2.jpg comes before 10.jpg."""
    return [
        (int(digits or -1), rest) for digits, rest in re.findall(r"([0-9]{0,18})([^0-9]*)", name.casefold())
    ]
