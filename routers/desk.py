"""The desk view's own tools: one finds the others, and two run them."""

from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import Field

from routers import tool_search
from routers.json_schemas import input_schema
from routers.routed import routed_operations
from services.core.context import Context
from services.core.operation import OPERATIONS, Operation, operation, permits
from services.core.schemas import Model
from storage.errors import InvalidInput, NotFound

DESK = "desk"
_ALSO_NAMED = 6

Name = Annotated[str, Field(max_length=100, description="A tool's name, from find_tools or a manual.")]
Arguments = Annotated[
    dict[str, Any] | None, Field(description="Its arguments, as its input_schema has them.")
]
Full = Annotated[bool, Field(description="Give a large result whole. By default it is shortened.")]


class FoundTool(Model):
    name: str
    call_with: str
    description: str
    input_schema: dict[str, Any]


class FoundTools(Model):
    tools: list[FoundTool]
    others: dict[str, str] = Field(description="The next best, by name. Ask for a name to get its schema.")


class Call(Model):
    name: str
    arguments: dict[str, Any]
    full: bool


@operation(access="frontdesk", manual=True)
def find_tools(
    ctx: Context,
    *,
    query: Annotated[
        str,
        Field(min_length=1, max_length=1000, description="One job, in Chinese or English; or a tool's name."),
    ],
    limit: Annotated[int, Field(ge=1, le=10, description="How many tools to describe in full.")] = 3,
) -> FoundTools:
    """Find the tools for a job, with their arguments. Run one with the tool that its `call_with` names.

    There are tools for classes, rosters, timetables, roll call, lesson hours and money; importing exam papers
    into a question bank; composing and printing papers; lectures, lesson plans and mistake books; exam marks,
    their analysis and parents' reports; variant questions and checking answers; classical Chinese histories;
    graded journals; and faculty pages.
    """
    ranked = (routed_operations()[name] for name in tool_search.rank(query))
    fitting = [op for op in ranked if permits(ctx.actor, op.access)]
    count = 1 if query.strip() in routed_operations() else limit
    return FoundTools(
        tools=[
            FoundTool(
                name=op.name,
                call_with=runner_of(op),
                description=op.description,
                input_schema=input_schema(op),
            )
            for op in fitting[:count]
        ],
        others={op.name: _first_sentence(op) for op in fitting[count : count + _ALSO_NAMED]},
    )


@operation(access="frontdesk", manual=True, open_world=True)
def call_read_tool(ctx: Context, *, name: Name, arguments: Arguments = None, full: Full = False) -> Call:
    """Run a tool that only reads. A result with `shortened` is not whole: read_more gives the rest."""
    if _named(name).write:
        raise InvalidInput(f"{name} writes. Run it with call_write_tool.")
    return Call(name=name, arguments=arguments or {}, full=full)


@operation(access="frontdesk", write=True, manual=True, idempotent=False, open_world=True)
def call_write_tool(ctx: Context, *, name: Name, arguments: Arguments = None, full: Full = False) -> Call:
    """Run a tool that stores, changes, deletes or prints. Give the teacher its `view_url` to check.

    A result with `shortened` is not whole: read_more gives the rest, without writing again.
    """
    return Call(name=_named(name).name, arguments=arguments or {}, full=full)


RUNNERS = {function.__name__: OPERATIONS[function] for function in (call_read_tool, call_write_tool)}
OWN_TOOLS = {find_tools.__name__: OPERATIONS[find_tools], **RUNNERS}


def runner_of(op: Operation) -> str:
    return (call_write_tool if op.write else call_read_tool).__name__


def _named(name: str) -> Operation:
    if name not in routed_operations():
        close = get_close_matches(name, routed_operations())
        hint = f"Close names: {', '.join(close)}." if close else "Ask find_tools."
        raise NotFound(f"There is no tool {name!r}. {hint}")
    return routed_operations()[name]


def _first_sentence(op: Operation) -> str:
    return " ".join(op.description.split()).partition(". ")[0].removesuffix(".")
