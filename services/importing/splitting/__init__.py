"""From the lines of a document to the questions of a paper.

Paragraphs that hold several things are cut (`cutting`), what each line looks like is noted (`cues`), the
lines are divided into zones (`zones`) and given their roles (`paper_grammar`, `key_grammar`, both run by
`decoder`), and questions are built from the roles (`building`) and checked (`checks`).
No step deletes a line.

Patterns here are matched against `Skeleton.words`: punctuation is half-width, `【】` is `[]`, and `$`, `▣`
and `_` stand for a formula, a picture and a blank.
"""

from services.importing.splitting.building import split_lines
from services.importing.splitting.cutting import paper_lines

__all__ = ["paper_lines", "split_lines"]
