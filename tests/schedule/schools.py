"""School files for tests, and short ways to ask a desk about them."""

from services.schedule.exchange.school_export import export_school


def slot(slot_id, time, **more):
    defaults = {"course_name": "初二数学", "teacher": "李老师", "content": "一次函数", "location": "101"}
    return {"slot_id": slot_id, "time": time, "minutes": 90, "capacity": 8} | defaults | more


def student(name, phone, *slot_ids, course="初二数学"):
    return {"student_name": name, "phone_last4": phone, "course_name": course, "slot_ids": list(slot_ids)}


def small_school():
    english = {"course_name": "初二英语", "teacher": "周老师", "content": "比较级", "location": "201"}
    return {
        "courses": [
            student("张三", "0123", "sat1", "sat2"),
            student("李四", "4567", "sat1"),
            student("李四", "4567", "eng1", course="初二英语"),
            student("王芳", "1111", "sat1"),
            student("王芳", "2222", "wang"),
            student("赵六", None, "sat1"),
            student("新生", "9999"),
        ],
        "slots": [
            slot("sat1", "2027-01-09 10:00", booked=7),
            slot("wang", "2027-01-15 10:00", teacher="王老师", content="勾股定理", location="102", booked=1),
            slot("full", "2027-01-16 10:00", booked=8),
            slot("sun", "2027-01-17 10:00", booked=5),
            slot("last", "2027-01-18 10:00", content="反比例函数", booked=7),
            slot("sat2", "2027-01-23 10:00", content="反比例函数", booked=1),
            slot("eng1", "2027-01-17 11:00", booked=1, **english),
            slot("eng2", "2027-01-24 11:00", booked=0, **english),
        ],
        "requests": [],
    }


def submit(desk, target_date="2027-01-17", name="张三", **more):
    return desk.call("submit_schedule_change", student_name=name, target_date=target_date, **more)


def query(desk, target_date, original_date="2027-01-09", course="初二数学"):
    return desk.call(
        "query_available_slots", course_name=course, original_date=original_date, target_date=target_date
    )


def review(desk, request, decision="approve", **more):
    return desk.call("review_schedule_change", request_id=request["request_id"], decision=decision, **more)


def exported(desk):
    return export_school(desk.context()).model_dump()


def booked(desk, *slot_ids):
    counts = {row["slot_id"]: row["booked"] for row in exported(desk)["slots"]}
    return [counts[slot_id] for slot_id in slot_ids]


def seats_of(desk, name="张三"):
    return [s for row in exported(desk)["courses"] if row["student_name"] == name for s in row["slot_ids"]]


def statuses(desk):
    return [row["status"] for row in exported(desk)["requests"]]
