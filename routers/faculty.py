from routers.rest import table
from services.faculty.profiles import get_teacher_full_profile, get_teacher_profile, get_teacher_section
from services.faculty.searching import search_saved_teachers, search_teachers

router = table(
    "faculty",
    ("GET", "/faculty/search", search_teachers),
    ("GET", "/faculty/profile", get_teacher_profile),
    ("GET", "/faculty/section", get_teacher_section),
    ("GET", "/faculty/full-profile", get_teacher_full_profile),
    ("GET", "/faculty/saved", search_saved_teachers),
)
