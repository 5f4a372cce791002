"""Importing the marks of 5,000 pupils on 30 questions and reporting on them, against 500, on SQLite.

The times are this process's processor time, the best of three, each in a new database.
"""

import random
import tempfile
import time

from tests.exams.school import COLOURS, as_csv, enrol, new_paper
from tests.support.desk import in_process

CLASS_SIZE, CHOICES, WRITTEN = 50, 15, 15


def seconds(size):
    draw = random.Random(0)
    with tempfile.TemporaryDirectory() as home, in_process({"home": home}, over_mcp=False) as desk:
        rows = [["学号", "姓名", "班级", *range(1, CHOICES + WRITTEN + 1)]]
        for group in range(size // CLASS_SIZE):
            pupils = [(f"{group:03}{n:02}", f"学生{group}之{n}") for n in range(CLASS_SIZE)]
            enrol(desk, f"{group + 1}班", *pupils)
            for pupil in pupils:
                marks = [*draw.choices("ABBBCD", k=CHOICES), *draw.choices(range(6), k=WRITTEN)]
                rows.append([*pupil, f"{group + 1}班", *marks])
        asked = [{"stem": f"选择 {n}", "options": COLOURS, "answer": "B"} for n in range(CHOICES)]
        asked += [{"stem": f"解答 {n}"} for n in range(WRITTEN)]
        paper_id, file = new_paper(desk, asked, [5] * len(asked)), desk.upload("成绩.csv", as_csv(rows))
        began = time.process_time()
        exam_id = desk.call("import_marks", paper_id=paper_id, file=file)["exam_id"]
        imported = time.process_time()
        assert desk.call("get_exam_report", exam_id=exam_id)["summary"]["count"] == size
        return time.process_time() - began, imported - began


def main():
    times = {size: min(seconds(size) for _ in range(3)) for size in (500, 5000)}
    for size, (both, importing) in times.items():
        print(f"{size} pupils: import {importing:.2f} s, report {both - importing:.2f} s")
    print(f"ratio {times[5000][0] / times[500][0]:.1f}")


if __name__ == "__main__":
    main()
