"""The one error family. It lives here so that queries can raise it too."""

from typing import ClassVar


class AppError(Exception):
    """A failure that a caller can act on: the message names the cause and the fix.

    `zh` is the same in Chinese, for failures that a teacher can meet on a page.
    """

    code: ClassVar[str] = "INTERNAL"
    status: ClassVar[int] = 500
    retryable: ClassVar[bool] = False

    def __init__(self, message: str, *, zh: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.zh = zh

    @property
    def body(self) -> dict[str, str | bool]:
        return {"code": self.code, "message": self.message, "retryable": self.retryable}


class InvalidInput(AppError):
    code, status = "INVALID_INPUT", 422


class NeedInput(AppError):
    code, status = "NEED_INPUT", 422


class Unauthenticated(AppError):
    code, status = "UNAUTHENTICATED", 401


class Forbidden(AppError):
    code, status = "FORBIDDEN", 403


class NotFound(AppError):
    code, status = "NOT_FOUND", 404


class Conflict(AppError):
    code, status = "CONFLICT", 409


class TooLarge(AppError):
    code, status = "TOO_LARGE", 413


class RateLimited(AppError):
    code, status, retryable = "RATE_LIMITED", 429, True


class Unavailable(AppError):
    """The database did not answer, or a lock was not granted in time."""

    code, status, retryable = "UNAVAILABLE", 503, True


class StorageFull(AppError):
    code, status = "STORAGE_FULL", 507
