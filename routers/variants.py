"""REST routes of variant questions."""

from routers.rest import table
from services.variants.generating import generate_variants
from services.variants.keys import check_paper_keys
from services.variants.persisting import persist_variants
from services.variants.revising import check_answer, compose_variant_figure, edit_variant, verify_variant
from services.variants.threads import confirm_variant_chapter, make_variants

router = table(
    "variants",
    ("POST", "/variants", make_variants),
    ("POST", "/variants/{thread_id}/chapter", confirm_variant_chapter),
    ("POST", "/variants/{thread_id}/items", generate_variants),
    ("PATCH", "/variants/{thread_id}/items/{item_id}", edit_variant),
    ("POST", "/variants/{thread_id}/items/{item_id}/verify", verify_variant),
    ("POST", "/variants/{thread_id}/items/{item_id}/figure", compose_variant_figure),
    ("POST", "/variants/{thread_id}/persist", persist_variants),
    ("POST", "/answers/check", check_answer),
    ("POST", "/papers/{paper_id}/keys", check_paper_keys),
)
