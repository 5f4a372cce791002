"""What an import reports."""

from operator import not_

from pydantic import Field

from services.core.schemas import Model, Written


class FormulaCounts(Model):
    found: int
    converted: int


class ImportedQuestion(Model):
    position: int
    number: str
    line: int | None = Field(description="The line that it starts on; null if it is not from the file.")
    question_id: str | None = Field(description="Null in a dry run, for a question that would be new.")
    type: str
    stem_brief: str
    option_count: int
    answer_brief: str
    score: float | None
    reused: bool
    deleted: bool = Field(False, description="Present if it was deleted from the bank.", exclude_if=not_)
    ocr: bool = Field(False, description="Present if OCR read it and nobody has checked it.", exclude_if=not_)


class PaperWarning(Model):
    position: int | None = Field(description="Null when it concerns the paper as a whole.")
    line: int | None = Field(None, description="Its line in get_paper_lines, if it has one.", exclude_if=not_)
    code: str
    message: str
    zh: str = Field(exclude=True)


class ImportedPaper(Written):
    paper_id: str | None = Field(description="Null in a dry run, unless the paper was imported before.")
    name: str
    dry_run: bool
    already_imported: bool
    question_ids: list[str] = Field(description="In the paper's order; empty in a dry run.")
    count: int
    created: int
    reused: int
    revised_ids: list[str] = Field(description="The paper's earlier questions that got a new version.")
    removed_ids: list[str] = Field(description="The questions that the paper no longer has.")
    questions: list[ImportedQuestion]
    formulas: FormulaCounts
    warnings: list[PaperWarning]
    omitted: dict[str, int] = Field(
        default_factory=dict,
        description="How many `questions` or `warnings` are left off the end, if they were too many to send.",
        exclude_if=not_,
    )
