import csv
import io

import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from services.sheets import find_table, read_sheets, write_workbook
from storage.errors import InvalidInput, TooLarge

COLUMNS = {"name": ["姓名", "name"], "phone": ["手机号", "phone"], "class": ["班级"]}
NAMES = st.text("张王李赵刘陈伟芳娜敏静丽强磊军洋勇艳杰娟涛明喆淼", min_size=2, max_size=3)


def records(data):
    table = find_table(read_sheets("名单", data)[0], COLUMNS, {"name"})
    return [(r.values["name"], r.values["phone"], r.values["class"]) for r in table.records]


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


@given(
    st.lists(st.tuples(NAMES, st.from_regex(r"[0-9]{4,11}", fullmatch=True)), min_size=1, max_size=4),
    st.sampled_from(["utf-8", "utf-8-sig", "gbk", "utf-16"]),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([[], [["初二名单, 秋季"], []]]),
)
def test_text_reads_alike_however_it_was_saved(people, encoding, separator, ending, title):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator=ending).writerows(
        [*title, ["姓 名", "手机号（非必填）"], [], *people]
    )
    assert records(file.getvalue().encode(encoding)) == [(*person, "") for person in people]


def test_xlsx_fills_merged_cells_and_keeps_shown_zeros():
    book = Workbook()
    for row in (["名单"], ["班级", "NAME", "Phone"], ["一班", "张三", 13800000075], [None, "李四", 12]):
        book.active.append(row)
    book.active.merge_cells("A1:C1")
    book.active.merge_cells("A3:A4")
    book.active["C4"].number_format = "0000"
    assert records(saved(book)) == [("张三", "13800000075", "一班"), ("李四", "0012", "一班")]


def test_xls_fills_merged_cells():
    book = xlwt.Workbook()
    sheet = book.add_sheet("名单")
    for row, line in enumerate([["姓名", "手机号", "班级"], ["张三", 13800000075], ["李四", "0012"]], 2):
        for column, value in enumerate(line, 1):
            sheet.write(row, column, value)
    sheet.write_merge(3, 4, 3, 3, "一班")
    assert records(saved(book)) == [("张三", "13800000075", "一班"), ("李四", "0012", "一班")]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"PK\x03\x04cut", "cut off"),
        (b"<html><table>", "web page"),
        (b'name,phone\n"a,1\nb,2\n', "row 2"),
    ],
)
def test_unreadable_file_names_its_cause(data, cause):
    with pytest.raises(InvalidInput, match=cause):
        read_sheets("名单", data)


def test_a_far_cell_is_refused_without_building_the_grid():
    book = Workbook()
    book.active["XFD1048576"] = "x"
    with pytest.raises(TooLarge, match="columns"):
        read_sheets("名单", saved(book))


def test_written_text_is_never_a_formula():
    sheet = load_workbook(io.BytesIO(write_workbook({"名单": [["姓名", "课时"], ["=1+1\x07", 1.5]]})))["名单"]
    assert [(cell.value, cell.data_type) for cell in sheet[2]] == [("=1+1", "s"), (1.5, "n")]
