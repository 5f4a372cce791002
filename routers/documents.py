from routers.rest import table
from services.importing.images import upload_image
from services.importing.pdf_pages import convert_pdf
from services.importing.texts import convert_doc, parse_paper_text

router = table(
    "documents",
    ("POST", "/documents/convert", convert_doc),
    ("POST", "/documents/pdf", convert_pdf),
    ("POST", "/documents/split", parse_paper_text),
    ("POST", "/images", upload_image),
)
