"""A roster of 5,000 rows into 100 classes, through a real server, in the server's processor time.

    python -m benchmarks.roster [--sessions N] [BASELINE]

Each row has a phone, a class and an opening balance; each class has N coming sessions, which its students
are booked into. BASELINE is the folder of another checkout, which is measured in the same way.
"""

import argparse

from benchmarks.served import day, processor_seconds, serving
from tests.support.desk import ROOT

ROWS, CLASSES = 5000, 100


def measure(checkout, sessions):
    rows = (f"学生{n},{13800000000 + n},班{n % CLASSES},20\n" for n in range(ROWS))
    with serving(checkout) as (wire, server):
        for n in range(CLASSES):
            details = {"name": f"班{n}", "course_name": f"课程{n % 10}", "teacher": f"老师{n}"}
            group = wire.call("create_teach_target", kind="class", capacity=ROWS // CLASSES, **details)
            weeks = [
                {"date": day(2 + 7 * week), "start": "10:00", "end": "11:00"} for week in range(sessions)
            ]
            if weeks:
                wire.call("schedule_sessions", target_id=group["target_id"], items=weeks)
        file = wire.upload("名单.csv", ("姓名,手机号,班级,剩余课时\n" + "".join(rows)).encode())
        before = processor_seconds(server)
        result = wire.call("import_roster", file=file)
        seconds = processor_seconds(server) - before
    assert (result["created"], result["skipped"]) == (ROWS, [])
    print(f"{checkout}: {seconds:.1f} s for {ROWS} students and {ROWS * sessions} seats", flush=True)
    return seconds


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("baseline", nargs="?")
    parser.add_argument("--sessions", type=int, default=10)
    asked = parser.parse_args()
    seconds = measure(ROOT, asked.sessions)
    if asked.baseline:
        print(f"{measure(asked.baseline, asked.sessions) / seconds:.1f} times as fast as the baseline")


if __name__ == "__main__":
    main()
