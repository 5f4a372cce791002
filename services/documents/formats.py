"""The one way in: tell a file's format from its content and read it."""

from pathlib import PurePath

from services.core import limits
from services.core.extras import INSTALL_SCAN, can_scan
from services.core.text import decoded
from services.documents import office, refusals
from services.documents.model import Document
from services.documents.pdf import read_pdf
from services.documents.pdf.files import is_pdf
from services.documents.scans.model import Scans
from services.documents.scans.opening import is_picture, page_count
from services.documents.scans.photos import read_photos
from services.documents.text import read_text
from services.documents.word import read_word
from services.documents.word.package import ZIP_SIGNATURE
from storage.errors import InvalidInput, NeedInput, TooLarge

BINARY_SUFFIXES = {".docx", ".docm", ".doc", ".wps", ".rtf", ".odt", ".pdf"}
_NO_OCR_ZH = f"请使用 Word 版，或请 AI 助手看图录入；管理员运行 {INSTALL_SCAN} 后，可以自动识别。"


def read_document(name: str, data: bytes, scans: Scans | None = None) -> Document:
    """Read a Word file, a PDF, or plain text that is taken to be rich text already.

    A caller that can run OCR gives the pages that it has read. `PagesUnread` then tells it which to read.
    """
    try:
        if is_picture(data):
            if scans is None:
                raise InvalidInput(
                    f"This is a picture, with no text to read. {_ocr_advice()} Or read it yourself and "
                    "store it with ingest_items.",
                    zh=f"这是图片，没有可读取的文字。{_NO_OCR_ZH}",
                )
            return read_photos(page_count(data), scans)
        refusals.refuse_foreign(data)
        if converted := office.to_docx(name, data):
            return read_word(converted)
        if data.startswith(ZIP_SIGNATURE):
            return read_word(data)
        if is_pdf(data):
            return _read_pdf(data, scans)
        if data[:64].removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"<?xml"):
            raise refusals.invalid("xml")
        if PurePath(name).suffix.lower() in BINARY_SUFFIXES:
            raise refusals.invalid("renamed")
        return _read_text(data)
    except (InvalidInput, NeedInput, TooLarge) as error:
        raise type(error)(f"{name}: {error.message}", zh=error.zh) from error


def _ocr_advice() -> str:
    return "import_paper reads it by OCR" + (
        "." if can_scan() else f", once the server has run `{INSTALL_SCAN}`."
    )


def _read_pdf(data: bytes, scans: Scans | None) -> Document:
    pdf = read_pdf(data, scans)
    if pdf.has_text_layer:
        return pdf.document
    if not pdf.unread_pages:
        raise refusals.invalid("blank")
    raise NeedInput(
        f"This PDF is a scan: {len(pdf.unread_pages)} of its {pdf.page_count} pages have no text. See "
        "them with convert_pdf's `pages`, cut out figures with upload_image, and store the questions with "
        f"ingest_items. {_ocr_advice()}",
        zh=f"这份 PDF 是扫描件，没有可读取的文字。{_NO_OCR_ZH}",
    )


def _read_text(data: bytes) -> Document:
    if len(data) > limits.JSON_BYTES:
        most = limits.JSON_BYTES // limits.MB
        raise TooLarge(
            f"The text is over {most} MB. Split it into several files.", zh=f"文本超过 {most} MB，请拆分。"
        )
    text = decoded(data)
    if text is None:
        raise refusals.invalid("unknown")
    return read_text(text)
