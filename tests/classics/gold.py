"""Scoring questions whose answers are known. The tests and the benchmark share it."""


def citations(value):
    if isinstance(value, dict):
        if "view_url" in value:
            yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from citations(item)


def cited_text(ask, citation):
    place = {key: citation[key] for key in ("book", "chapter", "para_start", "para_end")}
    return "\n".join(paragraph["text"] for paragraph in ask("read_passage", **place)["paragraphs"])


def passes(ask, case):
    """One citation on the first page has the book and chapter expected, and the words in its paragraph."""
    reply, expect = ask(case["tool"], **case["args"]), case["expect"]
    if expect.get("not_found"):
        return not list(citations(reply))
    if reply.get("disambiguation"):
        return False
    if reply.get("person"):
        reply["person"].pop("biographies")  # whole lives would match too easily
    return any(
        expect["book"] in (None, citation["book"])
        and (expect["chapter_contains"] or "") in citation["chapter"]
        and (expect["text_contains"] or "") in cited_text(ask, citation)
        for citation in citations(reply)
    )
