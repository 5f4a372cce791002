"""teachdesk import paper, and teachdesk import tree."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from routers.commands.base import Commands, call_creating, show
from storage.errors import InvalidInput

_LIST_SUFFIXES = (".xlsx", ".xls", ".csv", ".xml")
_PAPER_SUFFIXES = (".docx", ".doc", ".wps", ".rtf", ".odt", ".pdf", ".txt", ".md", *_LIST_SUFFIXES)
_COUNTED = {"paper_id", "name", "count", "created", "reused", "formulas", "warnings", "view_url"}

DryRun = Annotated[bool, typer.Option("--dry-run", help="Check and count, but store nothing.")]


def import_paper(
    files: Annotated[list[Path], typer.Argument(help="Papers, photos of one, or folders to search.")],
    answers: Annotated[
        list[Path] | None, typer.Option(help="The answer file of a single paper; repeat it for photos.")
    ] = None,
    name: Annotated[str, typer.Option(help="The name of a single paper.")] = "",
    knowledge_id: Annotated[
        str | None, typer.Option(help="A topic for the questions that have none.")
    ] = None,
    dry_run: DryRun = False,
) -> None:
    """Put papers into the bank, each with the key that lies beside it. A file that fails stops no other."""
    from services.importing import papers
    from services.importing.pairing import Sent, arguments_for, gather_photos

    common = {"knowledge_id": knowledge_id, "dry_run": dry_run}
    sent, *others = gather_photos([Sent(file, str(file)) for file in files])
    keys = gather_photos([Sent(file, str(file)) for file in answers or ()], keys_apart=False)
    if keys[1:]:
        raise InvalidInput("Give --answers several times only for photos from one folder.")
    if not others and not files[0].is_dir():
        show(
            call_creating(
                papers.import_paper, **arguments_for(sent, keys[0] if keys else None), name=name, **common
            )
        )
    elif answers or name:
        raise InvalidInput("--answers and --name are for a single paper.")
    else:
        _import_each(_papers_in(files), common, named=files)


def _papers_in(given: list[Path]) -> list[Path]:
    found = [paper for path in given for paper in (_search(path) if path.is_dir() else [path])]
    if not found:
        raise InvalidInput(f"No file there ends in {', '.join(_PAPER_SUFFIXES)}.")
    return list(dict.fromkeys(found))


def _search(folder: Path) -> list[Path]:
    """Beside documents, pictures are more likely their figures than photos of a paper."""
    from services.documents.scans.opening import SUFFIXES

    return _ending_in(folder, _PAPER_SUFFIXES) or _ending_in(folder, SUFFIXES)


def _ending_in(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """Word keeps a ~$ file beside each document that is open."""
    papers = (path for path in folder.rglob("*") if path.suffix.lower() in suffixes and path.is_file())
    return sorted(
        path
        for path in papers
        if not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    )


def _import_each(files: list[Path], arguments: dict[str, Any], named: list[Path]) -> None:
    from rich.console import Console
    from rich.progress import track

    from services.importing.pairing import Sent, gather_photos, import_one_of_many, import_together

    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    results: dict[str, dict[str, Any]] = {}
    skipped = []
    sent = gather_photos([Sent(file, str(file)) for file in files])
    outcomes = import_together(sent, partial(call_creating, import_one_of_many, **arguments))
    for outcome in track(outcomes, "Importing", total=len(sent), console=console, transient=True):
        file, paper = outcome.sent.file, outcome.paper
        # A folder of papers often holds sheets of marks too.
        stray = outcome.sent.path not in named and outcome.sent.path.suffix.lower() in _LIST_SUFFIXES
        if isinstance(outcome.error, InvalidInput) and stray:
            skipped.append({"file": file, "reason": outcome.error.message})
            console.print(f"{file}: skipped. {outcome.error.message}")
        elif outcome.error:
            results[file] = {"file": file, "error": outcome.error.body}
            console.print(f"{file}: failed. {outcome.error.message}")
        elif paper:
            answers = outcome.key and outcome.key.file
            results[file] = {"file": file, "answer_file": answers, **paper.model_dump(include=_COUNTED)}
            paired = f"; answers from {answers}" * bool(answers) + ", which is a guess" * outcome.guessed
            found = f"{paper.count} questions, {paper.created} new, {len(paper.warnings)} warnings"
            console.print(f"{file}: {found}{paired}")
    failed = sum("error" in result for result in results.values())
    counts = {"imported": len(results) - failed, "failed": failed}
    show({"dry_run": arguments["dry_run"], **counts, "files": list(results.values()), "skipped": skipped})
    if failed:
        raise typer.Exit(1)


def import_tree(
    file: Annotated[Path, typer.Argument(help="A sheet (CSV, Excel) or an indented outline.")],
    name: Annotated[str, typer.Option(help="The tree's name; by default the file's.")] = "",
    prune: Annotated[bool, typer.Option("--prune", help="Remove unused topics that the file lacks.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Add a knowledge tree, or update the one of the same name."""
    from services.bank.topics.storing import import_kg_tree

    show(call_creating(import_kg_tree, file=str(file), name=name, prune=prune, dry_run=dry_run))


def register(commands: Commands) -> None:
    commands.group("import").command("paper")(import_paper)
    commands.group("import").command("tree")(import_tree)
