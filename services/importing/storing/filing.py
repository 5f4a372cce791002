"""The quick half of an import or a mend: a split becomes the paper and its questions, in one transaction."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from services.bank.origin import Origin, origin_of
from services.bank.revising import Changes, changing, set_topics
from services.bank.saving import BANK_LOCK, NewQuestion, match_drafts, save_matches
from services.bank.schemas import Content, Pictured
from services.core.context import Actor, Context
from services.files import store
from services.importing.lines.source import Entry, Source, content_of
from services.importing.splitting.model import SplitPaper, SplitQuestion
from services.importing.storing import notices
from services.importing.storing.aligning import Known, align
from services.importing.storing.merging import STATEMENT, Merged, merge, only_fills, only_tidies, restated
from services.importing.storing.picturing import Picturing
from services.importing.storing.slots import Slot, place
from services.papers.contents.arranging import keep_figures
from services.richtext import asset_ids
from storage import usage
from storage.bank import Question, knowledge, questions
from storage.papers import Paper, PaperSource

_NUMBER = re.compile(r"asset:[^)]*|(\d+)")


@dataclass
class Filed:
    slots: list[Slot]
    # The questions that the paper no longer has.
    removed_ids: list[str]
    revised_ids: list[str]


def lock(ctx: Context) -> None:
    ctx.lock(BANK_LOCK)
    ctx.lock("papers")


def outline_of(source: Source, split: SplitPaper) -> str:
    """Equal for papers with the same questions, headings and scores."""
    outline = [(question.fingerprint(), question.section, question.score) for question in split.questions]
    return hashlib.sha256(json.dumps(outline or source.paper.text_digest).encode()).hexdigest()


def file_split(
    ctx: Context,
    paper: Paper,
    source: Source,
    split: SplitPaper,
    origin: Origin,
    picturing: Picturing,
    *,
    mending: bool = False,
    overwritten: Collection[int] = (),
) -> Filed:
    """Make the paper, which may be empty, what the split says.

    The caller holds `lock`, and has stored the files and pictures.
    The questions that have an `overwritten` line take the file's text, whatever was done to them.
    """
    return _Filing(ctx, paper, source, split, origin, mending, overwritten).run(picturing)


class _Filing:
    def __init__(
        self,
        ctx: Context,
        paper: Paper,
        source: Source,
        split: SplitPaper,
        origin: Origin,
        mending: bool,
        overwritten: Collection[int],
    ) -> None:
        self.ctx, self.paper, self.source, self.split = ctx, paper, source, split
        self.origin, self.mending = origin, mending
        self.overwritten, self.fixed = set(overwritten), set(source.fixed_lines)
        self.recalled = paper.source is None and bool(paper.items)
        self.rearranged = paper.fingerprint is None and bool(paper.items)
        self.topics = knowledge.names(ctx.db, [source.knowledge_id]) if source.knowledge_id else {}
        self.events = notices.standing_events(paper)
        self.alignment = align(ctx, paper, source, split.questions)
        self.left = list(self.alignment.left)
        known = [*filter(None, self.alignment.found), *self.left]
        self.stored = questions.by_id(ctx.db, {each.entry.question_id for each in known})
        self.versions = {key: question.version for key, question in self.stored.items()}

    def run(self, picturing: Picturing) -> Filed:
        paper, source = self.paper, self.source
        before = [item.question_id for item in paper.items]
        printed = any(item.pinned_version for item in paper.items)
        self._attach_files()
        said = {key: Pictured.of(question) for key, question in self.stored.items()}
        slots = self._settle_questions()
        picturing.follow(self.ctx, paper, slots, said)
        removed = self._retire(slots)
        leaving = {known.item for known in self.alignment.left if known.item}
        place(self.ctx, paper, slots, leaving, rearranged=self.rearranged)
        if printed and (before != [i.question_id for i in paper.items] or any(s.rewritten for s in slots)):
            self.events.append((None, notices.event("printed_before")))
        notices.post(paper, slots, self.split.warnings, self.events)
        source.entries, source.title, source.origin = [s.entry for s in slots], self.split.title, self.origin
        self._keep_source()
        self.ctx.db.flush()
        keep_figures(self.ctx, paper)
        revised = [key for key, question in self.stored.items() if question.version != self.versions[key]]
        return Filed(slots, removed, revised)

    def _attach_files(self) -> None:
        """The originals stay with the paper, and so does every picture, for a mend may bring any into use."""
        pictures = {asset for line in self.source.lines for asset in asset_ids(line.source.text)}
        pictures.update(page for reading in self.source.readings() for page in reading.scans.values())
        files = store.readable(self.ctx, pictures | {reading.sha256 for reading in self.source.readings()})
        store.attach(self.ctx, "paper", self.paper.id, files, owner_id=self.paper.owner_id)

    def _settle_questions(self) -> list[Slot]:
        pairs = list(zip(self.split.questions, self.alignment.found, strict=True))
        slots = {read.position: self._slot(read, known) for read, known in pairs if known}
        merged = {slot: self._merged(slot) for slot in slots.values()}
        differing = {s.question.id for s, m in merged.items() if m.content != Content.of(s.question)}
        repeats = Counter(slot.question.id for slot in slots.values())
        held = usage.taught(self.ctx.db, differing) | {key for key, count in repeats.items() if count > 1}
        drafts = {read.position: self._draft(read) for read, known in pairs if known is None}
        with changing(self.ctx) as changes:
            for slot, outcome in merged.items():
                if copy := self._follow(changes, slot, outcome, held):
                    drafts[slot.read.position] = copy
        self._add(dict(sorted(drafts.items())), slots)
        with changing(self.ctx) as changes:
            for slot in slots.values():
                self._label(changes, slot)
                if self.recalled and slot.arrives and not self.fixed.intersection(slot.read.lines):
                    slot.problems.append(notices.event("question_found"))
        return [slots[read.position] for read in self.split.questions]

    def _slot(self, read: SplitQuestion, known: Known) -> Slot:
        if self.recalled:
            # What the earlier split said of these is unknown, so the paper's count as a person's choice.
            scored = known.item and known.item.score is not None
            known.entry = replace(known.entry, section=read.section, score=read.score if scored else None)
        entry = replace(
            known.entry, line=read.lines[0], number=read.number, section=read.section, score=read.score
        )
        return Slot(read, known, entry, self.stored[entry.question_id])

    def _merged(self, slot: Slot) -> Merged:
        new = content_of(slot.read)
        if self.overwritten.intersection(slot.read.lines):
            return Merged(new, replace(slot.entry, read=new, written=None, disputed=False), [])
        return merge(slot.entry, Content.of(slot.question), new, mending=self.mending, recalled=self.recalled)

    def _follow(self, changes: Changes, slot: Slot, merged: Merged, held: set[str]) -> NewQuestion | None:
        """Bring a known question up to date, or draft its copy if it is not this paper's to rewrite."""
        question, stored, earlier = slot.question, Content.of(slot.question), slot.entry
        asks_anew = restated(stored, merged.content)
        foreign = asks_anew and (not earlier.made or question.id in held)
        if foreign and not self.mending:
            changed = [name for name in STATEMENT if getattr(stored, name) != getattr(merged.content, name)]
            merged = Merged(stored, earlier, changed)
        slot.entry = merged.entry
        slot.rewritten = not only_fills(stored, merged.content) or (
            self.mending and not self.recalled and not only_fills(earlier.read, merged.entry.read)
        )
        if merged.clashes:
            slot.problems.append(notices.clash(merged.clashes, slot.read.lines[0]))
        if foreign and self.mending:
            self.left.append(Known(replace(earlier, line=None), slot.item))
            slot.problems.append(notices.event("question_copied", question))
            return self._draft(slot.read).model_copy(update=dict(merged.content) | _labels(question))
        if slot.arrives or (asks_anew and self.mending):
            question.deleted_at = None
        if merged.content != stored:
            self._revise(changes, slot, merged.content, earlier.written or earlier.read)
        return None

    def _revise(self, changes: Changes, slot: Slot, content: Content, unedited: Content) -> None:
        question, stored = slot.question, Content.of(slot.question)
        if not only_fills(stored, content):
            others = usage.items_elsewhere(self.ctx.db, [question.id], self.paper.id)
            following = [item for item in others if item.pinned_version is None]
            for item in following:
                item.pinned_version = question.version
            slot.problems += [notices.event("other_papers_kept")] * bool(following)
            if slot.known and slot.known.entry.line is None and not only_tidies(stored, content):
                slot.problems.append(notices.event("question_reread"))
        elif content.answer != stored.answer and _givens(stored) != _givens(unedited):
            slot.problems.append(notices.event("answer_to_edited"))
        changes.revise(question, content)

    def _draft(self, read: SplitQuestion) -> NewQuestion:
        return NewQuestion(**{name: getattr(read, name) for name in NewQuestion.model_fields}).within(
            self.origin
        )

    def _add(self, drafts: dict[int, NewQuestion], slots: dict[int, Slot]) -> None:
        """An admin may be mending, but the questions are the owner's."""
        owner = replace(self.ctx, actor=Actor(self.paper.owner_id, "", "teacher"))
        matches = match_drafts(owner, list(drafts.values()))
        save_matches(owner, matches)
        made = {known.entry.question_id for known in self.left if known.entry.made}
        for position, match in zip(drafts, matches, strict=True):
            read, question = self.split.questions[position - 1], match.question
            content = content_of(read)
            entry = Entry(question.id, read.lines[0], content, read.number, read.section, read.score)
            if copied := slots.get(position):
                entry = replace(copied.entry, question_id=question.id)
                for name in ("error_kinds", "solution_outline", "label_confidence") if match.is_new else ():
                    setattr(question, name, getattr(copied.question, name))
            elif restated(content, Content.of(question)):
                entry.written = content.model_copy(
                    update={n: getattr(Content.of(question), n) for n in STATEMENT}
                )
            entry.made, entry.disputed = match.is_new or question.id in made, match.kept_answer is not None
            slot = slots.setdefault(position, Slot(read, None, entry, question))
            slot.entry, slot.question, slot.created, slot.filled = entry, question, match.is_new, match.fills

    def _label(self, changes: Changes, slot: Slot) -> None:
        """Give it the labels that it lacks. Those that this paper gave it follow the paper."""
        question, read = slot.question, slot.read
        if not question.knowledge and self.topics and (slot.known is None or not self.mending):
            set_topics(question, self.topics)
        if slot.known and slot.entry.made and question.score == slot.known.entry.score:
            question.score = read.score
        if slot.created or (not slot.arrives and self.origin == self.source.origin):
            return
        had, given = origin_of(question), origin_of(self.source.origin) if slot.entry.made else {}
        own = Origin(**{name: label for name, label in had.items() if label != given.get(name)})
        for name, label in own.within(Origin(**origin_of(read))).within(self.origin):
            setattr(question, name, label)
        if question.source != had.get("source", ""):
            changes.reindex(question)

    def _retire(self, slots: Sequence[Slot]) -> list[str]:
        """A question that only the earlier split had leaves the bank, unless somebody has a use for it."""
        kept = {slot.question.id for slot in slots}
        self.source.retired = [k.entry for k in reversed(self.left) if k.entry.question_id not in kept]
        leaving = {k.entry.question_id: k.entry for k in self.left if not k.retired}
        gone = [key for key in leaving if key not in kept]
        db = self.ctx.db
        used = {item.question_id for item in usage.items_elsewhere(db, gone, self.paper.id)}
        used |= usage.taught(db, gone) | usage.referred_to(db, gone)
        for key in gone:
            question, entry = self.stored[key], leaving[key]
            if not entry.made or key in used or question.shared or question.deleted_at:
                continue
            unedited = entry.written or entry.read
            # The answers of a recalled question may have been filled in from a key.
            if (
                only_fills(unedited, Content.of(question))
                if self.recalled
                else unedited == Content.of(question)
            ):
                question.deleted_at = self.ctx.now()
            else:
                self.events.append((None, notices.event("edited_question_kept", question)))
        back = {notices.event("edited_question_kept", s.question) for s in slots if s.known and s.arrives}
        self.events = [(key, problem) for key, problem in self.events if problem not in back]
        return gone

    def _keep_source(self) -> None:
        paper, source = self.paper, self.source
        paper.fingerprint = None if self.rearranged else outline_of(source, self.split)
        paper.source_name, paper.source_file = source.paper.name, source.paper.sha256
        paper.formulas_found = sum(reading.formulas_found for reading in source.readings())
        paper.formulas_converted = sum(reading.formulas_converted for reading in source.readings())
        row, content = paper.source or PaperSource(revision=0, content={}), source.dump()
        if content != row.content:
            row.content, row.text_digest, row.revision = content, source.paper.text_digest, row.revision + 1
            paper.source, paper.updated_at = row, self.ctx.now()


def _labels(question: Question) -> dict[str, object]:
    names = ("status", "label_status", *Origin.model_fields)
    return {name: getattr(question, name) for name in names} | {
        "difficulty": question.difficulty if question.has_difficulty else None,
        "knowledge_ids": tuple(link.knowledge_id for link in question.knowledge),
        "tags": tuple(link.tag for link in question.tags),
    }


def _givens(content: Content) -> object:
    """What an answer depends on most."""
    return list(filter(None, _NUMBER.findall(content.stem))), content.options
