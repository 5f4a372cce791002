"""What LibreOffice converts. Each file links to the test's own files and site, which must stay unread."""

import base64
import io
import re
import subprocess
import zipfile
from email.message import EmailMessage

import pytest

from services.documents.formats import read_document
from tests.support.docx import png
from tests.support.stand_in import standing_in


@pytest.fixture(autouse=True)
def libreoffice(needs):
    needs("soffice")


LOST = "〔图片未能读取〕"
ODF = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "text", "drawing", "manifest", "svg-compatible")
)


@pytest.fixture
def links(tmp_path):
    """Addresses of a picture and of a text, on disk and on a site."""
    (tmp_path / "a.png").write_bytes(png("blue"))
    (tmp_path / "a.txt").write_text("PRIVATE")
    with standing_in(lambda request: png("blue") if request.path.endswith("png") else "PRIVATE") as site:
        yield [(f"{place}/a.png", f"{place}/a.txt") for place in (tmp_path.as_uri(), site.url)]
    assert site.seen == []


def read(data):
    document = read_document("卷.doc", data)
    assert len(document.images) == 1
    return re.sub(r"!\[\]\([^)]*\)", "▣", document.text).split("\n"), {w.code for w in document.warnings}


def svg(picture):
    names = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    size = 'width="9" height="9"'
    return f'<svg {names} {size}><image xlink:href="{picture}" {size}/></svg>'.encode()


def test_rtf(links):
    def field(code, result=""):
        return rf"{{\field{{\*\fldinst {code}}}{{\fldrslt {result}}}}}"

    paragraphs = [
        r"1. \'d6\'d0H{\sub 2}O" + field(r"{EQ \\f(1,x}{\super 2}{)}"),
        r"{\mmath{\*\moMath{\mf{\mnum{\mr 3}}{\mden{\mr 4}}}}}",
        rf"{{\pict\pngblip\bin{len(png())} {png().decode('latin-1')}}}",
    ]
    for picture, text in links:
        drawn = rf"{{\pict\pngblip {svg(picture).hex()}}}"
        paragraphs.append(
            field(f'INCLUDEPICTURE "{picture}"') + field(f'INCLUDETEXT "{text}"', "kept") + drawn
        )
    head = r"{\rtf1\ansi\ansicpg936{\fonttbl{\f0\fcharset134 SimSun;}}\f0 "
    assert read((head + r"\par ".join(paragraphs) + r"\par}").encode("latin-1")) == (
        [r"1. 中H<sub>2</sub>O$\frac{1}{x^{2}}$", r"$\frac{3}{4}$", "▣", *[f"{LOST}kept{LOST}"] * 2],
        {"picture_unread"},
    )


def test_odt(links):
    def frame(target, kind="image"):
        size = 'svg-compatible:width="2cm" svg-compatible:height="1cm" text:anchor-type="as-char"'
        return f'<drawing:frame {size}><drawing:{kind} xlink:href="{target}"/></drawing:frame>'

    files = {"Pictures/a.png": png(), "Pictures/b.svg": svg(links[0][0])}
    body = f"<text:p>1. 如图{frame('Pictures/a.png')}{frame('Pictures/b.svg')}</text:p>"
    for number, (picture, text) in enumerate(links):
        body += (
            f'<text:section text:name="s{number}"><text:section-source xlink:href="{text}"/>'
            f"<text:p>{frame(picture)}kept{frame(text, 'floating-frame')}</text:p></text:section>"
        )
    kind = "application/vnd.oasis.opendocument.text"
    files["content.xml"] = (
        f'<office:document-content {ODF} xmlns:xlink="http://www.w3.org/1999/xlink">'
        f"<office:body><office:text>{body}</office:text></office:body></office:document-content>"
    )
    entries = "".join(
        f'<manifest:file-entry manifest:full-path="{name}" manifest:media-type="{media}"/>'
        for name, media in (dict.fromkeys(files, "") | {"/": kind}).items()
    )
    files["META-INF/manifest.xml"] = f"<manifest:manifest {ODF}>{entries}</manifest:manifest>"
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in ({"mimetype": kind} | files).items():
            archive.writestr(name, content)
    assert read(file.getvalue()) == ([f"1. 如图▣{LOST}", *[f"{LOST}kept{LOST}"] * 2], {"picture_unread"})


def test_a_binary_doc_fetches_no_linked_picture(tmp_path):
    (tmp_path / "a.png").write_bytes(png())
    with standing_in(lambda request: png()) as site:
        pictures = "".join(f"<img src='{at}/a.png' width=9 height=9>" for at in (site.url, tmp_path.as_uri()))
        (tmp_path / "a.html").write_text(f"<html><p>1. {pictures}</html>")
        options = ["--headless", "--infilter=HTML (StarWriter)", "--convert-to", "doc:MS Word 97", "a.html"]
        profile = f"-env:UserInstallation={tmp_path.as_uri()}/profile"
        subprocess.run(["soffice", profile, *options], cwd=tmp_path, check=True)
        site.seen.clear()
        document = read_document("a.doc", (tmp_path / "a.doc").read_bytes())
    assert (site.seen, document.images, document.text.count(LOST)) == ([], {}, 2)


def page(source, links):
    fraction = (
        "<span style='mso-element:field-begin'></span>eq \\f(1,2)<span style='mso-element:field-end'></span>"
    )
    body = (
        f"<p>1. 镕x<sup>2</sup><u>&nbsp;&nbsp;</u><!--[if supportFields]>{fraction}<![endif]-->"
        f"<img src='{source}'>"
        "<p><math><mi>y</mi></math><table border=1><tr><td>甲<td>乙</table>"
    )
    for picture, text in links:
        body += (
            f"<link rel=stylesheet href='{text}'><p style='background:url({picture})'>"
            f"<img src='{picture}'><a href='{text}'>kept</a><iframe src='{text}'></iframe></p>"
        )
    return f"<html><head><meta charset=gb2312><title>题</title></head><body>{body}</body></html>"


def archived(links):
    message = EmailMessage()
    message.set_content(page("a.files/1.png", links).encode("gbk"), "text", "html", cte="quoted-printable")
    message.add_related(png(), "image", "png", headers=["Content-Location: file:///C:/x/a.files/1.png"])
    return message.as_bytes()


@pytest.mark.parametrize("form", ["gbk", "utf-16", "archive"])
def test_a_web_page(links, form):
    inline = "data:image/png;base64," + base64.b64encode(png()).decode()
    lines, codes = read(archived(links) if form == "archive" else page(inline, links).encode(form))
    assert lines[:2] == [r"1. 镕x<sup>2</sup>______$\frac{1}{2}$▣", "〔公式未能读取〕y"]
    assert lines[3:] == ["| 甲 | 乙 |", "| --- | --- |", "", *[f"{LOST}kept{LOST}"] * 2]
    assert codes == {"picture_unread", "formula_unread"}
