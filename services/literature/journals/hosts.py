"""What the site that a paper is on, and its link, say about its journal."""

import re
from functools import lru_cache

from services.literature.journals.model import read_issns

# A platform, and what names it: hosts, DOI prefixes, and publishers whose journals are on it.
_PLATFORMS = {
    "elsevier": r"elsevier|sciencedirect|^10\.1016/",
    "springer": r"springer|palgrave|nature\.com|biomedcentral|^10\.(1007|1057|1186)/",
    "wiley": r"wiley|blackwell|british psychological|^10\.(1002|1111)/",
    "sage": r"\bsage|american marketing|american sociological|cornell|^10\.1177/",
    "taylor": r"taylor ?(&|and) ?francis|tandfonline|routledge|^10\.1080/",
    "emerald": r"emerald|^10\.1108/",
    "oxford": r"oxford university|\boup\b|^10\.1093/",
    "cambridge": r"cambridge|^10\.1017/",
    "inderscience": r"inderscience",
    "gruyter": r"de ?gruyter",
    "ieee": r"\bieee|electrical and electronics|^10\.1109/",
    "acm": r"\bacm\b|computing machinery",
    "apa": r"\bapa\b|american psychological",
    "mdpi": r"mdpi",
    "igi": r"\bigi\b",
    "world scientific": r"world ?scientific",
    "hogrefe": r"hogrefe",
    "chicago": r"uchicago|university of chicago",
    "mit": r"\bmit\b",
    "now": r"now ?publishers",
    "annual reviews": r"annual ?reviews",
    "informs": r"\binforms\b|institute for operations research|^10\.1287/",
    "aom": r"\baom\b|academy of management|^10\.5465/",
    "ais": r"aisnet|association for information systems",
    "aaa": r"aaahq|american accounting|^10\.2308/",
    "aea": r"aeaweb|american economic association|^10\.1257/",
    "pmr": r"pm-research|portfolio management research",
}
# These hold few journals besides their listed ones, so a word or two of a title is enough there.
SOCIETIES = frozenset(("informs", "aom", "ais", "aaa", "aea", "pmr"))
# These found their journals, and have not taken over or passed on established ones.
FOUNDERS = frozenset(("mdpi", "igi", "inderscience"))
TRADE_WORDS = frozenset(
    ("university", "press", "publishing", "publishers", "association", "society", "institute")
)
# Archives, indexes and universities' repositories hold papers of any journal.
_COPIES = re.compile(
    r"jstor|repec|researchgate|academia\.edu|proquest|ebsco|semanticscholar|citeseer|core\.ac|econstor|hein"
    r"|ingenta|muse\.jhu|ncbi|pubmed|europepmc|doi\.org|crossref|openalex|google|scopus|webofscience|gale\b"
    r"|cnki|wanfang|cqvip|ncpssd|baidu|cairn|persee|scielo|redalyc|dialnet|\bhal\b|zenodo|archive|cabi|ovid"
    r"|eric\.ed|econbiz|philpapers|elibrary|ageconsearch|worldbank|handle\.net|diva-portal|scholarship"
    r"|repositor|eprints|dspace|\b(pure|research|lirias|orbi)\.|\.(edu|gov|ac)(\.[a-z]{2})?$"
)
_OWN_JOURNALS = re.compile(r"\b(ojs|e-?journals?|journals?|e?jurnal|revistas?|periodicos)\d?\.")
_NOT_JOURNALS = re.compile(r"ssrn|arxiv|rxiv|nber\.org|osf\.io|preprints|books\.google|taylorfrancis\.com")
_DOI = re.compile(r"10\.\d{4,}/")
_ISSN_IN_LINK = re.compile(
    r"(?:/pii/s|10\.(?:1016|1017)/s|10\.1111/j\.|10\.(?:1080|1177)/)(\d{4}-?\d{3}[\dx])"
)


@lru_cache(maxsize=4096)
def platform_of(name: str) -> str | None:
    """Of a host or a publisher; None for an archive, a repository, or one that is not known."""
    return next((platform for platform, signs in _PLATFORMS.items() if re.search(signs, name.lower())), None)


def platform_in_link(link: str) -> str | None:
    return platform_of(link[doi.start() :][:12]) if (doi := _DOI.search(link)) else None


def holds_no_journals(host: str) -> bool:
    return bool(_NOT_JOURNALS.search(host.lower()))


def site_of(host: str) -> str:
    """A link's host, or a name as it is."""
    return re.sub(r"^\w+://", "", host.strip().lower()).partition("/")[0]


def holds_copies(host: str) -> bool:
    site = site_of(host)
    return holds_no_journals(site) or bool(_COPIES.search(site) and not _OWN_JOURNALS.search(site))


def issn_in_link(link: str) -> str | None:
    """Several publishers build an article's address from its journal's ISSN."""
    found = _ISSN_IN_LINK.search(link.lower())
    digits = [10 if sign == "x" else int(sign) for sign in found[1] if sign != "-"] if found else []
    is_issn = found and sum(digit * (8 - place) for place, digit in enumerate(digits)) % 11 == 0
    return read_issns(found[1])[0] if found and is_issn else None
