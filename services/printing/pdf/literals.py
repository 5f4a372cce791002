"""The two ways in which users' characters are written into Typst source."""

import re

_SPECIAL = re.compile(r'[\\"\x00-\x1f\x7f\x85\u2028\u2029]')


def string(text: str) -> str:
    return '"' + _SPECIAL.sub(lambda found: symbols(found[0]), text) + '"'


def symbols(text: str) -> str:
    return "".join(f"\\u{{{ord(character):x}}}" for character in text)
