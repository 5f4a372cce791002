from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from services.core.schemas import Model

FileRef = Annotated[
    str,
    Field(
        min_length=1,
        max_length=4096,
        description="`upload:<id>` from upload_file or POST /api/files, or a path on the server "
        "(over HTTP, only inside TEACHDESK_IMPORT_DIRS).",
    ),
]


@dataclass(frozen=True)
class InputFile:
    name: str
    data: bytes


class Exported(Model):
    file: str = Field(description="A handle that any `file` argument takes.")
    url: str = Field(description="Where to download it.")
    path: str | None = Field(
        None, description="A copy on this machine; over stdio and the command line only."
    )
