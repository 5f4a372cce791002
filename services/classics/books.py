"""The nine books, and how a place in them is cited."""

from services.classics.folding import fold
from services.classics.schemas import Citation
from services.classics.variants import variants_of
from services.core.context import Context
from storage.classics.corpus import Paragraph
from storage.errors import InvalidInput

TITLES = {
    "lunyu": "论语",
    "mengzi": "孟子",
    "zuozhuan": "左传",
    "lushi-chunqiu": "吕氏春秋",
    "shiji": "史记",
    "hanshu": "汉书",
    "houhanshu": "后汉书",
    "sanguozhi": "三国志",
    "zizhitongjian": "资治通鉴",
}
_OTHER_TITLES = {
    "通鉴": "zizhitongjian",
    "春秋左传": "zuozhuan",
    "左氏春秋": "zuozhuan",
    "吕览": "lushi-chunqiu",
}


def book_slug(given: str) -> str:
    for name, slug in (_OTHER_TITLES | {n: s for s, title in TITLES.items() for n in (s, title)}).items():
        if fold(name) == fold(given):
            return slug
    known = ", ".join(f"{slug} ({title})" for slug, title in TITLES.items())
    raise InvalidInput(f"There is no book {given!r}. The books are: {known}.", zh="这里没有收录这部书。")


def cite_chapter(ctx: Context, book: str, seq: int, title: str) -> Citation:
    link = ctx.url(f"/classics/{book}/{seq}")
    return Citation(book=TITLES[book], chapter=title, text=f"{TITLES[book]}·{title}", view_url=link)


def cite(ctx: Context, paragraph: Paragraph, through: int | None = None, *, quoting: str = "") -> Citation:
    first, last = paragraph.para, through or paragraph.para
    numbers, marked = (f"{first}–{last}", f"{first}&to={last}") if last > first else (first, first)
    return Citation(
        book=TITLES[paragraph.book],
        chapter=paragraph.chapter,
        para_start=first,
        para_end=last,
        text=f"{TITLES[paragraph.book]}·{paragraph.chapter} 段 {numbers}",
        view_url=ctx.url(f"/classics/{paragraph.book}/{paragraph.seq}?para={marked}#p{first}"),
        variants=variants_of(paragraph, quoting),
    )


def passage_slug(paragraph: Paragraph) -> str:
    return f"{paragraph.book}-{paragraph.seq}-{paragraph.para}"


def year_label(year: int) -> str:
    return f"公元前{-year}年" if year < 0 else f"公元{year}年"
