"""Telling how a file lays out its tree, and reading it accordingly."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from services.bank.topics import outline
from services.bank.topics.outline import Link, Topic
from services.core.names import fold
from services.core.problems import Problem
from services.sheets import Row, Sheet, Table, decode_text, find_table, read_sheets
from services.sheets.workbooks import OLE, ZIP

_COLUMNS = {
    "id": ["id", "key", "code", "node id", "知识点id", "知识点编号", "节点id",
           "编码", "编号", "代码", "序号"],
    "parent": [
        "parent id", "parent", "pid", "父id", "父级id", "父节点id", "上级id", "父编号", "父级编号",
        "上级编号", "父级编码", "上级编码", "父节点", "父级", "上级", "父知识点", "上级知识点",
    ],
    "title": ["title", "name", "名称", "标题", "知识点名称", "节点名称", "知识点", "topic"],
    "number": ["number", "章节号", "节号", "章节编号"],
    "path": ["path", "route", "路径", "知识点路径", "完整路径"],
    "depth": ["depth", "level", "层级", "级别"],
}  # fmt: skip
_LEVEL_HEADING = re.compile(
    r"第?[一二三四五六七八九\d][级层](?:知识点|目录|标题|分类|考点|主题|名称)?"
    r"|(?:level|lv|l|层级|知识点|级别) ?_?\d"
    r"|(?:学段|学科|科目|版本|教材|年级|学期|册次?|分册|领域|模块|板块"
    r"|单元|章|节|章节|小节|课|课时"
    r"|专题|主题|知识点|考点)(?:名称?|标题)?"
    r"|subject|grade|volume|book|module|unit|chapter|(?:sub)?section|lesson|(?:sub)?topic"
)
_ROWS_ABOVE_HEADER = 30
_FENCE = "```"  # round a tree that was copied from a chat
_SEPARATED = (".csv", ".tsv")
_OUTLINE_LINE = re.compile(r"(?P<indent>[\s│├└─]*)(?:(?P<hashes>#+)\s*|[-*+]\s+|[•·●○▪]\s*)?(?P<title>.*)")
# In an outline with no indentation, how a title is numbered says how deep it lies.
_NUMBERINGS = tuple(
    map(
        re.compile,
        (
            r".{1,3}年级|.*[上下]册$",
            r"第.{1,3}(?:章|单元)|\d+[.、 ](?!\d)",
            r"第.{1,3}[节课](?!时)|\d+\.\d+(?![.\d])",
            r"\d+\.\d+\.\d|第.{1,3}课时",
        ),
    )
)
# Lines lie under every Markdown heading, however little they are indented.
_BELOW_HEADINGS = 100


@dataclass
class Reading:
    layout: str
    topics: list[Topic]
    warnings: list[Problem] = field(default_factory=list)


def read_tree(name: str, data: bytes) -> Reading:
    if not data.startswith((ZIP, OLE)) and not name.lower().endswith(_SEPARATED):
        lines = decode_text(name, data).splitlines()
        if not _is_table(lines):
            return _from_lines([(f"line {at}", line) for at, line in enumerate(lines, 1) if line.strip()])
    sheets = [
        Sheet(sheet.name, [row for row in sheet.rows if not row.cells[0].startswith(_FENCE)])
        for sheet in read_sheets(name, data)
    ]
    outline.require_small(sum(len(sheet.rows) for sheet in sheets))
    headed = ((sheet, reading) for sheet in sheets if (reading := _under_header(sheet)))
    chosen, reading = next(headed, None) or (sheets[0], _without_header(sheets[0].rows))
    if others := [sheet.name for sheet in sheets if sheet is not chosen]:
        reading.warnings.append(
            Problem(
                "other_sheets",
                f"Only the sheet {chosen.name} was read, not {', '.join(others)}.",
                f"只读取了工作表“{chosen.name}”，没有读取：{'、'.join(others)}。",
            )
        )
    return reading


def _is_table(lines: Sequence[str]) -> bool:
    """Whether a text file is a sheet under another name. An outline's titles may hold a comma too."""
    filled = [line.strip() for line in lines if line.strip()]
    return sum(bool(re.search(r"[\t,;]", line)) for line in filled) > len(filled) / 2


def _under_header(sheet: Sheet) -> Reading | None:
    if table := find_table(sheet, _COLUMNS, {"parent", "title"}):
        links = [
            Link(f"row {record.number}", *(record.values[key] for key in ("id", "parent", "title", "number")))
            for record in table.records
            if any(record.values[key] for key in ("id", "parent", "title"))
        ]
        return Reading("parents", outline.from_links(links))
    if table := find_table(sheet, _COLUMNS, {"path"}):
        return Reading("paths", outline.from_paths(_path_column(table)))
    for at, row in enumerate(sheet.rows[:_ROWS_ABOVE_HEADER]):
        levels = [index for index, cell in enumerate(row.cells) if _LEVEL_HEADING.fullmatch(fold(cell))]
        if len(levels) > 1:
            rows = [below for below in sheet.rows[at + 1 :] if below.cells != row.cells]
            ignored = [cell for index, cell in enumerate(row.cells) if cell and index not in levels]
            unread = Problem(
                "unread_columns",
                f"These columns were not read as levels: {', '.join(ignored)}.",
                f"这些列没有当作层级读取：{'、'.join(ignored)}。",
            )
            warnings = [unread] if ignored else []
            return Reading(
                "columns", outline.from_paths(_level_columns(rows, _ranked(row, levels))), warnings
            )
    table = find_table(sheet, _COLUMNS, {"title"})
    return _titles_in_order(table) if table else None


