"""Where a question comes from: subject, school stage, year and source, and what a title says of them.

Inputs, results, edits and filters all take these fields from `Origin`. CONTRIBUTING.md says how to add one.
"""

import re
import unicodedata
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field

from services.bank.stems import year_of
from services.core.names import fold
from services.core.schemas import Model, labelled
from services.richtext import plain_text

STAGE_NAMES = {"primary": "小学", "junior": "初中", "senior": "高中", "university": "大学"}

# Any name may be a subject; these have other spellings, and are looked for in titles.
_SUBJECTS = {
    "语文": "语文|chinese",
    "数学": "数学|奥数|[理文]数|math(?:s|ematics)?",
    "英语": "英语|english",
    "物理": "物理学?|physics",
    "化学": "(?<![强优深变文转简内细绿])化学|chemistry",
    "生物": "(?<![学招新微])(?<!(?<![高中会联月])考)生物(?!理)学?|biology",
    "历史": "历史|history",
    "地理": "地理|geography",
    "政治": "(?:思想)?政治|道德与法治|道法|思想品德|politics",
    "信息技术": "信息(?:技术|科技)",
}
_SUBJECT = {name: re.compile(f"(?<![a-z])(?:{words})(?![a-z])") for name, words in _SUBJECTS.items()}
# A grade or an examination says more than the name of the school, as in 北京大学附属中学 or 实验小学.
_STAGES = (
    {
        "primary": "(?<![十高初大])[一二三四五六1-6]年级|小升初|(?<![高初])[一二三四五六][上下](?![学午])",
        "junior": "[七八九7-9]年级|[七八九][上下]|初中?[一二三四]|(?<![期高初])中考|初中(?:学业|毕业)",
        "senior": "(?<!提)高中?[一二三]|(?<!提)高考|普通高等学校招生|高中学业|必修",
        "university": "考研|研究生|专升本",
    },
    {
        "primary": "(?<!中)小学",
        "junior": "初中|初级中学",
        "senior": "(?<!提)高中|高级中学",
        "university": "(?:大学|学院)(?!.*(?:附|中学))|高等数学",
    },
)
_SCHOOL_YEAR = re.compile(
    r"(?<!\d)20\d\d\s*[-—–~至/]+\s*(?:20)?(\d\d)\s*学?年.*(?:第二学期|下学?期|\(下\)|春)"
)
_OCCASION = re.compile("期[中末]|[中高月联统会模]考|[一二三]模|模拟|真题|质检|调研|竞赛|联赛|考试|检测|测试")
_PLACE = re.compile(r"[\u4e00-\u9fff]{2}(?:[省市区县]|中学|学校|大学|学院|附[中小])|全国")
_EDITION = re.compile(
    r"\.(?:docx?|pdf|rtf|odt|txt|md|xlsx?|csv|xml)$|^精品解析[:：]|^[\[【]试卷名称?[\]】]"
    r"|[(（【\[][^()（）【】\[\]]{0,8}(?:版|答案|解析)[)）】\]]|[及含附带](?:参考)?答案(?:解析)?$",
    re.IGNORECASE,
)
_SOURCE_LENGTH = 200


def _usual_name(subject: str) -> str:
    return next((name for name, known in _SUBJECT.items() if known.fullmatch(fold(subject))), subject.strip())


Subject = Annotated[
    str, Field(max_length=50, description="The subject, such as 数学 or 物理."), AfterValidator(_usual_name)
]
Stage = Annotated[
    Literal["primary", "junior", "senior", "university"] | None,
    labelled({name: stage for stage, name in STAGE_NAMES.items()}),
    Field(description="The school stage: 小学, 初中, 高中 or 大学."),
]
Year = Annotated[int | None, Field(ge=1, le=9999, description="The year in which it was set.")]
Source = Annotated[str, Field(max_length=1000, description="Where it was set, such as 2024·杭州期末.")]


class Origin(Model):
    subject: Subject = ""
    stage: Stage = None
    year: Year = None
    source: Source = ""

    def within(self, paper: "Origin") -> Self:
        """A copy with what it lacks taken from its paper. One with its own source gets no year."""
        foreign = {"year"} if self.source not in ("", paper.source) else set()
        lacking = origin_of(paper).keys() - origin_of(self).keys() - foreign
        return self.model_copy(update={name: getattr(paper, name) for name in lacking})


def origin_of(record: object) -> dict[str, Any]:
    """The fields of `Origin` that a model or a stored question has a value for."""
    return {name: value for name in Origin.model_fields if (value := getattr(record, name))}


def read_origin(title: str) -> Origin:
    """What a title does not say, or says in two ways, is left empty. 理综 and 科学 are no single subject."""
    words = re.sub(r"(?<![a-z\d])\s+|\s+(?![a-z\d])", "", unicodedata.normalize("NFKC", title).lower())
    subjects = [name for name, spelling in _SUBJECT.items() if spelling.search(words)]
    second_term = _SCHOOL_YEAR.search(words)
    year = 2000 + int(second_term[1]) if second_term else year_of(words)
    names_exam = _OCCASION.search(words) and (year or _PLACE.search(words))
    return Origin(
        subject=subjects[0] if len(subjects) == 1 else "",
        stage=_stage(words),
        year=year,
        source=" ".join(_EDITION.sub("", plain_text(title)).split())[:_SOURCE_LENGTH] if names_exam else "",
    )


def _stage(words: str) -> str | None:
    for evidence in _STAGES:
        if stages := [stage for stage, pattern in evidence.items() if re.search(pattern, words)]:
            return stages[0] if len(stages) == 1 else None
    return None
