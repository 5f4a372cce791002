from storage.errors import AppError, NotFound


class TeacherNotFound(NotFound):
    code = "TEACHER_NOT_FOUND"


class SectionNotFound(NotFound):
    code = "SECTION_NOT_FOUND"


class CacheMiss(NotFound):
    code = "CACHE_MISS"


class SearchUnavailable(AppError):
    code, status = "SEARCH_UNAVAILABLE", 409


class InvalidCursor(AppError):
    code, status = "INVALID_CURSOR", 422


class CursorExpired(AppError):
    code, status = "CURSOR_EXPIRED", 410
