"""A result as an MCP reply: whole or in brief, with its pictures, and never larger than clients take."""

import base64
import io
import json
from collections.abc import Sequence
from typing import Any

from fastmcp.tools import ToolResult
from mcp_types import ContentBlock, ImageContent, TextContent
from pydantic_core import to_json

from services.admin.replies import in_brief
from services.core.brief import BRIEF_BYTES, size_of
from services.core.context import Context
from services.core.operation import Operation
from services.core.schemas import Model, Picture
from storage.errors import AppError

# Claude Desktop refuses a reply over 1 MB. The rest of that is for the envelope.
REPLY_BYTES = 950_000
# What a write repeats that the agent has no need of: it sent it, or can open `view_url`.
FOLDED = {
    "update_session": ("students",),
    "import_roster": ("students",),
}
_JPEG_QUALITY = 60


def failure(error: AppError) -> ToolResult:
    """No structured content: strict clients would check it against the result's schema."""
    return ToolResult(content=json.dumps(error.body, ensure_ascii=False), is_error=True)


def plain(result: Model) -> ToolResult:
    return ToolResult(content=result.model_dump_json(), structured_content=result.model_dump(mode="json"))


def reply(ctx: Context, op: Operation, result: Any, *, brief: bool, has_schema: bool) -> ToolResult:
    """A tool with a result schema must send structured content. Some clients drop pictures beside that."""
    pictures: Sequence[Picture] = getattr(result, "pictures", ())
    whole = result.model_dump(mode="json")
    shown = in_brief(ctx, whole, BRIEF_BYTES, FOLDED.get(op.name, ())) if brief else whole
    text = to_json(shown).decode()
    structured = shown if has_schema or not pictures else None
    if (size := size_of([text, structured])) > REPLY_BYTES:
        # Programs read the structured content, so the text gives way first.
        text = to_json(in_brief(ctx, whole, BRIEF_BYTES)).decode()
        structured = structured and in_brief(ctx, whole, REPLY_BYTES - 4 * BRIEF_BYTES)
        size = size_of([text, structured])
    content = [TextContent(text=text), *_attached(pictures, (REPLY_BYTES - size) * 3 // 4)]
    return ToolResult(content=content, structured_content=structured)


def _attached(pictures: Sequence[Picture], room: int) -> list[ContentBlock]:
    """As they are, if all fit. Otherwise the first few as JPEG: many small ones could not be read."""
    if sum(len(picture.data) for picture in pictures) <= room:
        return [_block(picture) for picture in pictures]
    blocks: list[ContentBlock] = []
    for picture in pictures:
        smaller = min(picture, _as_jpeg(picture, None if blocks else room), key=lambda each: len(each.data))
        if (room := room - len(smaller.data)) < 0:
            note = f"Only the first {len(blocks)} of {len(pictures)} pictures fit. Ask again for the others."
            return [*blocks, TextContent(text=note)]
        blocks.append(_block(smaller))
    return blocks


def _as_jpeg(picture: Picture, room: int | None) -> Picture:
    """With `room`, it is scaled down until it fits."""
    from PIL import Image

    given = Image.open(io.BytesIO(picture.data)).convert("RGBA")
    image = Image.alpha_composite(Image.new("RGBA", given.size, "white"), given).convert("RGB")
    while True:
        image.save(file := io.BytesIO(), "JPEG", quality=_JPEG_QUALITY, optimize=True)
        if room is None or file.tell() <= room or min(image.size) < 500:
            return Picture(file.getvalue(), "image/jpeg")
        image = image.resize((image.width * 3 // 4, image.height * 3 // 4))


def _block(picture: Picture) -> ImageContent:
    return ImageContent(data=base64.b64encode(picture.data).decode(), mime_type=picture.media_type)
