"""Well-known events that came after the last year of the books. The table is model-drafted."""

from functools import cache

from services.classics.building.sources import read_tsv
from services.classics.folding import fold
from storage.resources import data_path


@cache
def _years() -> dict[str, str]:
    rows = read_tsv(data_path("classics") / "later.tsv")
    return {fold(title): row["year"] for row in rows for title in row["titles"].split()}


def later_event(key: str) -> str | None:
    """What to say of such an event. Its place or words may well occur earlier, in another matter."""
    title = next((title for title in _years() if title in key), None)
    return title and f"{title} ({_years()[title]}) is later than these books, which end in 959."
