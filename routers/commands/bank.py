"""teachdesk import paper, and teachdesk import tree."""

from pathlib import Path
from typing import Annotated, Any

import typer

from routers.commands.base import Commands, call, show
from storage.errors import AppError, InvalidInput

_PAPER_SUFFIXES = (".docx", ".doc", ".wps", ".rtf", ".odt", ".pdf", ".txt", ".md")
_COUNTED = {"paper_id", "name", "count", "created", "reused", "formulas", "warnings", "view_url"}

DryRun = Annotated[bool, typer.Option("--dry-run", help="Check and count, but store nothing.")]


def import_paper(
    files: Annotated[list[Path], typer.Argument(help="Papers, or folders to search for papers.")],
    answers: Annotated[Path | None, typer.Option(help="The answer file of a single paper.")] = None,
    name: Annotated[str, typer.Option(help="The name of a single paper.")] = "",
    knowledge_id: Annotated[
        str | None, typer.Option(help="A topic for the questions that have none.")
    ] = None,
    dry_run: DryRun = False,
) -> None:
    """Put papers into the question bank. A file that fails does not stop the others."""
    from services.importing import papers

    common = {"knowledge_id": knowledge_id, "dry_run": dry_run}
    if len(files) == 1 and not files[0].is_dir():
        show(
            call(
                papers.import_paper,
                file=str(files[0]),
                answer_file=answers and str(answers),
                name=name,
                **common,
            )
        )
    elif answers or name:
        raise InvalidInput("--answers and --name are for a single paper.")
    else:
        _import_each(_papers_in(files), common)


def _papers_in(given: list[Path]) -> list[Path]:
    found = [paper for path in given for paper in (_search(path) if path.is_dir() else [path])]
    if not found:
        raise InvalidInput(f"No file there ends in {', '.join(_PAPER_SUFFIXES)}.")
    return list(dict.fromkeys(found))


def _search(folder: Path) -> list[Path]:
    """Word keeps a ~$ file beside each document that is open."""
    papers = (path for path in folder.rglob("*") if path.suffix.lower() in _PAPER_SUFFIXES and path.is_file())
    return sorted(
        path
        for path in papers
        if not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    )


def _import_each(files: list[Path], arguments: dict[str, Any]) -> None:
    from rich.console import Console
    from rich.progress import track

    from services.importing import papers

    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    results: list[dict[str, Any]] = []
    for file in track(files, "Importing", console=console, transient=True):
        try:
            paper = call(papers.import_paper, file=str(file), **arguments)
        except AppError as error:
            results.append({"file": str(file), "error": error.body})
            console.print(f"{file}: failed. {error.message}")
        else:
            results.append({"file": str(file), **paper.model_dump(include=_COUNTED)})
            console.print(
                f"{file}: {paper.count} questions, {paper.created} new, {len(paper.warnings)} warnings"
            )
    failed = sum("error" in result for result in results)
    show(
        {"dry_run": arguments["dry_run"], "imported": len(files) - failed, "failed": failed, "files": results}
    )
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

    show(call(import_kg_tree, file=str(file), name=name, prune=prune, dry_run=dry_run))


def register(commands: Commands) -> None:
    commands.group("import").command("paper")(import_paper)
    commands.group("import").command("tree")(import_tree)
