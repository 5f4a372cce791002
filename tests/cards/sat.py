"""A small exam on answer cards."""

from services.core.operation import call
from services.exams.entry.grid import load_grid
from tests.cards.papers import choice, paper_of, print_cards
from tests.exams.school import enrol

PUPILS = [("101", "安然"), ("102", "白露"), ("103", "陈晨")]
# Out of 2 each, 4 for the sixth, then 1, 3 and 10.
RIGHT = {1: "B", 2: "B", 3: "B", 4: "B", 5: "B", 6: "ABD", 7: "T"}


class Sat:
    """A one-page paper, and a class of three that has cards for it."""

    def __init__(self, desk):
        self.desk = desk
        questions = [
            *(choice(n) | {"score": 2} for n in range(5)),
            choice(5, 4, "ABD") | {"score": 4},
            {"stem": "零是整数。", "type": "true_false", "answer": "对", "score": 1},
            {"stem": "一加一是______。", "answer": "二", "score": 3},
            {"stem": "解方程。", "type": "calculation", "answer": "见解析", "score": 10},
        ]
        self.paper_id = paper_of(desk, "周测", {"试题": questions})
        self.class_id, self.ids = enrol(desk, "一班", *PUPILS)
        self.cards, self.seeds = print_cards(desk, self.paper_id, class_id=self.class_id), iter(range(999))

    def sheet(self, index=0, answers=RIGHT, cards=None, **more):
        from tests.cards.simulation import Paper, np

        cards, draw = cards or self.cards, np.random.default_rng(next(self.seeds))
        return Paper(cards.pdf, index, cards.pages[index], draw).fill(answers, **more)

    def read(self, *sheets, **more):
        data = [sheet if isinstance(sheet, bytes) else sheet.scanned() for sheet in sheets]
        files = [self.desk.upload(f"{at}.jpg", each) for at, each in enumerate(data, 1)]
        result = self.desk.call("read_answer_cards", files=files, **more)
        self.exam_id = result["exam_id"]
        return result

    def teacher(self, function, **arguments):
        """What only a page can do."""
        return call(self.desk.context(), function, exam_id=self.exam_id, **arguments)

    def marks(self, name="安然"):
        return next(
            row.cells for row in self.teacher(load_grid, class_id=self.class_id).rows if row.name == name
        )

    def warnings(self):
        return " ".join(self.desk.call("get_exam_report", exam_id=self.exam_id)["warnings"])
