"""The small exam without pictures: what a worker would have read is filed at once. It needs no extra."""

import json
import uuid
from dataclasses import dataclass, field

from services.cards.batch import Source
from services.cards.layout import Code, Layout
from services.cards.reading import file_cards
from services.cards.sightings import Reading, Sighting
from storage.cards import CardSet
from tests.cards.sat import RIGHT, Sat
from tests.support.docx import png


@dataclass
class Sheet:
    """`page` is from the layout's JSON."""

    page: dict
    answers: dict
    number: str = ""
    scores: dict = field(default_factory=dict)
    digest: str = field(default_factory=lambda: uuid.uuid4().hex)

    def fill(self, scores):
        self.scores, self.digest = self.scores | scores, uuid.uuid4().hex
        return self

    def reading(self, row):
        if row.kind == "digit":
            return Reading(row.kind, row.number, self.number[row.number - 1 : row.number])
        if row.kind == "score":
            boxes = self.scores.get(row.number)
            return Reading(row.kind, row.number, boxes and f"{sum(map(float, boxes)):g}")
        letters = self.answers.get(row.number, "")
        return Reading(row.kind, row.number, letters, None if row.several or len(letters) < 2 else "several")


class Told(Sat):
    def sheet(self, index=0, answers=RIGHT, cards=None, **more):
        return Sheet((cards or self.cards).pages[index], answers, **more)

    def read(self, *sheets):
        (picture := self.desk.service.settings.home / "page.png").write_bytes(png())
        with self.desk.context().transaction(write=True) as tx:
            seen = [(Source("page", picture), _sighting(tx.db, sheet, picture)) for sheet in sheets]
            result = file_cards(tx, seen, [], exam_id=None, name=None, day=None)
        self.exam_id = result.exam_id
        return json.loads(result.model_dump_json())


def _sighting(db, sheet, picture):
    student_id, number = sheet.page["student_id"], sheet.page["page"]
    [own] = (
        each
        for each in db.query(CardSet)
        if (each.printing.code, bool(each.class_id)) == (sheet.page["printing"], bool(student_id))
    )
    seat = next((each.seat for each in own.seats if each.student_id == student_id), 0)
    readings = list(map(sheet.reading, Layout.model_validate(own.layout).pages[number - 1].rows))
    return Sighting(Code(own.id, number, seat), readings, picture, sheet.digest)
