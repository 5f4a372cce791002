"""The slow half of an import: from the bytes of a paper to its questions. Runs in a worker process."""

import hashlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from services.core.problems import Problem
from services.documents.builder import LOST_FORMULA, LOST_PICTURE
from services.documents.formats import read_document
from services.documents.model import Document, Image
from services.documents.scans.model import PagesUnread, Scans
from services.documents.scans.opening import is_picture
from services.documents.scans.photos import read_photos
from services.files.schemas import InputFile
from services.importing.converting.albums import photos_in
from services.importing.lines.source import Reading, Source
from services.importing.lists import read_list
from services.importing.splitting import paper_lines, split_lines
from services.importing.splitting.model import SplitPaper
from services.importing.splitting.roles import PaperLine
from storage.errors import AppError

CONVERSION_SECONDS = 120


@dataclass
class ConvertedPaper:
    """`split.warnings` holds the warnings of every step."""

    source: Source
    split: SplitPaper
    images: dict[str, Image]


class Unread(Exception):
    """The pages that OCR must read first: those of the paper, and those of its key."""

    def __init__(self, pages: list[list[int]]) -> None:
        self.pages = pages


def convert_paper(
    paper_file: InputFile, answer_file: InputFile | None, scans: Sequence[Scans] | None = None
) -> ConvertedPaper:
    """`scans` are the pages of each file that have been read; None if OCR is not to be had."""
    unread: list[list[int]] = [[], []]

    def read(file: InputFile, which: int) -> Document:
        own, photos = scans[which] if scans else None, photos_in(file.data)
        try:
            if photos and own is not None:
                return read_photos(len(photos), own, names=[photo.name for photo in photos])
            return read_document(file.name, photos[0].data if photos else file.data, own)
        except PagesUnread as pages:
            unread[which] = list(pages.args)
            return Document()
        except AppError as error:
            if not which:
                raise
            raise type(error)(
                f"answer_file: {error.message}", zh=error.zh and f"答案文件：{error.zh}"
            ) from error

    is_photos = is_picture(paper_file.data) or photos_in(paper_file.data)
    listed = None if is_photos else read_list(paper_file.name, paper_file.data)
    if listed:
        paper = Document([line.source for line in listed.lines], listed.images, warnings=listed.warnings)
    else:
        paper = read(paper_file, 0)
    key = read(answer_file, 1) if answer_file else None
    if any(unread):
        raise Unread(unread)
    source = Source(
        _reading(paper_file, paper, scans[0] if scans else {}),
        _reading(answer_file, key, scans[1] if scans else {}) if answer_file and key else None,
        with_key(listed.lines, paper_lines(Document(), key)) if listed else paper_lines(paper, key),
    )
    return ConvertedPaper(source, split_source(source), paper.images | (key.images if key else {}))


def with_key(lines: list[PaperLine], key_lines: list[PaperLine]) -> list[PaperLine]:
    free = max((line.number for line in lines), default=0) + 1
    return [*lines, *(replace(line, number=number) for number, line in enumerate(key_lines, free))]


def split_source(source: Source) -> SplitPaper:
    """Give each line its role, and put the readers' warnings at the questions that their lines are in."""
    split = split_lines(source.lines)
    split.warnings += _placed(source.paper.problems, [line for line in source.lines if not line.in_key_file])
    split.warnings += [
        replace(problem, message=f"In the answer file: {problem.message}", zh=f"答案文件：{problem.zh}")
        for problem in _placed(
            source.key.problems if source.key else [], [line for line in source.lines if line.in_key_file]
        )
    ]
    return split


def _reading(file: InputFile, document: Document, scans: Scans) -> Reading:
    return Reading(
        file.name,
        hashlib.sha256(file.data).hexdigest(),
        hashlib.sha256(document.text.encode()).hexdigest(),
        document.formulas_found,
        document.formulas_converted,
        document.warnings,
        any(line.box for line in document.lines),
        {number: hashlib.sha256(page.jpeg).hexdigest() for number, page in scans.items()},
    )


def _placed(problems: list[Problem], lines: list[PaperLine]) -> Iterator[Problem]:
    """A paragraph may be cut among questions: unless its text shows which is meant, each is told."""
    paragraphs: dict[int, list[PaperLine]] = defaultdict(list)
    for line in lines:
        paragraphs[line.source.number].append(line)
    starts = sorted(paragraphs)
    for problem in problems:
        if problem.line is None or not starts:
            yield replace(problem, line=None)
            continue
        pieces = paragraphs[starts[max(bisect_right(starts, problem.line) - 1, 0)]]
        signs = (LOST_PICTURE, "(asset:") if "picture" in problem.code else (LOST_FORMULA, "$")
        marked = ([piece for piece in pieces if sign in piece.source.text] for sign in signs)
        first = {piece.position: piece.number for piece in reversed(next(filter(None, marked), pieces))}
        yield from (replace(problem, line=line, position=at) for at, line in reversed(first.items()))
