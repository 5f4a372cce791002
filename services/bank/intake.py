"""The one way into the bank: a question is tidied, what it leaves out is inferred, and it is checked."""

from typing import Annotated

from pydantic import Field

from services.bank import checks, fields, stems, tidying
from services.bank.origin import Origin, origin_of
from services.bank.saving import NewQuestion
from services.bank.schemas import Content
from services.core.problems import Problem
from services.core.schemas import Id

ExternalKey = Annotated[
    Id | None, Field(description="Your own id for it. Sending other content under a known key is an error.")
]


class QuestionInput(Origin):
    stem: fields.Stem
    options: fields.Options = Field(default_factory=list)
    type: fields.Kind = None
    answer: fields.Answer = ""
    analysis: fields.Analysis = ""
    passage: fields.Passage = ""
    score: fields.Score = None
    difficulty: fields.Level = None
    knowledge_ids: fields.Topics = Field(default_factory=list)
    knowledge_id: Annotated[Id | None, Field(description="Short for `knowledge_ids` with one id.")] = None
    topic_names: Annotated[
        fields.Tags,
        Field(description="Topics by name. A name that fits no topic, or several, becomes a tag."),
    ] = Field(default_factory=list)
    tags: fields.Tags = Field(default_factory=list)
    status: fields.Status = "published"
    shared: fields.Shared = False
    external_key: ExternalKey = None
    number: Annotated[str, Field(max_length=20, description="Its printed number in the paper.")] = ""
    section: Annotated[str, Field(max_length=1000, description="The heading above it in the paper.")] = ""
    position: Annotated[
        int | None, Field(description="Not used: order is the list's. Lets parsed questions pass unchanged.")
    ] = None


def draft_from(
    given: QuestionInput,
    knowledge_id: str | None = None,
    *,
    usual_type: str | None = None,
    usual_score: float | None = None,
) -> NewQuestion:
    """Raises InvalidInput for an empty stem, or for two options with one letter.

    A field that is given wins over a tag in the stem, and a tag over `usual_type` and `usual_score`: pass
    there what a heading says of all its questions. A tag or usual type that does not fit the options is
    passed over. `knowledge_id` is the topic for a question that names none.
    """
    typed = tidying.tidy_text(given.stem)
    tags = stems.take_tags(typed, given.source.strip())
    options = tidying.tidy_options(given.options)
    # Options may be all that a listening question prints.
    stem = tags.stem or (stems.EMPTY_BRACKET if typed and options else "")
    tidying.require_stem(stem)
    stem, answer = tidying.settle_answer(stem, options, tidying.tidy_answer(given.answer, options))
    topics = tuple(filter(None, (given.knowledge_id, *given.knowledge_ids)))
    return NewQuestion(
        **{"year": stems.year_of(tags.source), **origin_of(given), "source": tags.source},
        type=given.type or tidying.infer_type(stem, options, answer, stated=(tags.type, usual_type)),
        stem=stem,
        options=options,
        answer=answer,
        analysis=tidying.tidy_text(given.analysis),
        passage=tidying.tidy_text(given.passage),
        score=next((score for score in (given.score, tags.score) if score is not None), usual_score),
        difficulty=given.difficulty,
        knowledge_ids=topics or ((knowledge_id,) if knowledge_id else ()),
        topic_names=tuple(given.topic_names),
        tags=tuple(given.tags),
        status=given.status,
        shared=given.shared,
    )


def problems_of(content: Content) -> list[Problem]:
    """What a teacher would find wrong with the printed question. Each code is in `checks.CODES`."""
    return list(dict.fromkeys(problem for check in checks.ALL for problem in check(content)))
