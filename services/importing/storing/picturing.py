"""Keeping the originals of a paper's questions, and what prints as a picture, in step with its split."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from services.bank.originals import EXCERPTS, Excerpts, Press, excerpts_of, part_of, parts_to_picture
from services.bank.revising import Changes, changing
from services.bank.schemas import FIELD_NAMES, Pictured
from services.core.context import Context
from services.documents.scans.doubts import may_hold_formula
from services.importing.lines.locating import lines_by_part, locate
from services.importing.lines.source import Source
from services.importing.splitting.model import SplitPaper
from services.importing.storing import notices
from services.importing.storing.slots import Slot
from storage import files, originals
from storage.files import Use
from storage.originals import Original
from storage.papers import Paper


class Picturing:
    """Make it before the write transaction, and `prepare` it. A dry run draws nothing."""

    def __init__(self, source: Source, split: SplitPaper, *, dry_run: bool) -> None:
        self._split, self._dry_run, self._press = split, dry_run, Press()
        self._excerpts = locate(source, split)
        self._doubts = list(_doubts(source, split))

    def prepare(self, ctx: Context, paper_id: str | None, unstored: Iterable[bytes] = ()) -> None:
        """Draw what will be needed: the doubtful parts whose place is new."""
        wanted = []
        for excerpts, doubts, read in zip(self._excerpts, self._doubts, self._split.questions, strict=True):
            parts = parts_to_picture([name for name in doubts if doubts[name]], read.answer)
            wanted += [excerpt for part, excerpt in excerpts.items() if part in parts]
        if wanted and not self._dry_run:
            with ctx.transaction() as tx:
                stored = originals.of_paper(tx.db, paper_id or "").values()
                known = {excerpt for original in stored for excerpt in excerpts_of(original).values()}
            self._press.prepare(ctx, (excerpt for excerpt in wanted if excerpt not in known), unstored)

    def follow(
        self, ctx: Context, paper: Paper, slots: Sequence[Slot], before: Mapping[str, Pictured]
    ) -> None:
        """`before` is what the questions that the paper had said before they were filed."""
        first = {slot.question.id: slot for slot in reversed(slots)}
        stored = originals.of_paper(ctx.db, paper.id)
        with changing(ctx) as changes:
            for key, slot in first.items():
                if excerpts := self._excerpts[slot.read.position - 1]:
                    self._mark(ctx, changes, slot, excerpts, before.get(key) if slot.known else None)
                    original = stored.get(key) or Original(
                        question_id=key, paper_id=paper.id, created_at=ctx.now()
                    )
                    original.excerpts = EXCERPTS.dump_python(excerpts, mode="json", exclude_defaults=True)
                    ctx.db.add(original)
        used = {
            file for excerpts in self._excerpts for excerpt in excerpts.values() for file in excerpt.files
        }
        files.add_uses(ctx.db, originals.USE, [Use(paper.id, used, paper.owner_id)])

    def _mark(
        self, ctx: Context, changes: Changes, slot: Slot, excerpts: Excerpts, before: Pictured | None
    ) -> None:
        """Only the fields that have just been written: of the others, what a person has said stands."""
        question, doubts = slot.question, self._doubts[slot.read.position - 1]
        now = Pictured.of(question)
        written = set(FIELD_NAMES) if slot.created else set(slot.filled)
        written |= {name for name in FIELD_NAMES if before and getattr(before, name) != getattr(now, name)}
        if not slot.created and not slot.known and (doubts.get("stem") or doubts.get("options")):
            earlier = excerpts_of(originals.of_questions(ctx.db, [question.id]).get(question.id))
            slot.problems += [notices.event("ocr_duplicate")] * (earlier.get("stem") != excerpts.get("stem"))
        if not written:
            return
        unchecked = {*question.unchecked.split(), *(name for name in written if doubts.get(name))}
        question.ocr |= not written.isdisjoint(doubts)
        question.unchecked = " ".join(name for name in FIELD_NAMES if name in unchecked)
        rewritten = set(map(part_of, written))
        # A picture that a person chose, of a text that OCR did not read, is drawn again too.
        chosen = before.pictured.keys() - map(part_of, doubts) if before else set()
        wanted = rewritten & (parts_to_picture(unchecked, now.answer) | chosen) & excerpts.keys()
        pictures = dict.fromkeys(wanted, "")
        if not self._dry_run:
            pictures = self._press.pictures(ctx, {part: excerpts[part] for part in wanted})
        kept = {part: text for part, text in now.pictured.items() if part not in rewritten}
        changes.picture(question, kept | pictures, is_new=True)


def _doubts(source: Source, split: SplitPaper) -> Iterator[dict[str, bool]]:
    """Of each question, for each field that OCR read, whether it may have misread it."""
    keys = [line for line in source.lines if line.role == "answer"]
    is_key_scanned = any(map(source.is_scanned, keys))
    for question, lines in zip(split.questions, lines_by_part(source, split), strict=True):
        texts = {name: getattr(question, name) for name in FIELD_NAMES}
        texts["options"] = "\n".join(option.text for option in question.options)
        doubts = {}
        for name, text in texts.items():
            own = lines.get(part_of(name), [])
            # An answer may come from the analysis or a key's table, and a gap's options from its passage.
            sources = own or [line for part in lines.values() for line in part]
            is_from_key = name in ("answer", "analysis") and not own and is_key_scanned
            if text and (is_from_key or any(map(source.is_scanned, sources))):
                its = (line for line in own if (line.role == "option") == (name == "options"))
                is_choice = bool(question.options) and not parts_to_picture([name], text)
                doubts[name] = any(line.source.unsure for line in its) or (
                    not is_choice and may_hold_formula(text)
                )
        yield doubts
