from services.admin.checks import Part
from services.core.context import Context
from services.literature.journals.lists import active_list


def check(ctx: Context) -> Part:
    listed = active_list(ctx)
    return Part(
        status="ok", detail=listed.label + "; `teachdesk import journals` adds the full one" * listed.is_core
    )
