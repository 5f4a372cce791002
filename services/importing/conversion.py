"""The slow half of an import: from the bytes of a paper to its questions. Runs in a worker process."""

from dataclasses import dataclass, field, replace

from services.documents.model import Document, Image
from services.documents.reading import read_document
from services.files.schemas import InputFile
from services.importing.splitting import paper_lines, split_lines
from services.importing.splitting.model import SplitPaper
from storage.errors import AppError


@dataclass
class ConvertedPaper:
    """`split.warnings` holds the warnings of every step."""

    split: SplitPaper
    images: dict[str, Image] = field(default_factory=dict)
    formulas_found: int = 0
    formulas_converted: int = 0


def convert_paper(paper_file: InputFile, answer_file: InputFile | None) -> ConvertedPaper:
    paper = read_document(paper_file.name, paper_file.data)
    answers = _read_answers(answer_file) if answer_file else Document()
    lines = paper_lines(paper, answers if answer_file else None)
    split = split_lines(lines)
    positions = {(line.in_key_file, line.source.number): line.position for line in lines if line.position}
    split.warnings += [replace(w, position=positions.get((False, w.line or 0))) for w in paper.warnings]
    split.warnings += [replace(w, position=positions.get((True, w.line or 0))) for w in answers.warnings]
    return ConvertedPaper(
        split,
        images=paper.images | answers.images,
        formulas_found=paper.formulas_found + answers.formulas_found,
        formulas_converted=paper.formulas_converted + answers.formulas_converted,
    )


def _read_answers(file: InputFile) -> Document:
    try:
        return read_document(file.name, file.data)
    except AppError as error:
        raise type(error)(f"answer_file: {error.message}", zh=error.zh and f"答案文件：{error.zh}") from error
