from routers.rest import table
from services.cards.board import get_answer_cards
from services.cards.marking import get_written_answers, propose_marks
from services.cards.printing.issuing import print_answer_cards
from services.cards.reading import read_answer_cards

router = table(
    "cards",
    ("POST", "/papers/{paper_id}/answer-cards", print_answer_cards),
    ("POST", "/answer-cards/read", read_answer_cards),
    ("GET", "/exams/{exam_id}/answer-cards", get_answer_cards),
    ("GET", "/exams/{exam_id}/written-answers/{question_id}", get_written_answers),
    ("POST", "/exams/{exam_id}/proposed-marks", propose_marks),
)
