"""Storing a changed paper, with what has to follow its questions: pins, warnings and true headings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from services.bank.placing import lay_out
from services.core.context import Context
from services.papers import headings
from services.papers.contents import arranging
from services.papers.contents.arranging import Entry
from services.papers.loading import stored_structure
from storage import given
from storage.papers import Paper


def rewrite(ctx: Context, paper: Paper, entries: Sequence[Entry]) -> None:
    """Questions that have only new scores keep their numbers."""
    titles = {section.position: section.title for section in paper.sections}
    before = [(item, titles[item.section_position]) for item in paper.items]
    with true_headings(paper):
        if before == [(entry.item, entry.section) for entry in entries]:
            if any(item.score != entry.score for item, entry in zip(paper.items, entries, strict=True)):
                paper.fingerprint = None
            for item, entry in zip(paper.items, entries, strict=True):
                item.score = entry.score
        else:
            _lay_out_anew(ctx, paper, entries)


@contextmanager
def true_headings(paper: Paper) -> Iterator[None]:
    """A heading loses its arithmetic once the questions or scores under it change. Printing adds it anew."""
    before = dict(_under_headings(paper))
    yield
    stale = {line for line, rows in _under_headings(paper) if before.get(line, rows) != rows}
    for section in paper.sections:
        lines = section.title.splitlines()
        if stale & {headings.unmarked(line)[1] for line in lines}:
            section.title = "\n".join(
                headings.bare(line) if headings.unmarked(line)[1] in stale else line for line in lines
            )


def _under_headings(paper: Paper) -> Iterator[tuple[str, list[tuple[str, float]]]]:
    """The words of each heading, with the questions and scores under every heading that has them."""
    rows: dict[str, list[tuple[str, float]]] = defaultdict(list)
    for span in stored_structure(paper).spans:
        rows[span.words] += [(paper.items[at].question_id, paper.items[at].score or 0) for at in span.rows]
        rows[span.words] += [("", 0)]  # so that a section that was cut in two has changed
    return ((words, sorted(under)) for words, under in rows.items())


def _lay_out_anew(ctx: Context, paper: Paper, entries: Sequence[Entry]) -> None:
    pins = [entry.item.pinned_version if entry.item else None for entry in entries]
    now_at = {entry.item.position: position for position, entry in enumerate(entries, 1) if entry.item}
    placements = arranging.placements(ctx, entries)
    paper.items.clear()
    paper.sections.clear()
    ctx.db.flush()
    lay_out(paper, placements)
    for item, pin in zip(paper.items, pins, strict=True):
        item.pinned_version = pin
    for warning in [warning for warning in paper.warnings if warning.position]:
        warning.position = now_at.get(warning.position or 0)
        if warning.position is None:
            paper.warnings.remove(warning)
    paper.fingerprint = None
    ctx.db.flush()
    given.replace(ctx.db, paper.id, given.receivers(ctx.db, paper.id), [p.question_id for p in placements])
