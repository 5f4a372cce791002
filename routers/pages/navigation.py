"""The navigation: jobs, and the pages of each."""

from typing import NamedTuple


class Link(NamedTuple):
    label: str
    href: str
    # Where the addresses start of other pages that belong under it.
    holds: tuple[str, ...] = ()

    def leads_to(self, path: str) -> bool:
        return any(path == start or path.startswith(start + "/") for start in (self.href, *self.holds))


JOBS = {
    "首页": [Link("首页", "/", ("/audit", "/accounts", "/connections"))],
    "教务": [
        Link("课表", "/schedule", ("/sessions", "/packs", "/reviews", "/imports/timetable")),
        Link("调课", "/changes"),
        Link("班级学员", "/targets", ("/plans", "/profiles", "/imports/roster")),
        Link("课时", "/hours"),
    ],
    "备课": [
        Link("题库", "/questions"),
        Link("试题篮", "/basket"),
        Link("试卷", "/papers"),
        Link("讲义", "/lectures"),
        Link("变式", "/variants"),
        Link("知识树", "/knowledge"),
    ],
    "成绩": [Link("成绩", "/exams", ("/marks",)), Link("答题卡", "/cards")],
    "研究": [Link("古籍", "/classics"), Link("文献", "/literature"), Link("导师", "/faculty")],
    "文件": [Link("文件", "/upload")],
}


def job_of(path: str) -> str | None:
    return next((job for job, links in JOBS.items() if any(link.leads_to(path) for link in links)), None)
