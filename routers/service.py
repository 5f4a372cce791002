"""Routes of the tools that most views share, and the two that are not JSON: uploads and /health."""

from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from routers.rest import table
from routers.threads import invoke_in_thread
from services.accounts.signing_in import login
from services.admin.checks import CHECKS
from services.admin.health import health_check
from services.admin.manuals import get_role_manual
from services.admin.replies import read_more
from services.core.operation import OPERATIONS, require
from services.files.uploads import list_uploads, upload_bytes, upload_file
from storage.errors import AppError, InvalidInput

router = table(
    "service",
    ("POST", "/login", login),
    ("GET", "/health-check", health_check),
    ("GET", "/manual", get_role_manual),
    ("POST", "/files/base64", upload_file),
    ("GET", "/uploads", list_uploads),
    ("GET", "/results/{result_id}", read_more),
)


def health(request: Request) -> Response:
    try:
        CHECKS["database"](request.state.ctx)
    except AppError:
        return PlainTextResponse("The database does not answer.", 503)
    return PlainTextResponse("OK")


async def upload(request: Request) -> Response:
    op = OPERATIONS[upload_bytes]
    require(request.state.ctx.actor, op.access, "Uploading")
    async with request.form() as form:
        files = form.getlist("file")
        if len(files) != 1 or not isinstance(files[0], UploadFile):
            raise InvalidInput(
                "The request holds no complete file, or several. Send one, as the multipart field `file` "
                "(curl -F file=@paper.docx); if you did, the upload was cut off."
            )
        raw = {"filename": files[0].filename or "file", "data": await files[0].read()}
    result = await invoke_in_thread(op, request.state.ctx, raw)
    return Response(result.model_dump_json(), media_type="application/json")


PLAIN_ROUTES = [Route("/health", health), Route("/api/files", upload, methods=["POST"])]
