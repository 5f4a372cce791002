"""Settings under which a test or benchmark reaches no outside site."""

import atexit
import socket

SITES = ("corpus_mirror", "openalex_url", "crossref_url", "scholar_url", "zju_base_url")

_closed = socket.socket()  # held and never listening, so that every connection to it is refused
_closed.bind(("127.0.0.1", 0))
atexit.register(_closed.close)

OFFLINE = dict.fromkeys(SITES, f"http://127.0.0.1:{_closed.getsockname()[1]}") | {"corpus_auto_build": False}
