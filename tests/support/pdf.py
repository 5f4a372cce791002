"""Small PDFs for tests. A page is its drawing commands; positions are in points from the top left."""

WIDTH, HEIGHT = 600, 400


def text(x, y, words, size=10):
    escaped = words.replace("(", r"\(").replace(")", r"\)")
    return f"BT /F {size} Tf {x} {HEIGHT - y} Td ({escaped}) Tj ET\n"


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
        "<</Type/Font/Subtype/Type1/BaseFont/Courier>>",
    ]
    for content in pages:
        objects += [
            f"<</Type/Page/Parent 2 0 R/Resources<</Font<</F 3 0 R>>>>/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()
