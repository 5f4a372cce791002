"""Building a paper by hand: the basket, the page that arranges a paper, and its preview."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Response

from routers.pages.bank_forms import PARTS
from routers.pages.notes import Note
from routers.pages.visit import Shown, TeacherVisit, Visit
from services.papers.building.basket import (
    BASKET_LOCK,
    change_basket,
    load_basket,
    load_basket_questions,
    make_basket_paper,
)
from services.papers.building.previewing import preview_paper
from services.papers.building.rearranging import arrange_paper, keys_of, require_arrangeable
from services.papers.building.swapping import load_substitutes
from services.papers.doubts import doubts_about
from services.papers.loading import PaperDetail, items_of, load_paper, load_papers
from services.papers.printings.listing import changed_notice, load_printings

router = APIRouter()

Field = Annotated[str, Form()]
_RECENT_PAPERS = 20


@router.get("/basket")
def basket_page(visit: TeacherVisit) -> Response:
    return visit.render(
        "papers/basket.html",
        basket=visit.call(load_basket),
        questions=visit.call(load_basket_questions),
        papers=visit.call(load_papers, page_size=_RECENT_PAPERS).items,
        **PARTS,
    )


@router.post("/basket")
def pick(visit: TeacherVisit, add: Field = "", remove: Field = "") -> Any:
    """The page's script stays where it is, and gets the basket."""
    basket = visit.call(change_basket, add=add.split(), remove=remove.split())
    if not visit.by_a_person:
        return basket
    page = visit.sent.origin.page if visit.sent.origin else "/basket"
    picked = (add or remove).split()
    return visit.redirect(page + (f"#{picked[0]}" if len(picked) == 1 and picked[0].isidentifier() else ""))


@router.post("/basket/paper")
def make_paper(visit: TeacherVisit, name: Field = "", paper_id: Field = "") -> Response:
    shown = Shown(BASKET_LOCK, lambda now: now.call(load_basket).question_ids)
    made = visit.call_if_current(
        shown, make_basket_paper, name=name.strip() or None, paper_id=paper_id or None
    )
    return visit.redirect(made.view_url)


@router.get("/papers/{paper_id}/arrange")
def arranging_page(visit: TeacherVisit, paper_id: str, swap: str = "") -> Response:
    """`swap` names the question under which its substitutes stand."""
    paper = visit.call(load_paper, paper_id=paper_id)
    require_arrangeable(paper.question_count)
    keys = keys_of(item.question.id for item in items_of(paper))
    old = dict(zip(keys, items_of(paper), strict=True)).get(swap)
    return visit.render(
        "papers/arrange.html",
        paper=paper,
        outline=_outline(paper),
        keys=keys,
        doubts=doubts_about(paper.sections),
        changed=changed_notice(visit.call(load_printings, paper_id=paper_id)),
        swap=swap,
        substitutes=visit.call(load_substitutes, paper_id=paper_id, question_id=old.question.id)
        if old
        else [],
        **PARTS,
    )


@router.post("/papers/{paper_id}/arrange")
def arrange(visit: TeacherVisit, paper_id: str, act: Field = "") -> Response:
    """Every button saves what was typed. `act` is a word, then the question's key and a substitute's id."""
    word, key, substitute, *_ = [*act.split(), "", "", ""]
    step = {"act": word, "key": key, "question_id": substitute or None}
    saved = visit.call_if_current(
        Shown("papers", lambda now: _outline(now.call(load_paper, paper_id=paper_id))),
        arrange_paper,
        paper_id=paper_id,
        step=None if word in ("", "preview", "offer") else step,
        **_typed(visit),
    )
    if word == "remove":
        link = {"查看这道题": f"/questions/{key.partition('~')[0]}"}
        visit.notes.append(Note("已从本卷移出一道题，它仍在题库里。", "ok", links=link))
    if word == "preview":
        return visit.redirect(f"/papers/{paper_id}/preview")
    if word == "offer":
        return visit.redirect(f"{saved.view_url}?swap={key}#{key}")
    return visit.redirect(saved.view_url + f"#{substitute or key}" * bool(key))


@router.get("/papers/{paper_id}/preview")
def preview_page(visit: TeacherVisit, paper_id: str, layout: str = "a4", answer_space: str = "1") -> Response:
    return visit.render(
        "papers/preview.html",
        preview=visit.call(preview_paper, paper_id=paper_id, layout=layout, answer_space=answer_space),
        paper=visit.call(load_paper, paper_id=paper_id),
        printings=visit.call(load_printings, paper_id=paper_id),
        look={"layout": layout, "answer_space": answer_space},
    )


def _outline(paper: PaperDetail) -> object:
    placed = [(s.title, [(item.question.id, item.score) for item in s.items]) for s in paper.sections]
    return paper.name, paper.minutes, placed


def _typed(visit: Visit) -> dict[str, Any]:
    """The changed fields, as arguments. A field of one question is named `score q_…`."""
    changed = {name: "".join(values).strip() for name, values in visit.sent.changed().items() if values}

    def by_key(field: str) -> dict[str, str]:
        return {name.split()[-1]: text for name, text in changed.items() if name.startswith(field + " ")}

    return {
        "name": changed.get("name") or None,
        "minutes": changed["minutes"] or 0 if "minutes" in changed else None,
        "total_score": changed.get("total_score") or None,
        "titles": by_key("title"),
        "each": {key: text for key, text in by_key("each").items() if text},
        "scores": {key: text or None for key, text in by_key("score").items()},
        "numbers": {key: text for key, text in by_key("number").items() if text},
    }
