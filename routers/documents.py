from routers.rest import table
from services.importing.converting.images import upload_image
from services.importing.converting.pdf_pages import convert_pdf
from services.importing.converting.texts import convert_doc, parse_paper_text

router = table(
    "documents",
    ("POST", "/documents/convert", convert_doc),
    ("POST", "/documents/pdf", convert_pdf),
    ("POST", "/documents/split", parse_paper_text),
    ("POST", "/images", upload_image),
)
