"""What an import reports."""

from pydantic import Field

from services.core.schemas import Model, Written


class FormulaCounts(Model):
    found: int
    converted: int


class ImportedQuestion(Model):
    position: int
    number: str
    question_id: str | None = Field(description="Null in a dry run, for a question that would be new.")
    type: str
    stem_brief: str
    option_count: int
    answer_brief: str
    score: float | None
    reused: bool


class PaperWarning(Model):
    position: int | None = Field(description="Null when it concerns the paper as a whole.")
    code: str
    message: str


class ImportedPaper(Written):
    paper_id: str | None = Field(description="Null in a dry run, unless the paper was imported before.")
    name: str
    dry_run: bool
    already_imported: bool
    question_ids: list[str] = Field(description="In the paper's order; empty in a dry run.")
    count: int
    created: int
    reused: int
    questions: list[ImportedQuestion]
    formulas: FormulaCounts
    warnings: list[PaperWarning]
