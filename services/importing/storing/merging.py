"""What a stored question becomes when its file is read another way. A person's edit is never lost."""

import unicodedata
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Any

from services.bank import matching
from services.bank.schemas import Content
from services.importing.lines.source import Entry
from services.richtext import asset_ids

STATEMENT = ("passage", "stem", "options")
_SOLUTION = ("answer", "analysis")


@dataclass
class Merged:
    content: Content
    entry: Entry
    # The fields in which the new reading clashes with an edit, and was left out.
    clashes: list[str]


def merge(entry: Entry, stored: Content, new: Content, *, mending: bool, recalled: bool) -> Merged:
    """Carry what changed between the entry's reading and the new one over to the stored question.

    A person who is `mending` may replace an answer; an import only fills one in. A `recalled` entry was
    read by another release: its spelling may differ, and its answers may be from a file that was not kept.
    """
    base = entry.written or entry.read
    content, read, written = stored.model_copy(), new.model_copy(), base.model_copy()
    clashes, disputed = [], entry.disputed and new.answer == entry.read.answer
    for name in (*STATEMENT, *_SOLUTION):
        was, ours, now = getattr(base, name), getattr(stored, name), getattr(new, name)
        if now == getattr(entry.read, name) or (recalled and was and now and wording(was) == wording(now)):
            continue
        reread = recalled and (name == "analysis" or _ran_on(base.answer, new))
        replaces = (mending or reread) and (now or not recalled)
        if name in _SOLUTION and ours and not (replaces and (entry.made or restated(stored, content))):
            disputed |= name == "answer" and answers_differ(ours, now)
        elif name == "analysis" and disputed:
            pass  # it argues for the other answer
        elif (both := _both(was, ours, now)) is not None:
            setattr(content, name, both)
        else:
            clashes.append(name)
            setattr(read, name, getattr(entry.read, name))
            continue
        setattr(written, name, now)
    if stored.type == base.type and new.type != entry.read.type and (content != stored or not recalled):
        fits = bool(content.options) == bool(new.options) and not disputed
        content.type = written.type = new.type if fits else stored.type
    remembered = replace(entry, read=read, written=None if written == read else written, disputed=disputed)
    return Merged(content, remembered, clashes)


def restated(before: Content, after: Content) -> bool:
    """Whether it asks something else, as opposed to having another solution."""
    return any(getattr(before, name) != getattr(after, name) for name in STATEMENT)


def only_fills(before: Content, after: Content) -> bool:
    return not restated(before, after) and _keeps_solution(before, after)


def only_tidies(before: Content, after: Content) -> bool:
    """Whether all that it loses is what a duplicate may differ in, such as a tag in its stem."""
    return fingerprint_of(before) == fingerprint_of(after) and _keeps_solution(before, after)


def fingerprint_of(content: Content) -> str:
    return matching.fingerprint(content.passage, content.stem, (option.text for option in content.options))


def _keeps_solution(before: Content, after: Content) -> bool:
    return all(getattr(before, name) in ("", getattr(after, name)) for name in _SOLUTION)


def answers_differ(first: str, second: str) -> bool:
    return bool(first and second) and not matching.same_answer(first, second)


def wording(*parts: Any) -> str:
    """Texts and lists of options as they read, whatever their markup, spacing and punctuation."""
    texts = [text for part in parts for text in ([part] if isinstance(part, str) else [o.text for o in part])]
    read = "|".join(matching.wording(matching.search_text([text])) for text in texts)
    signs = (sign for sign in read if sign in "-/" or unicodedata.category(sign)[0] not in "PZ")
    return "".join(signs) + "▯" * sum(len(asset_ids(text)) for text in texts)


def _ran_on(answer: str, new: Content) -> bool:
    """Whether it is the new reading's answer, followed by some of its analysis."""
    whole, start = wording(answer), wording(new.answer)
    return whole.startswith(start) and whole.removeprefix(start) in wording(new.analysis)


def _both(base: Any, ours: Any, theirs: Any) -> Any:
    """The value with both sides' changes to `base`, or None if they meet."""
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    if not isinstance(base, str):
        if not len(base) == len(ours) == len(theirs):
            return None
        texts = [_both(*(option.text for option in three)) for three in zip(base, ours, theirs, strict=True)]
        return (
            None
            if None in texts
            else [o.model_copy(update={"text": t}) for o, t in zip(ours, texts, strict=True)]
        )
    # Line by line, so that no formula is put together from two changes.
    lines, done = base.split("\n"), 0
    merged: list[str] = []
    for start, end, replacement in sorted(_changes(lines, ours) | _changes(lines, theirs)):
        if start < done:
            return None
        merged, done = [*merged, *lines[done:start], *replacement], end
    return "\n".join(merged + lines[done:])


def _changes(lines: list[str], text: str) -> set[tuple[int, int, tuple[str, ...]]]:
    changed = text.split("\n")
    steps = SequenceMatcher(None, lines, changed).get_opcodes()
    return {(start, end, tuple(changed[at:to])) for step, start, end, at, to in steps if step != "equal"}
