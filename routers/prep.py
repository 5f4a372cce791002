from routers.rest import table
from services.prep.handouts import render_prep_pack
from services.prep.mistake_book import build_mistake_paper
from services.prep.packs import build_prep_pack
from services.prep.profiles import get_student_profile
from services.prep.reviewing import submit_review

router = table(
    "prep",
    ("POST", "/packs", build_prep_pack),
    ("POST", "/packs/{pack_id}/render", render_prep_pack),
    ("POST", "/reviews", submit_review),
    ("GET", "/profiles/{target_id}", get_student_profile),
    ("POST", "/profiles/{target_id}/mistake-papers", build_mistake_paper),
)
