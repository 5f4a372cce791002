"""An exam's report. Shares run from 0 to 1. A figure that the marks do not define is null."""

import datetime

from pydantic import Field

from services.core.problems import Warnings
from services.core.schemas import Model
from services.exams.entry.schemas import Pupil


class Figures(Model):
    count: int = Field(description="Without the absent.")
    absent: int
    mean: float | None = None
    median: float | None = None
    stdev: float | None = Field(None, description="Of the population.")
    pass_rate: float | None = None
    excellence_rate: float | None = None


class ClassFigures(Figures):
    class_id: str | None = Field(description="Null for a colleague's class, and for pupils of none.")
    name: str


class Band(Model):
    low: float
    high: float = Field(description="Not included, except in the top band.")
    count: int


class Summary(Figures):
    full_score: float
    highest: float | None
    lowest: float | None
    alpha: float | None = Field(description="Cronbach's.")
    pass_score: float
    excellence_score: float
    bands: list[Band]
    classes: list[ClassFigures] = Field(description="All that sat it, whatever `class_id` is.")


class PartFigures(Model):
    number: str
    full_score: float | None
    mean: float
    score_rate: float | None


class QuestionFigures(Model):
    number: str = Field(description="As on most pupils' papers. 1-10 is a block with one mark.")
    question_id: str | None = Field(description="Null for a block.")
    stem_brief: str
    count: int
    full_score: float
    mean: float
    score_rate: float
    discrimination: float | None = Field(description="The top 27%'s score rate less the bottom 27%'s.")
    item_rest_correlation: float | None
    key: str
    options: dict[str, int] = Field(description="How many chose each. Empty if choices were not entered.")
    common_wrong: str = Field(description="The wrong choice that most made.")
    parts: list[PartFigures]
    lost_count: int
    lost_marks: list[str] = Field(description="The ids of your students who did, the greatest loss first.")


class TopicFigures(Model):
    knowledge_id: str
    name: str
    numbers: list[str]
    full_score: float
    mean: float
    score_rate: float


class Earlier(Model):
    exam_id: str
    name: str
    date: datetime.date
    score: float
    full_score: float
    class_mean: float | None


class StudentFigures(Pupil):
    student_no: str
    class_name: str
    score: float
    rank: int = Field(description="Among all who sat it. Equal scores share a rank.")
    class_rank: int
    trend: list[Earlier] = Field(description="Their last exams in this subject, oldest first; then this one.")


class ExamReport(Model):
    exam_id: str
    paper_id: str | None
    name: str
    date: datetime.date
    class_name: str
    warnings: Warnings
    summary: Summary
    questions: list[QuestionFigures]
    topics: list[TopicFigures] = Field(description="The most marks lost first.")
    unlabelled_score: float = Field(description="The marks of questions without a topic.")
    students: list[StudentFigures] = Field(description="Yours, by rank.")
    absent: list[Pupil]
    view_url: str
