"""Importing several files at once, each paper with the answer key that came with it."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

from services.bank.origin import Origin
from services.core.context import Context
from services.core.operation import operation
from services.core.problems import Problem
from services.core.schemas import Id
from services.documents.scans.opening import SUFFIXES
from services.importing.converting.albums import by_name, paper_and_key
from services.importing.converting.scanning import StillReading
from services.importing.papers import OnlyAKey, import_file
from services.importing.schemas import ImportedPaper
from storage.errors import AppError, InvalidInput

_KEY = (
    r"答案|解析(?!几何|式)|详解|解答(?!题)|评分(?:标准|细则|参考)|教师[版用]"
    r"|(?<![a-z])(?:answers?|keys?|solutions?)(?![a-z])"
)
_SAYS_KEY = re.compile(_KEY)
# A paper with its answers, or without them.
_SAYS_PAPER = re.compile(r"(?<!答案)(?<!解析)[无有及含附带和与](?:参考|标准)?(?:答案|解析)")
_IDLE = re.compile(
    rf"(?:无|没有|不?[含带]|附)?(?:参考|标准)?(?:{_KEY})|学生[版用]|原卷|试[题卷]|题目|[及与和版卷]"
    r"|(?<![a-z])(?:questions?|paper|and)(?![a-z])|[\W_]"
)
# A shorter title is found inside others by chance.
_TELLING = 6


@dataclass(frozen=True, eq=False)
class Sent:
    # Its name, with its folder if it has one.
    path: PurePath
    file: str
    # When it is a photo, those of the further pages.
    more: tuple["Sent", ...] = ()

    @property
    def more_files(self) -> list[str]:
        return [photo.file for photo in self.more]

    @property
    def name(self) -> str:
        return self.path.name + f" 等 {len(self.more) + 1} 张照片" * bool(self.more)


@dataclass
class Outcome:
    sent: Sent
    paper: ImportedPaper | None = None
    error: AppError | None = None
    key: Sent | None = None
    # The key was taken because no other paper came with it, not for its name or title.
    guessed: bool = False


@operation(access="teacher", write=True, slow=True)
def import_one_of_many(
    ctx: Context,
    *,
    file: str,
    answer_file: str | None = None,
    more_files: list[str] | None = None,
    more_answer_files: list[str] | None = None,
    guessed: bool = False,
    knowledge_id: Id | None = None,
    dry_run: bool = False,
) -> ImportedPaper:
    """import_paper, which also leaves a warning on the paper when its answer file is a guess."""
    doubt = Problem(
        "key_guessed",
        "Neither its name nor its title matches this paper's; it was taken because the two came together. "
        "Check that the answers fit.",
        "它的文件名和标题都与本卷对不上，只因一起导入才配在一起，请核对答案是否属于本卷。",
    )
    files, answers = paper_and_key(file, more_files, answer_file, more_answer_files)
    return import_file(
        ctx, files, answers, "", knowledge_id, Origin(), False, dry_run, doubt if guessed else None
    )


def arguments_for(sent: Sent, key: Sent | None) -> dict[str, Any]:
    answers = {"answer_file": key.file, "more_answer_files": key.more_files} if key else {}
    return {"file": sent.file, "more_files": sent.more_files, **answers}


def gather_photos(files: Sequence[Sent], *, keys_apart: bool = True) -> list[Sent]:
    """A folder's photos are one paper, in the order of their names. Those named as a key are its key."""
    albums: dict[object, list[Sent]] = {}
    for sent in files:
        is_photo, is_key = sent.path.suffix.lower() in SUFFIXES, keys_apart and _is_key(_fold(sent.path.stem))
        albums.setdefault((sent.path.parent, is_key) if is_photo else sent, []).append(sent)
    ordered = (sorted(album, key=lambda sent: by_name(sent.path.stem)) for album in albums.values())
    return [replace(first, more=tuple(others)) for first, *others in ordered]


