"""The hash by which a change of content is told."""

import hashlib
import re

_SIGNATURE = re.compile(r"(?<=[?&])(sign|dt)=\w*")  # in a link; it changes on every visit


def digest(text: str) -> str:
    return hashlib.sha256(_SIGNATURE.sub("", text).encode()).hexdigest()
