"""Reads a homepage and the sections asked for. Each part keeps its own provenance."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from services.core.context import Context
from services.faculty.errors import CacheMiss, SectionNotFound
from services.faculty.hashing import digest
from services.faculty.saved import Obtained, Reader, is_upstream
from services.faculty.schemas import Blocks, Content, Failure, Homepage, Provenance, Section, SectionName
from storage import faculty
from storage.errors import AppError
from storage.faculty import Key

if TYPE_CHECKING:
    from services.faculty.zju.site import FacultySite

_MEANS_STOP = ("UPSTREAM_BLOCKED", "UPSTREAM_RATE_LIMITED")


@dataclass
class _Fetcher:
    """Once the site has said no, or its homepage has failed, the call asks it nothing more."""

    site: "FacultySite"
    alias: str
    refusal: AppError | None = None

    def homepage(self) -> Homepage:
        try:
            return self.site.homepage(self.alias)
        except AppError as error:
            self.refusal = error
            raise

    def section(self, section_id: str) -> Blocks:
        if self.refusal:
            raise self.refusal
        try:
            return self.site.section(self.alias, section_id)
        except AppError as error:
            self.refusal = error if error.code in _MEANS_STOP else None
            raise


def read_teacher(reader: Reader, alias: str, section_ids: Sequence[str] | None, *, tolerant: bool) -> Content:
    """With `tolerant`, a section that fails is marked; otherwise its error is the call's."""
    from services.faculty.zju.site import open_faculty_site  # loads httpx and BeautifulSoup

    ctx, url = reader.ctx, f"{reader.ctx.settings.zju_base_url}/{alias}"
    with open_faculty_site(ctx) as site:
        fetcher = _Fetcher(site, alias)
        home = reader.obtain(Key("homepage", alias), Homepage, fetcher.homepage, url)
        names = {name.section_id: name for name in home.content.sections}
        if home.provenance.freshness == "live":
            _forget_removed(ctx, alias, home)
        if unknown := [section_id for section_id in section_ids or () if section_id not in names]:
            listed = ", ".join(f"{name.section_id} ({name.title})" for name in names.values())
            raise SectionNotFound(
                f"This homepage has no section {', '.join(unknown[:10])}. It has: {listed}."
            )
        sections = []
        for done, name in enumerate(names.values()):
            if section_ids is None or name.section_id in section_ids:
                ctx.progress(done, len(names), name.title)
                sections.append(_section(reader, fetcher, name, url, tolerant))
            else:
                sections.append(Section(**dict(name), status="not_requested"))
    parts = [home.provenance, *(section.provenance for section in sections if section.provenance)]
    for part in parts:
        part.source_updated_at = home.content.updated
    provenance = _combined(parts)
    return Content(
        status="partial" if any(section.error for section in sections) else "ok",
        teacher_ref=alias,
        teacher=home.content.teacher,
        evidence=home.content.evidence,
        sections=sections,
        provenance=provenance,
        stale=provenance.stale,
        refresh_error=provenance.refresh_error,
        profile_changed=home.earlier.teacher != home.content.teacher if home.earlier else None,
        changed_sections=_changed(home, sections),
        view_url=ctx.url(f"/faculty/{alias}"),
    )


def _section(reader: Reader, fetcher: _Fetcher, name: SectionName, url: str, tolerant: bool) -> Section:
    key, fetch = Key("section", fetcher.alias, name.section_id), partial(fetcher.section, name.section_id)
    try:
        got = reader.obtain(key, Blocks, fetch, f"{url}#{name.section_id}")
    except AppError as error:
        if not tolerant or not (is_upstream(error) or isinstance(error, CacheMiss)):
            raise
        unreadable = error.code == "UPSTREAM_FORMAT_CHANGED"
        failure = Failure.model_validate(error.body)
        return Section(**dict(name), status="parse_failed" if unreadable else "fetch_failed", error=failure)
    blocks = got.content.blocks
    return Section(
        **dict(name),
        status="ok" if blocks else "empty",
        blocks=blocks,
        changed=got.changed,
        provenance=got.provenance,
    )


def _combined(parts: list[Provenance]) -> Provenance:
    """The whole is as old as its oldest part."""
    failure = next((part.refresh_error for part in parts if part.refresh_error), None)
    return parts[0].model_copy(
        update={
            "fetched_at": min(part.fetched_at for part in parts),
            "checked_at": max(part.checked_at for part in parts),
            "content_hash": digest("".join(part.content_hash for part in parts))
            if parts[1:]
            else parts[0].content_hash,
            "freshness": parts[0].freshness if len({part.freshness for part in parts}) == 1 else "mixed",
            "stale": failure is not None,
            "refresh_error": failure,
        }
    )


def _changed(home: Obtained[Homepage], sections: list[Section]) -> list[str]:
    now, before = home.content.sections, (home.earlier or home.content).sections
    renamed = [name.section_id for name in (*now, *before) if (name in now) != (name in before)]
    return list(dict.fromkeys([*(section.section_id for section in sections if section.changed), *renamed]))


def _forget_removed(ctx: Context, alias: str, home: Obtained[Homepage]) -> None:
    """A section that is gone must not turn up in a search. If the alias has a new holder, all are gone."""
    if home.changed:
        same_teacher = home.earlier is not None and home.earlier.teacher.uid == home.content.teacher.uid
        remaining = [name.section_id for name in home.content.sections if same_teacher]
        with ctx.transaction(write=True, audited=False) as tx:
            tx.lock("faculty cache")
            faculty.forget_sections(tx.db, alias, but_for=remaining)
