"""A prediction job keeps its own copy of the model."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("model", sa.LargeBinary))
    if op.get_context().dialect.name == "postgresql":
        op.execute("ALTER TABLE jobs ALTER COLUMN model SET STORAGE EXTERNAL")  # it arrives compressed
