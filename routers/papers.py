from routers.rest import table
from services.papers.contents.editing import create_paper, update_paper
from services.papers.exports.exporting import export_paper
from services.papers.outlines.composing import compose_paper
from services.papers.viewing import get_paper

router = table(
    "papers",
    ("POST", "/papers/compose", compose_paper),
    ("POST", "/papers", create_paper),
    ("GET", "/papers", get_paper),
    ("GET", "/papers/{paper_id}", get_paper),
    ("PATCH", "/papers/{paper_id}", update_paper),
    ("POST", "/papers/{paper_id}/export", export_paper),
)
