from routers.rest import table
from services.literature.exporting import export_papers
from services.literature.journals.grading import list_journal_lists, match_journals
from services.literature.journals.importing import delete_journal_list, import_journals
from services.literature.references.grading import grade_references
from services.literature.scholar.searching import scholar_labs_search
from services.literature.searching import search_papers

router = table(
    "literature",
    ("POST", "/literature/scholar-labs", scholar_labs_search),
    ("POST", "/literature/search", search_papers),
    ("POST", "/literature/searches/{search_id}/export", export_papers),
    ("POST", "/journals/match", match_journals),
    ("POST", "/journals/import", import_journals),
    ("GET", "/journals/lists", list_journal_lists),
    ("POST", "/journals/lists/delete", delete_journal_list),
    ("POST", "/literature/references", grade_references),
)
