"""Every REST route. The MCP tools and the API's description are made from this list too."""

from routers import (
    bank,
    cards,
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

BINDINGS = [
    *bank.router,
    *cards.router,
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
