"""Small .docx files for tests. Every function returns XML, and `docx` packs it."""

import io
import zipfile
from xml.sax.saxutils import escape, quoteattr

from PIL import Image

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
NAMESPACES = " ".join(
    f'xmlns:{prefix}="{name}"'
    for prefix, name in {
        "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
        "m": f"{OFFICE}/math",
        "r": f"{OFFICE}/relationships",
        "a": "http://schemas.openxmlformats.org/drawingml/2006/main",
        "wp": "http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing",
        "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006",
        "v": "urn:schemas-microsoft-com:vml",
        "o": "urn:schemas-microsoft-com:office:office",
    }.items()
)
UNDERLINE = '<w:u w:val="single"/>'
SUPERSCRIPT = '<w:vertAlign w:val="superscript"/>'
SUBSCRIPT = '<w:vertAlign w:val="subscript"/>'


def _is_xml(piece):
    return piece.startswith(("<w:", "<m:", "<mc:"))


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def paragraph(*pieces, properties=""):
    """Each piece is XML or plain text."""
    content = "".join(piece if _is_xml(piece) else run(piece) for piece in pieces)
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


def _blocks(blocks):
    return "".join(block if _is_xml(block) else paragraph(block) for block in blocks)


def _settings(settings):
    return "".join(f"<m:{name} m:val={quoteattr(str(value))}/>" for name, value in settings.items())


def maths(text, **settings):
    return f"<m:r><m:rPr>{_settings(settings)}</m:rPr><m:t>{escape(text)}</m:t></m:r>"


def equation(*pieces):
    return f"<m:oMath>{''.join(piece if _is_xml(piece) else maths(piece) for piece in pieces)}</m:oMath>"


def structure(name, settings=None, **slots):
    """A slot is XML or plain text; a list repeats it."""
    content = "".join(
        f"<m:{slot}>{piece if _is_xml(piece) else maths(piece)}</m:{slot}>"
        for slot, pieces in slots.items()
        for piece in (pieces if isinstance(pieces, list) else [pieces])
    )
    return f"<m:{name}><m:{name}Pr>{_settings(settings or {})}</m:{name}Pr>{content}</m:{name}>"


def fraction(top, bottom):
    return structure("f", num=top, den=bottom)


def field(code, result=None):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    shown = "" if result is None else separate + run(result)
    return f"{begin}<w:r><w:instrText>{escape(code)}</w:instrText></w:r>{shown}{end}"


def picture(name, *, size=(60, 30), floats=False, drop=0, crop=""):
    """`name` is a key of the `media` given to `docx`; `size` is in points."""
    frame = "wp:anchor" if floats else "wp:inline"
    offset = f"<wp:posOffset>{drop * 12700}</wp:posOffset>"
    place = f'<wp:positionV relativeFrom="paragraph">{offset}</wp:positionV>' if floats else ""
    return (
        f'<w:r><w:drawing><{frame}>{place}<wp:extent cx="{size[0] * 12700}" cy="{size[1] * 12700}"/>'
        f"<a:graphic><a:blip r:embed={quoteattr(name)}/><a:srcRect {crop}/></a:graphic>"
        f"</{frame}></w:drawing></w:r>"
    )


def png(colour="red", size=(40, 20), image_format="PNG"):
    file = io.BytesIO()
    Image.new("RGB", size, colour).save(file, image_format)
    return file.getvalue()


def cell(*blocks, properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{_blocks(blocks)}</w:tc>"


def table(rows, *, borders=True):
    """Each item of a row is a `cell`, a paragraph or plain text."""
    body = "".join(
        f"<w:tr>{''.join(item if item.startswith('<w:tc>') else cell(item) for item in row)}</w:tr>"
        for row in rows
    )
    line = f'<w:tblBorders><w:top w:val="{"single" if borders else "none"}"/></w:tblBorders>'
    return f"<w:tbl><w:tblPr>{line}</w:tblPr>{body}</w:tbl>"


def _relationships(links):
    items = "".join(
        f'<Relationship Id="{key}" Type="{OFFICE}/relationships/{kind}" Target="{target}"/>'
        for key, kind, target in links
    )
    namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{items}</Relationships>'


def docx(*blocks, media=None, prolog="", **parts):
    """Each block is XML or a paragraph's text. `parts` are the contents of styles, numbering or footnotes."""
    media = media or {}
    links = [(name, "image", f"media/{name}") for name in media]
    links += [(kind, kind, f"{kind}.xml") for kind in parts]
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", _relationships([("main", "officeDocument", "word/document.xml")]))
        archive.writestr("word/_rels/document.xml.rels", _relationships(links))
        body = f"<w:document {NAMESPACES}><w:body>{_blocks(blocks)}</w:body></w:document>"
        archive.writestr("word/document.xml", prolog + body)
        for kind, content in parts.items():
            archive.writestr(f"word/{kind}.xml", f"<w:{kind} {NAMESPACES}>{content}</w:{kind}>")
            archive.writestr(f"word/_rels/{kind}.xml.rels", _relationships(links))
        for name, data in media.items():
            archive.writestr(f"word/media/{name}", data)
    return file.getvalue()
