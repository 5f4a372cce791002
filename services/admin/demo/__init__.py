"""The demo school. Each module fills in its own area."""

from services.admin.demo import bank, office, prep, school, variants
from services.core.context import Context


def seed(ctx: Context) -> None:
    """Later areas use what earlier ones made."""
    for area in (school, office, bank, prep, variants):
        area.seed(ctx)
