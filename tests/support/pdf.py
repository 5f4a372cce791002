"""Small PDFs for tests. A page is its drawing commands; positions are in points from the top left."""

WIDTH, HEIGHT = 600, 400


# The last three have the private codes that Word gives to symbol fonts.
FONTS = {
    "F": "Courier",
    "R": "Times-Roman",
    "I": "Times-Italic",
    "S": "Symbol",
    "M": "MT-Extra",
    "U": "Other",
}
_PRIVATE = (
    "/CIDInit /ProcSet findresource begin begincmap 1 begincodespacerange <00> <FF> endcodespacerange "
    "1 beginbfrange <20> <FF> <F020> endbfrange endcmap end"
)


def text(x, y, words, size=10, font="F", style=""):
    """`style` is further commands, such as a colour."""
    codes = words.encode("latin-1").hex()
    return f"q BT {style} /{font} {size} Tf {x} {HEIGHT - y} Td <{codes}> Tj ET Q\n"


def stroke(*points):
    moves = " ".join(f"{x} {HEIGHT - y} {'l' if at else 'm'}" for at, (x, y) in enumerate(points))
    return f"0.5 w {moves} S\n"


def picture(image, x, y, width, height):
    pixels = image.convert("L").tobytes().hex()
    header = f"/W {image.width} /H {image.height} /BPC 8 /CS /G /F /AHx"
    return f"q {width} 0 0 {height} {x} {HEIGHT - y - height} cm BI {header} ID {pixels}> EI Q\n"


def rule(x, y, length):
    return f"{x} {HEIGHT - y} {length} 0.4 re f\n"


def block(x, y, width, height):
    return f"{x} {HEIGHT - y - height} {width} {height} re f\n"


SCAN = f"q {WIDTH} 0 0 {HEIGHT} 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q\n"


def pdf(*pages):
    kids = " ".join(f"{4 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 {WIDTH} {HEIGHT}]>>",
        f"<</Length {len(_PRIVATE)}>>\nstream\n{_PRIVATE}\nendstream",
    ]
    fonts = "".join(
        f"/{key}<</Type/Font/Subtype/Type1/BaseFont/{name}{'/ToUnicode 3 0 R' * (key in 'SMU')}>>"
        for key, name in FONTS.items()
    )
    for content in pages:
        objects += [
            f"<</Type/Page/Parent 2 0 R/Resources<</Font<<{fonts}>>>>/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()
