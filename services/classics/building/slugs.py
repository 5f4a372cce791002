"""Readable ids."""

from itertools import count

from services.classics.pinyin import pinyin_of


def new_slug(name: str, taken: set[str]) -> str:
    """The name in pinyin, numbered from the second that sounds alike. It is added to `taken`."""
    base = pinyin_of(name) or "x"
    slug = next(s for s in (f"{base}-{n}" if n > 1 else base for n in count(1)) if s not in taken)
    taken.add(slug)
    return slug