def import_together(files: Sequence[Sent], run: Callable[..., ImportedPaper]) -> Iterator[Outcome]:
    """An outcome for each paper, and for each file that fails. `run` calls `import_one_of_many`.

    Keys are paired by name first. A file that then turns out to hold only answers goes to the paper with
    its title, and that paper gets a second outcome, in place of its first.
    """

    def attempt(sent: Sent, key: Sent | None = None, *, guessed: bool = False) -> Outcome:
        try:
            paper = run(**arguments_for(sent, key), guessed=guessed)
        except StillReading:
            raise
        except AppError as error:
            return Outcome(sent, error=error)
        return Outcome(sent, paper, key=key, guessed=guessed)

    keys = _pair_by_name(files)
    done: list[Outcome] = []
    loose: list[tuple[Sent, OnlyAKey]] = []
    # A named key is tried by itself only if its paper could not take it.
    for sent in sorted(files, key=lambda sent: sent in keys.values()):
        if any(outcome.key is sent for outcome in done):
            continue
        outcome = attempt(sent, keys.get(sent))
        if outcome.error and sent in keys:
            outcome = attempt(sent)
        if isinstance(outcome.error, OnlyAKey):
            loose.append((sent, outcome.error))
        else:
            done.append(outcome)
            yield outcome
    for key, error in loose:
        first, guessed = _paper_for(key, error.title, done, [other for other, _ in loose])
        second = first and attempt(first.sent, key, guessed=guessed)
        if first and first.paper and second and second.paper:
            first.key, paper = key, second.paper
            paper.created, paper.reused = first.paper.created, first.paper.reused
            yield second
        else:
            yield Outcome(key, error=second.error if second else _unpaired(key, error, done))


def _pair_by_name(files: Sequence[Sent]) -> dict[Sent, Sent]:
    """Each paper's key. One in the paper's own folder and format is preferred; a tie pairs nothing."""
    names = {sent: _fold(sent.path.stem) for sent in files}
    keys: dict[str, list[Sent]] = {}
    papers: dict[str, list[Sent]] = {}
    for sent, name in names.items():
        # A photo's name says little, and a folder has one paper of them.
        gist = "" if sent.path.suffix.lower() in SUFFIXES else _gist(name)
        (keys if _is_key(name) else papers).setdefault(gist, []).append(sent)
    pairs = {}
    for gist, same in papers.items():
        named = keys.get(gist, [])
        for paper in same:
            near = [key for key in named if key.path.parent == paper.path.parent]
            alike = [key for key in near if key.path.suffix == paper.path.suffix]
            anywhere = named if gist and len(same) == 1 else []
            if len(chosen := alike or near or anywhere) == 1:
                pairs[paper] = chosen[0]
    return pairs


def _paper_for(key: Sent, title: str, done: list[Outcome], loose: list[Sent]) -> tuple[Outcome | None, bool]:
    """The paper that a key's name or title points to, or else the only one beside it, which is a guess."""
    ours = {_gist(_fold(name)) for name in (title, key.path.stem)} - {""}

    def matches(outcome: Outcome, same: Callable[[str, str], bool]) -> bool:
        theirs = [
            _gist(_fold(name))
            for name in (outcome.sent.path.stem, outcome.paper.name if outcome.paper else "")
        ]
        return any(same(one, other) for one in ours for other in theirs)

    for same in (str.__eq__, _holds):
        if named := [outcome for outcome in done if matches(outcome, same)]:
            free = len(named) == 1 and named[0].paper and not named[0].key
            return named[0] if free else None, False
    beside = [outcome for outcome in done if outcome.sent.path.parent == key.path.parent and not outcome.key]
    alone = sum(other.path.parent == key.path.parent for other in loose) == 1
    return beside[0] if alone and len(beside) == 1 and beside[0].paper else None, True


def _holds(one: str, other: str) -> bool:
    """One title is the end of the other, as when only one of them names the school."""
    short, long = sorted((one, other), key=len)
    return len(short) >= _TELLING and long.endswith(short)


def _unpaired(key: Sent, error: OnlyAKey, done: list[Outcome]) -> AppError:
    if not any(outcome.paper for outcome in done):
        return error
    return InvalidInput(
        f"{key.path.name} holds only answers, and neither its name nor its title says whose, "
        "so it was not used. Import that paper again with this as its answer file.",
        zh="这个文件只有答案，从文件名和标题看不出属于哪份试卷，所以没有使用。请把它和那份试卷单独再导入一次。",
    )


def _is_key(name: str) -> bool:
    return bool(_SAYS_KEY.search(name)) and not _SAYS_PAPER.search(name)


def _fold(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def _gist(name: str) -> str:
    """What a paper's name and its key's have in common."""
    return _IDLE.sub("", name)
