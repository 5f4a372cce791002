"""Readable ids."""

from itertools import count

from pypinyin import lazy_pinyin


def new_slug(name: str, taken: set[str]) -> str:
    """The name in pinyin, numbered from the second that sounds alike. It is added to `taken`."""
    base = "".join(filter(str.isascii, lazy_pinyin(name, errors="ignore"))) or "x"
    slug = next(s for s in (f"{base}-{n}" if n > 1 else base for n in count(1)) if s not in taken)
    taken.add(slug)
    return slug
