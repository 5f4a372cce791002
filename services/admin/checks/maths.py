from services.admin.checks import Part
from services.core.context import Context
from services.maths import worker
from services.maths.schemas import Exercise


def check(ctx: Context) -> Part:
    finding = worker.verify(Exercise("解方程：$2x+1=7$", "$x=3$"))
    if finding.verdict == "pass":
        return Part(status="ok", detail="The worker solved a test equation")
    return Part(status="failed", detail=finding.reason)
