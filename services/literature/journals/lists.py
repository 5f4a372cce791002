"""The journal lists that a caller can use."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from urllib.parse import urlencode

from services.core.context import Context
from services.core.names import fold
from services.literature.journals.list_file import read_list
from services.literature.journals.matching import Matcher
from services.literature.journals.model import Journal
from services.literature.journals.scales import AJG, AJG_SCALE, Scale
from services.literature.schemas import AjgInfo, ListGrade
from storage import literature
from storage.errors import InvalidInput, NotFound
from storage.literature import JournalList
from storage.resources import data_path


@dataclass(frozen=True)
class ActiveList:
    name: str  # where it came from
    matcher: Matcher
    list_name: str = AJG
    scale: Scale = AJG_SCALE
    is_core: bool = False

    @property
    def label(self) -> str:
        named = "" if self.list_name == AJG else f"{self.list_name} list, "
        return f"{named}{self.name} ({len(self.matcher.journals)} journals)"


@dataclass(frozen=True)
class Shelf:
    """The list that a call goes by, and the caller's others. One of them is always the AJG."""

    chosen: ActiveList
    others: list[ActiveList]

    def grades(
        self, journal: Journal | None, venue: str, host: str, issns: Sequence[str], link: str
    ) -> tuple[AjgInfo | None, list[ListGrade]]:
        """What each list says of a venue that is `journal` in the chosen one."""
        found = [(self.chosen, journal)]
        found += [(other, other.matcher.match(venue, host, issns, link).journal) for other in self.others]
        ajg = next((AjgInfo.of(one) for listed, one in found if one and listed.list_name == AJG), None)
        return ajg, [ListGrade.of(listed.list_name, one) for listed, one in found if one]


def shelf_of(ctx: Context, list_name: str = "") -> Shelf:
    lists = usable_lists(ctx)
    chosen = next((listed for listed in lists if fold(listed.list_name) == fold(list_name or AJG)), None)
    if chosen is None:
        names = ", ".join(listed.list_name for listed in lists)
        raise NotFound(
            f"There is no journal list {list_name!r}. You have: {names}. See import_journals.",
            zh="没有这份期刊目录。",
        )
    return Shelf(chosen, [listed for listed in lists if listed is not chosen])


def usable_lists(ctx: Context) -> list[ActiveList]:
    """The AJG first. Of one name, the setting's counts, then the caller's own, then an admin's."""
    lists = {fold(AJG): _from_setting(path)} if (path := ctx.settings.ajg_data_path) else {}
    with ctx.transaction() as tx:
        for row in literature.usable_lists(tx.db, ctx.actor.id):
            if fold(row.list_name) not in lists:
                matcher, scale = _from_rows(_Stored(row.digest, row)), tuple(row.grades or AJG_SCALE)
                lists[fold(row.list_name)] = ActiveList(
                    f"imported: {row.name}", matcher, row.list_name, scale
                )
    ajg = lists.pop(fold(AJG), None) or ActiveList("built-in core list", _core(), is_core=True)
    return [ajg, *(lists[name] for name in sorted(lists))]


def page_of(ctx: Context, list_name: str) -> str:
    query = "" if list_name == AJG else "?" + urlencode({"journal_list": list_name})
    return ctx.url(f"/literature/journals{query}")


def _from_setting(path: Path) -> ActiveList:
    try:
        return ActiveList(f"AJG_DATA_PATH: {path.name}", _from_file(path, path.stat().st_mtime_ns))
    except OSError as error:
        raise InvalidInput(
            f"AJG_DATA_PATH names {path.name}, which cannot be read: {error.strerror}."
        ) from error


@dataclass(frozen=True)
class _Stored:
    """A cache key that loads the rows only on a miss."""

    digest: str
    row: JournalList = field(compare=False)


@lru_cache(maxsize=32)
def _from_rows(stored: _Stored) -> Matcher:
    return _completed([Journal(**row) for row in stored.row.journals])


@lru_cache(maxsize=2)
def _from_file(path: Path, _modified: int) -> Matcher:
    return _completed(read_list(path.name, path.read_bytes(), AJG).journals)


@cache
def _core() -> Matcher:
    return Matcher(read_list("the core list", data_path("core-journals.tsv").read_bytes()).journals)


def _completed(journals: list[Journal]) -> Matcher:
    """Most copies omit FT50 and UTD24, and some the ISSNs. The core list knows both."""

    def completed(journal: Journal) -> Journal:
        found = _core().match(journal.title, issns=journal.issns)
        core = found.journal if found.basis in ("its ISSN", "its title") else None
        if core is None:
            return journal
        numbers = journal if journal.issns else core
        return replace(
            journal,
            print_issn=numbers.print_issn,
            e_issn=numbers.e_issn,
            publisher=journal.publisher or core.publisher,
            is_ft50=journal.is_ft50 if states_ft50 else core.is_ft50,
            is_utd24=journal.is_utd24 if states_utd24 else core.is_utd24,
        )

    states_ft50, states_utd24 = any(j.is_ft50 for j in journals), any(j.is_utd24 for j in journals)
    return Matcher([completed(journal) for journal in journals])
