"""The subject and school stage of a question."""

revision = "subjects"
down_revision = "variants"


def upgrade() -> None:
    pass
