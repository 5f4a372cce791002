from routers.rest import table
from services.bank.editing import delete_questions, label_question, update_question
from services.bank.finding import search_questions
from services.bank.formatting import format_question, verify_ingest
from services.bank.ingesting import ingest_items, ingest_question
from services.bank.questions import get_question
from services.bank.topics.finding import list_kg_tree, resolve_kg
from services.bank.topics.storing import import_kg_tree
from services.importing.mending import get_paper_lines, resplit_paper
from services.importing.papers import import_paper
from services.papers.contents.review import update_passage

router = table(
    "bank",
    ("POST", "/papers/import", import_paper),
    ("GET", "/papers/{paper_id}/lines", get_paper_lines),
    ("POST", "/papers/{paper_id}/resplit", resplit_paper),
    ("GET", "/questions", search_questions),
    ("GET", "/questions/details", get_question),
    ("POST", "/questions", ingest_question),
    ("PATCH", "/questions", update_question),
    ("PATCH", "/questions/{question_id}/passage", update_passage),
    ("POST", "/questions/batch", ingest_items),
    ("POST", "/questions/format", format_question),
    ("POST", "/questions/verify", verify_ingest),
    ("POST", "/questions/labels", label_question),
    ("POST", "/questions/delete", delete_questions),
    ("GET", "/knowledge", list_kg_tree),
    ("GET", "/knowledge/resolve", resolve_kg),
    ("POST", "/knowledge/import", import_kg_tree),
)
