"""Every REST route. The MCP tools and the API's description are made from this list too."""

from functools import cache

from routers import (
    bank,
    classics,
    documents,
    exams,
    faculty,
    lectures,
    literature,
    office,
    papers,
    prep,
    records,
    schedule,
    service,
    variants,
)
from services.core.operation import Operation

BINDINGS = [
    *bank.router,
    *classics.router,
    *documents.router,
    *exams.router,
    *faculty.router,
    *lectures.router,
    *literature.router,
    *office.router,
    *papers.router,
    *prep.router,
    *records.router,
    *schedule.router,
    *service.router,
    *variants.router,
]


@cache
def routed_operations() -> dict[str, Operation]:
    """Tools are found through their REST routes, so none can lack one."""
    return {binding.op.name: binding.op for binding in BINDINGS}
