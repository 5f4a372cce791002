"""Reading Word's own equations (OMML).

The spelling of the LaTeX is fixed: the bank knows a question by its text, so `\\le` in place of `\\leq`
would make a second question of one that is stored.
"""

from services.documents.word.equations.structures import characters, to_latex

__all__ = ["characters", "to_latex"]
