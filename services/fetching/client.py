"""GET requests to one site, within one call's deadline."""

import logging
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from typing import Any

import httpx

from services.core.context import Context
from services.core.version import VERSION
from services.fetching.errors import UpstreamBusy, UpstreamRefused, UpstreamTimeout, UpstreamUnavailable
from services.fetching.pacing import Manners, turn
from services.fetching.proxies import new_client

_REDIRECTS = 5
_LONGEST_PAUSE = 15
# One layer of gzip grows a chunk at most a thousandfold, so the size limit stops it in time.
_HEADERS = {"User-Agent": f"teachdesk/{VERSION}", "Accept-Encoding": "gzip"}
_ENCODINGS = ("", "identity", "gzip", "deflate")


def _without_query(record: logging.LogRecord) -> bool:
    """httpx logs each address, and a query may hold an API key."""
    record.msg, record.args = re.sub(r"\?\S+", "", record.getMessage()), None
    return True


logging.getLogger("httpx").addFilter(_without_query)


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    text: str
    url: httpx.URL


def retry_after(reply: Reply) -> int | None:
    """The header gives seconds, or a date."""
    stated = reply.headers.get("retry-after", "").strip()
    if stated.isdecimal():
        return int(stated[:9])
    date = parsedate_tz(stated)
    return max(0, round(mktime_tz(date) - time.time())) if date else None


@dataclass
class Site:
    """Keeps cookies for as long as it is open. Use it outside a transaction."""

    ctx: Context
    manners: Manners
    client: httpx.Client
    deadline: float

    def get(
        self, url: str, params: Mapping[str, Any] | None = None, headers: Mapping[str, str] | None = None
    ) -> Reply:
        """Any reply below 500. A server error, a lost connection or a time-out is retried, then raised.

        A retry waits for as long as `Retry-After` asks, or is not made.
        """
        address = httpx.URL(url).copy_merge_params(params) if params else httpx.URL(url)
        for _ in range(self.manners.retries):
            try:
                return self._follow(address, headers)
            except UpstreamBusy as busy:
                if busy.seconds > min(_LONGEST_PAUSE, self.deadline - time.monotonic()):
                    raise
                time.sleep(busy.seconds)
            except (UpstreamUnavailable, UpstreamTimeout) as error:
                if not error.retryable or time.monotonic() >= self.deadline:
                    raise
        return self._follow(address, headers)

    def _follow(self, address: httpx.URL, headers: Mapping[str, str] | None) -> Reply:
        site = self.manners.site
        for _ in range(_REDIRECTS):
            reply = self._once(address, headers)
            if reply.status >= 500:
                if (seconds := retry_after(reply)) is not None:
                    raise UpstreamBusy(site, reply.status, seconds)
                raise UpstreamUnavailable(f"{site} answered HTTP {reply.status}. Try again later.")
            if not (300 <= reply.status < 400 and "location" in reply.headers):
                return reply
            target = address.join(reply.headers["location"])
            if target.netloc != address.netloc or target.scheme not in (address.scheme, "https"):
                raise UpstreamRefused(
                    f"{site} redirected to {target.scheme}://{target.host}, which is not followed."
                )
            address = target
        raise UpstreamRefused(f"{site} redirected more than {_REDIRECTS} times.")

    def _once(self, address: httpx.URL, headers: Mapping[str, str] | None) -> Reply:
        site = self.manners.site
        with turn(self.ctx, self.manners, self.deadline) as sent:
            seconds = max(min(self.manners.timeout, self.deadline - time.monotonic()), 0.001)
            until = time.monotonic() + seconds

            def trace(event: str, _: object) -> None:
                if event.endswith("send_request_headers.complete"):
                    sent()

            options: dict[str, Any] = {"headers": headers, "timeout": seconds, "extensions": {"trace": trace}}
            try:
                with self.client.stream("GET", address, **options) as response:
                    text = self._read(response, until).decode(response.encoding or "utf-8", errors="replace")
            # httpx's own errors may quote the address, so they are neither repeated nor chained.
            except httpx.TimeoutException:
                raise UpstreamTimeout(f"{site} did not answer within {seconds:.3g} seconds.") from None
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                raise UpstreamUnavailable(f"{site} could not be reached ({type(error).__name__}).") from None
        return Reply(response.status_code, response.headers, text, address)

    def _read(self, response: httpx.Response, until: float) -> bytes:
        site, most = self.manners.site, self.manners.max_bytes
        if response.headers.get("content-encoding", "").lower() not in _ENCODINGS:
            raise UpstreamRefused(f"{site} sent its reply in an encoding that was not asked for.")
        body = bytearray()
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > most:
                raise UpstreamRefused(f"{site} sent more than the limit of {most:,} bytes.")
            if time.monotonic() > until:
                raise httpx.ReadTimeout("the reply trickles")
        return bytes(body)


_certificates = cache(httpx.create_ssl_context)  # loading them takes longer than most requests


@contextmanager
def open_site(ctx: Context, manners: Manners, seconds: float) -> Iterator[Site]:
    with new_client(headers=_HEADERS, verify=_certificates()) as client:
        yield Site(ctx, manners, client, time.monotonic() + seconds)
