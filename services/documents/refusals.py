"""Why a file is refused, in English for agents and Chinese for pages."""

from storage.errors import InvalidInput

OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"

_SAVE_AS = "Open it in Word or WPS and save it as .docx."
_SAVE_AS_ZH = "请用 Word 或 WPS 打开，另存为 .docx。"
_WORDS = {
    "empty": ("The file is empty. Upload it again.", "文件是空的，请重新上传。"),
    "damaged": (
        "The file is cut off or damaged. Upload it again, or save a fresh copy as .docx.",
        "文件不完整或已损坏，请重新上传，或另存为 .docx。",
    ),
    "encrypted": (
        "The file is protected by a password. Remove the password and save it again.",
        "文件设有密码，请去掉密码后重新保存。",
    ),
    "renamed": (
        f"The content is not what the name says: the file was renamed or is damaged. {_SAVE_AS} "
        "A text file should be named .txt.",
        f"文件内容与扩展名不符，可能被改过名或已损坏。{_SAVE_AS_ZH}",
    ),
    "unknown": (
        "This is neither a Word file, a PDF nor text. Save it as .docx or as UTF-8 text.",
        "这不是 Word、PDF 或文本文件。",
    ),
    "needs_libreoffice": (
        f"This is a .doc, RTF, ODT or web file, and LibreOffice is not installed to convert it. {_SAVE_AS}",
        f"这是旧版 .doc、RTF、ODT 或网页文件，服务器未安装 LibreOffice，无法转换。{_SAVE_AS_ZH}",
    ),
    "not_converted": (
        f"LibreOffice could not convert this file. {_SAVE_AS}",
        f"未能转换这个文件。{_SAVE_AS_ZH}",
    ),
    "other_office": (
        "This is an archive, spreadsheet or presentation with no Word document in it. Use the paper's .docx.",
        "这是压缩包、表格或演示文稿，不是 Word 文档。",
    ),
    "xml": (f"This is an XML file. {_SAVE_AS}", f"这是 XML 文件。{_SAVE_AS_ZH}"),
    "no_text": (
        "OCR found no text in it. Take the photo again, sharp and with the page filling it.",
        "没有识别出文字。请重新拍摄：对准焦，让试卷占满画面。",
    ),
    "archive": ("This is an archive. Unpack it and use the .docx inside.", "这是压缩包，请先解压。"),
    "compression": (
        f"The file is compressed in a way that Word does not use. {_SAVE_AS}",
        f"文件的压缩方式有误。{_SAVE_AS_ZH}",
    ),
    "no_body": (
        "The file is damaged: it has no readable body. Save a fresh copy as .docx.",
        f"文件已损坏。{_SAVE_AS_ZH}",
    ),
    "only_a_chunk": (
        "The body is only an embedded web page (altChunk). "
        "Open the file in Word and save it again, which turns that into ordinary text.",
        "正文只有一段嵌入的网页，请用 Word 打开后重新保存。",
    ),
    "blank": (
        "The file holds no text, formula or picture. Check that it is the right file.",
        "文件中没有内容。",
    ),
}
_ARCHIVES = (b"rar!", b"7z\xbc\xaf")


def invalid(cause: str) -> InvalidInput:
    message, zh = _WORDS[cause]
    return InvalidInput(message, zh=zh)


def refuse_foreign(data: bytes) -> None:
    """Raise if the content is empty, or plainly of a format that is not read."""
    if not data.strip():
        raise invalid("empty")
    if data.startswith(OLE_SIGNATURE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise invalid("encrypted")
    head = data[:256].removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    if head.startswith(_ARCHIVES):
        raise invalid("archive")
