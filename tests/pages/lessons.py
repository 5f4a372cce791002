from tests.schedule.schools import review, submit


def move_lesson(school, pupil):
    """A leave from `sat1`, and its make-up in `sun`."""
    school.call("update_session", session_id="sat1", action="leave", student_id=pupil)
    review(school, submit(school, original_date="2027-01-09"))
