"""The common jobs as MCP prompts, which a teacher picks from a client's menu."""

import tomllib
from functools import cache
from typing import Any

from fastmcp.exceptions import PromptError
from fastmcp.prompts import Prompt, PromptArgument

from storage.resources import data_path

_OPENING = (
    "请用 teachdesk 办下面这件事。先用 get_role_manual 读“{view}”手册。"
    "工具列表里没有的工具，用 find_tools 找。缺什么就问我，不要猜；做完把提醒和核对链接（view_url）给我。\n\n"
)


class Job(Prompt):
    view: str
    text: str

    async def render(self, arguments: dict[str, Any] | None = None) -> str:
        given = {
            each.name: str((arguments or {}).get(each.name) or "").strip() for each in self.arguments or ()
        }
        if missing := [
            each.description for each in self.arguments or () if each.required and not given[each.name]
        ]:
            raise PromptError(f"请填写：{'、'.join(map(str, missing))}")
        facts = [
            f"{each.description}：{given[each.name]}" for each in self.arguments or () if given[each.name]
        ]
        return _OPENING.format(view=self.view) + "\n".join([self.text, *facts])


@cache
def jobs() -> list[Job]:
    table = tomllib.loads(data_path("prompts.toml").read_text(encoding="utf-8"))
    return [
        Job(
            name=name,
            title=job["title"],
            description=job["text"].partition("。")[0] + "。",
            view=job["view"],
            text=job["text"],
            arguments=[
                PromptArgument(name=key, description=label, required=kind == "needs")
                for kind in ("needs", "takes")
                for key, label in job.get(kind, {}).items()
            ],
        )
        for name, job in table.items()
    ]
