"""Coverage-guided fuzzing of the MathType reader or the splitter. Needs `pip install atheris`.

python -m benchmarks.fuzz mathtype|splitter SAMPLE_FOLDER [libFuzzer options, such as -max_total_time=600]
"""

import contextlib
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import atheris  # type: ignore[import-untyped, import-not-found, unused-ignore]

with atheris.instrument_imports(include=["services.documents.mathtype", "services.importing.splitting"]):
    from services.documents import mathtype
    from services.documents.formats import read_document
    from tests.support.splitting import split_paper


def read_equation(data: bytes) -> None:
    with contextlib.suppress(mathtype.UnreadableEquation):
        latex = mathtype.to_latex(mathtype.from_object(data) if data.startswith(b"\xd0\xcf") else data)
        assert len(latex.splitlines()) <= 1
        latex.encode()


def split_text(data: bytes) -> None:
    text, _, key = data.decode(errors="ignore").partition("\f")
    paper = split_paper(text, key or None)
    assert paper.questions or paper.warnings


def equation_seeds(folder: Path) -> Iterator[bytes]:
    for path in folder.rglob("*.bin"):
        yield from (path.read_bytes(), mathtype.from_object(path.read_bytes()))


def text_seeds(folder: Path) -> Iterator[bytes]:
    for path in folder.glob("*.docx"):
        lines = [line[:50] for line in read_document(path.name, path.read_bytes()).text.split("\n")]
        yield from ("\n".join(lines[at : at + 25]).encode() for at in range(0, len(lines), 25))


def main(name: str, folder: str, *options: str) -> None:
    target, seeds = {"mathtype": (read_equation, equation_seeds), "splitter": (split_text, text_seeds)}[name]
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds(Path(folder))):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([name, corpus, "-timeout=10", "-max_len=4096", *options], target)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
