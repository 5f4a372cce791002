"""The pages of a PDF as pictures, for a browser to show."""

import base64
import io

import pypdfium2  # type: ignore[import-untyped]

_SCALE = 1.7  # pixels a point
_MOST_PAGES = 20


def first_pages(pdf: bytes) -> list[str]:
    """As data URLs."""
    urls = []
    with pypdfium2.PdfDocument(pdf) as document:
        for index in range(min(len(document), _MOST_PAGES)):
            file = io.BytesIO()
            document[index].render(scale=_SCALE).to_pil().save(file, "JPEG", quality=80)
            urls.append("data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode())
    return urls
