"""Word papers turned into PDFs, by LibreOffice and by teachdesk's own printer."""

import subprocess
import tempfile
from pathlib import Path

from tests.support.desk import in_process


def by_libreoffice(paper: Path) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        profile = f"-env:UserInstallation={Path(folder).as_uri()}/profile"
        command = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", folder, paper]
        subprocess.run(command, check=True, capture_output=True)
        return (Path(folder) / f"{paper.stem}.pdf").read_bytes()


def by_teachdesk(paper: Path) -> bytes:
    """The teacher's edition, which has the answers too."""
    with (
        tempfile.TemporaryDirectory() as home,
        in_process({"home": home, "import_dirs": [paper.parent]}, over_mcp=False) as desk,
    ):
        paper_id = desk.call("import_paper", file=str(paper))["paper_id"]
        return desk.http.get(desk.call("export_paper", paper_id=paper_id, edition="teacher")["url"]).content
