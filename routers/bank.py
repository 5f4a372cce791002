from routers.rest import table
from services.bank.finding import search_questions
from services.bank.reading import get_question
from services.importing.papers import import_paper

router = table(
    "bank",
    ("POST", "/papers/import", import_paper),
    ("GET", "/questions", search_questions),
    ("GET", "/questions/details", get_question),
)
