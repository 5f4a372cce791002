"""The source lines of an imported paper."""

revision = "lines"
down_revision = "subjects"


def upgrade() -> None:
    pass
