"""How an outside site can fail. None of these is ever reported as an empty result."""

from storage.errors import AppError


class UpstreamUnavailable(AppError):
    code, status, retryable = "UPSTREAM_UNAVAILABLE", 502, True


class UpstreamTimeout(AppError):
    code, status, retryable = "UPSTREAM_TIMEOUT", 504, True


class UpstreamRateLimited(AppError):
    code, status, retryable = "UPSTREAM_RATE_LIMITED", 429, True


class UpstreamBlocked(AppError):
    code, status = "UPSTREAM_BLOCKED", 502


class UpstreamFormatChanged(AppError):
    code, status = "UPSTREAM_FORMAT_CHANGED", 502


class UpstreamRefused(UpstreamUnavailable):
    """A reply that we will not take, such as an oversized one. Asking again would not help."""

    retryable = False


class UpstreamBusy(UpstreamUnavailable):
    """A server error that says when to come back."""

    def __init__(self, site: str, status: int, seconds: int) -> None:
        super().__init__(f"{site} is busy (HTTP {status}), and asks for a pause of {seconds} seconds.")
        self.seconds = seconds
