import io
import zipfile
from xml.sax.saxutils import escape

from PIL import Image

OFFICE = "http://schemas.openxmlformats.org"
NAMESPACES = (
    f'xmlns:w="{OFFICE}/wordprocessingml/2006/main" xmlns:m="{OFFICE}/officeDocument/2006/math" '
    f'xmlns:r="{OFFICE}/officeDocument/2006/relationships" xmlns:a="{OFFICE}/drawingml/2006/main" '
    f'xmlns:wp="{OFFICE}/drawingml/2006/wordprocessingDrawing" xmlns:pic="{OFFICE}/drawingml/2006/picture"'
)
INSERTS = {
    "HALF": "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num>"
    "<m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>",
    "LOST": "<m:oMath><m:f><m:num><m:r><m:t>7</m:t></m:r></m:num></m:f></m:oMath>",
    "FIGURE": '<w:r><w:drawing><wp:inline><wp:extent cx="762000" cy="381000"/><a:graphic><a:graphicData>'
    '<pic:pic><pic:blipFill><a:blip r:embed="figure"/></pic:blipFill></pic:pic>'
    "</a:graphicData></a:graphic></wp:inline></w:drawing></w:r>",
}
PAPER = """七年级数学小测
一、选择题（共2小题，每小题3分）
1．@HALF@的倒数是（  ）
A．2  B．1  C．0  D．-2
2．如图，抛物线的焦点个数是（  ）
@FIGURE@
A．0  B．1  C．2  D．3
二、填空题（共1小题，每小题4分）
3．圆的面积增加 20% 后是 12，原来是______。"""
KEY = "参考答案\n1．A\n2．B\n3．10"


def relationship(name, kind, target):
    return (
        f'<Relationships xmlns="{OFFICE}/package/2006/relationships"><Relationship Id="{name}" '
        f'Type="{OFFICE}/officeDocument/2006/relationships/{kind}" Target="{target}"/></Relationships>'
    )


def word_file(text):
    """A Word file with a paragraph for each line, equations at @HALF@ and @LOST@, a picture at @FIGURE@."""

    def paragraph(line):
        runs = (
            INSERTS.get(part) or f'<w:r><w:t xml:space="preserve">{escape(part)}</w:t></w:r>'
            for part in line.split("@")
        )
        return f"<w:p>{''.join(runs)}</w:p>"

    picture, packed = io.BytesIO(), io.BytesIO()
    Image.new("RGB", (80, 40), "teal").save(picture, "PNG")
    body = "".join(map(paragraph, text.splitlines()))
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{OFFICE}/package/2006/content-types"/>',
        "_rels/.rels": relationship("main", "officeDocument", "word/document.xml"),
        "word/document.xml": f"<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>",
        "word/_rels/document.xml.rels": relationship("figure", "image", "media/figure.png"),
        "word/media/figure.png": picture.getvalue(),
    }
    with zipfile.ZipFile(packed, "w") as package:
        for name, content in parts.items():
            package.writestr(zipfile.ZipInfo(name), content)  # undated, so one text gives one file
    return packed.getvalue()


class Quiz:
    """A three-question paper, and the means to send it or a variation of it."""

    text, key = PAPER, KEY
    word_file = staticmethod(word_file)

    def upload(self, desk, text=f"{PAPER}\n{KEY}"):
        return desk.upload("小测.docx", word_file(text))

    def send(self, desk, text=f"{PAPER}\n{KEY}", **arguments):
        return desk.call("import_paper", file=self.upload(desk, text), **arguments)
