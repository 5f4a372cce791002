from routers.rest import table
from services.classics.events import search_events
from services.classics.passages import read_passage, search_passages
from services.classics.persons import get_person
from services.classics.pieces import export_textbook_piece, get_textbook_piece
from services.classics.places import query_by_place
from services.classics.qualities import query_by_quality
from services.classics.quotations import find_quotation

router = table(
    "classics",
    ("GET", "/classics/events", search_events),
    ("GET", "/classics/persons", get_person),
    ("GET", "/classics/places", query_by_place),
    ("GET", "/classics/qualities", query_by_quality),
    ("GET", "/classics/quotations", find_quotation),
    ("GET", "/classics/passages", search_passages),
    ("GET", "/classics/books/{book}", read_passage),
    ("GET", "/classics/pieces", get_textbook_piece),
    ("POST", "/classics/pieces/export", export_textbook_piece),
)
