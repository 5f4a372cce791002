from routers.rest import table
from services.cards.printing.issuing import print_answer_cards

router = table(
    "cards",
    ("POST", "/papers/{paper_id}/answer-cards", print_answer_cards),
)
