"""Checking every key of a paper. A finding is tied to a question's content, so an edit voids it."""

import time
from collections import Counter
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import Field

from services.bank.questions import viewer_id
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Id, Model, Written
from services.maths import worker
from services.maths.schemas import Check, Exercise, Finding
from services.maths.verifying.labels import without_labels
from services.papers.loading import Item, PaperDetail, load_paper, path_to
from services.variants.headings import governing_words
from services.variants.items import content_hash
from services.variants.schemas import Verdict
from storage import papers, variants
from storage.errors import InvalidInput
from storage.variants import KeyFinding

_MISREAD = Finding(
    "degrade", "OCR may have misread it, so it must be transcribed first.", "题目是自动识别的，请先校对。"
)


class PlacedCheck(Model):
    position: int = Field(ge=1, description="The question's `position` in the paper.")
    check: Check = Field(description="The computation behind it, as for check_answer.")


class KeyVerdict(Verdict):
    position: int
    number: str
    question_id: str


class CheckedKeys(Written):
    proved: int = Field(description="Keys computed from their stems.")
    model_checked: int = Field(description="Keys that fit a supplied check.")
    contradicted: list[KeyVerdict] = Field(description="The key is wrong, or the question is misprinted.")
    undecided: list[KeyVerdict] = Field(
        description="Not known to be right or wrong. A check may decide them."
    )
    without_key: int
    unchecked: int = Field(description="Time ran out before these. Call again to go on.")


@dataclass(frozen=True)
class PaperKeys:
    """What a paper's page shows."""

    findings: dict[int, Finding]  # by position
    counts: Counter[Literal["stem", "check", "fail", "degrade", "unchecked", "without_key"]]


@operation(access="teacher", write=True, slow=True)
def check_paper_keys(
    ctx: Context,
    *,
    paper_id: Annotated[Id, Field(description="From import_paper or get_paper.")],
    checks: Annotated[
        list[PlacedCheck] | None,
        Field(max_length=200, description="Checks for questions that an earlier call left undecided."),
    ] = None,
) -> CheckedKeys:
    """Verify every key of a paper by computing it, and mark the contradicted ones on the paper's page.

    No key is changed. Read each question in `contradicted`: the fault may be a misread stem. Then mend it
    with update_question, or give the teacher `view_url`. `undecided` never means wrong.
    """
    started = time.monotonic()
    with ctx.transaction() as tx:
        paper = load_paper(tx, paper_id=paper_id)
        exercises, stored = _exercises(paper), load_key_findings(tx, paper_id=paper_id)
    given = {one.position: one.check for one in checks or []}
    if strays := given.keys() - exercises.keys():
        raise InvalidInput(f"The paper has no question with a key at position {min(strays)}.")
    digests = {position: content_hash(exercise) for position, exercise in exercises.items()}
    # What a check decided stands until another is sent. What was never checked goes first.
    due = [
        at
        for at, digest in digests.items()
        if at in given or digest not in stored or stored[digest].basis != "check"
    ]
    due.sort(key=lambda at: (at not in given, digests[at] in stored))
    found = worker.verify_all([replace(exercises[at], check=given.get(at)) for at in due], started)
    fresh = {
        digests[at]: finding
        for at, finding in reversed(list(zip(due, found, strict=True)))
        if finding != worker.LATE
    }
    for item in (item for section in paper.sections for item in section.items):
        if item.position in digests and set(item.question.unchecked) - {"analysis"}:
            fresh[digests[item.position]] = _MISREAD
    with ctx.transaction(write=True) as tx:
        tx.lock("papers")
        paper = load_paper(tx, paper_id=paper_id)
        current = set(map(content_hash, _exercises(paper).values()))
        kept = {
            digest: one
            for digest, one in (load_key_findings(tx, paper_id=paper_id) | fresh).items()
            if digest in current
        }
        variants.replace_key_findings(tx.db, paper_id, [_row(paper_id, *pair) for pair in kept.items()])
        tx.audit(f"checked the keys of paper {paper_id}")
        return _report(tx, paper, keys_of(paper, kept))


@operation(access="teacher")
def load_key_findings(ctx: Context, *, paper_id: Id) -> dict[str, Finding]:
    """What was last found of a paper's keys, by the hash of each question's content."""
    papers.get_paper(ctx.db, paper_id, viewer_id(ctx))
    return {
        row.content_hash: Finding(row.verdict, row.reason, row.reason_zh, row.computed, row.basis)
        for row in variants.list_key_findings(ctx.db, paper_id)
    }


def keys_of(paper: PaperDetail, stored: dict[str, Finding]) -> PaperKeys:
    exercises = _exercises(paper)
    digests = {position: content_hash(exercise) for position, exercise in exercises.items()} if stored else {}
    keys = PaperKeys({at: stored[digest] for at, digest in digests.items() if digest in stored}, Counter())
    keys.counts.update(
        (one.basis or "stem") if one.verdict == "pass" else one.verdict for one in keys.findings.values()
    )
    keys.counts["unchecked"] = len(exercises) - len(keys.findings)
    keys.counts["without_key"] = paper.question_count - len(exercises)
    return keys


def _exercises(paper: PaperDetail) -> dict[int, Exercise]:
    """Those that have a key, by position."""
    return {
        item.position: _exercise(item, section.title)
        for section in paper.sections
        for item in section.items
        if item.question.answer.strip()
    }


def _exercise(item: Item, heading: str) -> Exercise:
    """Words that may govern the stem go before it, so that it is not read without them."""
    question = item.question
    source = without_labels(f"（{question.source}）") if question.source else ""
    before = [governing_words(heading, question.stem), question.passage, source]
    stem = "\n".join(filter(None, [*before, question.stem]))
    return Exercise(stem, question.answer, {option.label: option.text for option in question.options})


def _row(paper_id: str, digest: str, finding: Finding) -> KeyFinding:
    return KeyFinding(
        paper_id=paper_id,
        content_hash=digest,
        verdict=finding.verdict,
        reason=finding.reason,
        reason_zh=finding.zh,
        computed=finding.computed,
        basis=finding.basis,
    )


def _report(ctx: Context, paper: PaperDetail, keys: PaperKeys) -> CheckedKeys:
    verdicts = [
        KeyVerdict(
            **dict(Verdict.model_validate(keys.findings[item.position], from_attributes=True)),
            position=item.position,
            number=item.number,
            question_id=item.question.id,
        )
        for section in paper.sections
        for item in section.items
        if item.position in keys.findings
    ]
    contradicted = [one for one in verdicts if one.verdict == "fail"]
    return CheckedKeys(
        proved=keys.counts["stem"],
        model_checked=keys.counts["check"],
        contradicted=contradicted,
        undecided=[one for one in verdicts if one.verdict == "degrade"],
        without_key=keys.counts["without_key"],
        unchecked=keys.counts["unchecked"],
        view_url=ctx.url(path_to(paper.paper_id, contradicted[0].position if contradicted else None)),
    )
