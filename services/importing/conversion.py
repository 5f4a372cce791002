"""The slow half of an import: from the bytes of a paper to its questions. Runs in a worker process."""

from dataclasses import dataclass, field

from services.documents.model import Document, Image
from services.documents.reading import read_document
from services.files.schemas import InputFile
from services.importing.splitting import split_paper
from services.importing.splitting.model import SplitPaper, SplitQuestion, SplitWarning
from services.richtext import formulas, katex_errors
from storage.errors import AppError

_QUOTED_LATEX = 80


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
    split = split_paper(paper.text, answers.text if answer_file else None)
    split.warnings += [
        SplitWarning(split.position_at(w.line), w.code, w.message, w.zh) for w in paper.warnings
    ]
    split.warnings += [
        SplitWarning(None, w.code, f"In the answer file: {w.message}", f"答案文件：{w.zh}")
        for w in answers.warnings
    ]
    split.warnings += [warning for question in split.questions for warning in _undrawable(question)]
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


def _undrawable(question: SplitQuestion) -> list[SplitWarning]:
    options = (option.text for option in question.options)
    texts = [question.passage, question.stem, *options, question.answer, question.analysis]
    used = list(dict.fromkeys(latex for text in texts for latex in formulas(text)))
    return [
        SplitWarning(
            question.position,
            "formula_unprintable",
            f"The formula ${latex[:_QUOTED_LATEX]}$ cannot be drawn ({error}); its source is shown instead.",
            f"公式无法显示，已保留源码：{latex[:_QUOTED_LATEX]}",
        )
        for latex, error in zip(used, katex_errors(used), strict=True)
        if error
    ]