def _ranked(header: Row, levels: list[int]) -> list[int]:
    """Headings that state their level (二级, level 2) are taken in that order, and others from the left."""
    stated = {index: re.search(r"[一二三四五六七八九\d]", header.cells[index]) for index in levels}
    ranks = {index: unicodedata.numeric(rank[0]) for index, rank in stated.items() if rank}
    in_order = iter(sorted(ranks, key=ranks.__getitem__))
    return [next(in_order) if index in ranks else index for index in levels]


def _path_column(table: Table) -> list[tuple[str, list[str]]]:
    paths = {f"row {record.number}": record.values["path"] for record in table.records}
    if any(len(outline.split_path(path)) > 1 for path in paths.values()):
        return [(where, outline.split_path(path)) for where, path in paths.items()]
    # With no arrow anywhere, a slash or a bare > can only be the separator.
    return [(where, list(filter(str.strip, re.split("[/>]", path)))) for where, path in paths.items()]


def _titles_in_order(table: Table) -> Reading:
    """No column names a parent, so the depth, or ids that extend each other (2, 2.1), must show it."""
    rows = [(f"row {record.number}", record.values) for record in table.records if record.values["title"]]
    if rows and all(values["depth"].isdecimal() for _, values in rows):
        lines = ((where, int(values["depth"][:6]), values["title"]) for where, values in rows)
        return Reading("outline", outline.from_indents(lines))
    keys = {values["id"] for _, values in rows} - {""}
    links = []
    for where, values in rows:
        key = values["id"]
        prefix = re.sub(r"[.\-_][^.\-_]*$", "", key)
        number = values["number"] or (key if re.fullmatch(r"[\d.]+", key) else "")
        links.append(Link(where, key, prefix if prefix in keys - {key} else "", values["title"], number))
    if any(link.parent for link in links):
        return Reading("parents", outline.from_links(links))
    return _from_lines([(where, values["title"]) for where, values in rows])


def _without_header(rows: Sequence[Row]) -> Reading:
    if all(len(row.cells) == 1 for row in rows):
        return _from_lines([(f"row {row.number}", row.cells[0]) for row in rows])
    if _has_ids_and_parents(rows):
        raise outline.refusal(
            "the sheet seems to hold ids, under no known header. Head its columns id, parent_id and title",
            "没有认出表头，请把各列命名为“编号”“上级编号”“名称”",
            f"row {rows[0].number}",
        )
    width = max(len(row.cells) for row in rows)
    warning = Problem(
        "no_header",
        "No header was recognised, so every column was read as a level, from the first row on.",
        "没有认出表头，已从第一行起把每一列当作一级。",
    )
    return Reading("columns", outline.from_paths(_level_columns(rows, range(width))), [warning])


def _has_ids_and_parents(rows: Sequence[Row]) -> bool:
    firsts = {row.cells[0] for row in rows} - {""}
    references = sum(len(row.cells) > 2 and row.cells[1] in firsts for row in rows)
    return len(firsts) == len(rows) and references > 0


def _level_columns(rows: Sequence[Row], levels: Sequence[int]) -> Iterator[tuple[str, list[str]]]:
    """Empty cells at the start of a row mean the same as above."""
    above: list[str] = []
    for row in rows:
        cells = [row.cells[index] if index < len(row.cells) else "" for index in levels]
        first = next((index for index, cell in enumerate(cells) if cell), None)
        if first is not None:
            above = (above + [""] * first)[:first] + cells[first:]
            yield f"row {row.number}", [step for cell in above for step in outline.split_path(cell)]


def _from_lines(lines: Sequence[tuple[str, str]]) -> Reading:
    outline.require_small(len(lines))
    lines = [(where, line) for where, line in lines if not line.startswith(_FENCE)]
    paths = [(where, outline.split_path(line)) for where, line in lines]
    flush_left = not any(line[0].isspace() for _, line in lines)
    if flush_left and sum(len(steps) > 1 for _, steps in paths) >= len(lines) / 3 > 0:
        return Reading("paths", outline.from_paths(paths))
    indented = [entry for where, line in lines if (entry := _outline_entry(where, line))[2].strip("-= ")]
    if len({indent for _, indent, _ in indented}) == 1:
        indented = [(where, _numbered_depth(title), title) for where, _, title in indented]
    topics = outline.from_indents(indented)
    flat = len(topics) > 1 and not any(topic.children for topic in topics)
    warning = Problem(
        "flat", "No levels were found: all topics stand side by side.", "没有找到层级，所有知识点都是并列的。"
    )
    return Reading("outline", topics, [warning] if flat else [])


def _outline_entry(where: str, line: str) -> tuple[str, int, str]:
    parts = _OUTLINE_LINE.match(line)
    assert parts is not None  # every part is optional
    spaces = len(parts["indent"].replace("\u3000", "  ").expandtabs(4))
    return where, len(parts["hashes"]) if parts["hashes"] else _BELOW_HEADINGS + spaces, parts["title"]


def _numbered_depth(title: str) -> int:
    depths = (depth for depth, numbering in enumerate(_NUMBERINGS) if numbering.match(fold(title)))
    return next(depths, len(_NUMBERINGS))
