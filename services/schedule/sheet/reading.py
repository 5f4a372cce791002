"""Reads a timetable file, whichever way each of its sheets is laid out."""

from services.core.problems import Problem
from services.schedule.sheet.grid import read_grid
from services.schedule.sheet.model import Reading
from services.schedule.sheet.rows import read_rows
from services.sheets import read_sheets
from storage.errors import InvalidInput, TooLarge

MOST_SLOTS = 1000
LONGEST_CELL = 2000


def read_timetable(name: str, data: bytes) -> Reading:
    reading, sheets = Reading(), read_sheets(name, data)
    for sheet in sheets:
        if long := next((row for row in sheet.rows if max(map(len, row.cells)) > LONGEST_CELL), None):
            raise InvalidInput(
                f"{sheet.name}, row {long.number}: a cell has more than {LONGEST_CELL} characters.",
                zh=f"第 {long.number} 行有一格超过 {LONGEST_CELL} 个字，不像是课表。",
            )
    unread = [sheet.name for sheet in sheets if not (read_rows(sheet, reading) or read_grid(sheet, reading))]
    if len(unread) == len(sheets):
        raise InvalidInput(
            f"{name} is no timetable that can be read; it begins with {sheets[0].rows[0].cells[:8]}. Give it "
            "the columns 班级, 星期 and 时间, or a row of weekdays over a column of times.",
            zh="看不出这是课表。表头应有“班级、星期、时间”，或者横排星期、竖排上课时间。",
        )
    if len(reading.slots) > MOST_SLOTS:
        raise TooLarge(
            f"{name} has {len(reading.slots)} entries; a timetable may have {MOST_SLOTS}. Split the file.",
            zh=f"一份课表最多 {MOST_SLOTS} 项，请拆分文件。",
        )
    if not (reading.slots or reading.faults):
        reading.warnings.append(Problem("empty", f"{name} has a header but no lessons.", "表里没有课。"))
    reading.warnings += [
        Problem(
            "unread_sheet",
            f"The sheet {each} is no timetable and was not read.",
            f"“{each}”不是课表，没有读取。",
        )
        for each in unread
    ]
    return reading
