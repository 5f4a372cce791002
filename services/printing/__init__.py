"""Papers, handouts and lectures as PDF and Word files."""

from services.printing.layouts import LAYOUTS, LayoutName
from services.printing.model import Block, Heading, Note, Printed, Printout, PrintWarning, Question, Text
from services.printing.press import MEDIA_TYPES, Format, page_pictures, print_out

__all__ = [
    "LAYOUTS",
    "MEDIA_TYPES",
    "Block",
    "Format",
    "Heading",
    "LayoutName",
    "Note",
    "PrintWarning",
    "Printed",
    "Printout",
    "Question",
    "Text",
    "page_pictures",
    "print_out",
]
