from services.admin.checks import Part
from services.core.context import Context
from services.literature.scholar.browser import NO_BROWSER, find_browser


def check(ctx: Context) -> Part:
    program = find_browser(ctx.settings)
    return Part(status="ok", detail=program) if program else Part(status="missing", detail=NO_BROWSER)
