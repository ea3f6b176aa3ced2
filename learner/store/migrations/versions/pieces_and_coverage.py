"""Pieces get an identity, takes their coverage, and profiles what the coach asks.
Skills are worked out again from the takes."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from learner.store.records import StoredTake
from learner.store.take_rows import row_of, work_out_skills
from learner.store.version_1 import Upgrade

revision, down_revision = "2", "1"


def _columns(kind: Any, names: str, **options: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False, **options) for name in names.split()]


def _owner(**options: Any) -> sa.Column[Any]:
    return sa.Column(
        "learner_id", sa.Text, sa.ForeignKey("learners.id", ondelete="CASCADE"), nullable=False, **options
    )


def _number_guardians(connection: sa.Connection) -> None:
    """Only the order of the rows tells who added a learner, and who was shared with later."""
    op.add_column("guardians", sa.Column("number", sa.Integer, nullable=False, server_default="0"))
    place = "rowid" if connection.dialect.name == "sqlite" else "ctid"
    rows = connection.execute(sa.text(f"SELECT learner_id, adult_id FROM guardians ORDER BY {place}")).all()
    numbering = sa.text(
        "UPDATE guardians SET number = :number WHERE learner_id = :learner AND adult_id = :adult"
    )
    for number, (learner, adult) in enumerate(rows):
        connection.execute(numbering, {"number": number, "learner": learner, "adult": adult})


def upgrade() -> None:
    op.add_column("learners", sa.Column("age", sa.Integer))
    op.add_column("learners", sa.Column("age_since", sa.Date))
    op.add_column("learners", sa.Column("minutes", sa.Integer))
    op.add_column("learners", sa.Column("has_played", sa.Boolean))
    op.add_column("learners", sa.Column("wants_gloves", sa.Boolean))
    # A new table, since the review must stay last: SQLite reads through it to reach what follows.
    new = op.create_table(
        "takes_2",
        *_columns(sa.Text, "id", primary_key=True),
        _owner(),
        *_columns(sa.Integer, "number first_bar last_bar help"),
        *_columns(sa.Double, "at tempo accuracy rating"),
        *_columns(sa.Text, "workshop piece song instrument hands hands_played mode recording"),
        *_columns(sa.Boolean, "proves_timing"),
        *_columns(sa.JSON, "coverage faulty_bars remarks shown review"),
    )
    connection = op.get_bind()
    old = sa.Table("takes", sa.MetaData(), autoload_with=connection)
    upgrades = {learner: Upgrade() for learner in connection.scalars(sa.text("SELECT id FROM learners"))}
    for learner, its in upgrades.items():
        for identity in connection.scalars(sa.select(old.c.id).where(old.c.learner_id == learner)).all():
            stored = connection.execute(sa.select(old).where(old.c.id == identity)).mappings().one()
            row = row_of(its.take(StoredTake.model_validate(dict(stored))))
            connection.execute(sa.insert(new), row | {"learner_id": learner, "number": 0})
    op.drop_table("takes")
    op.rename_table("takes_2", "takes")
    op.create_index("takes_by_learner", "takes", ["learner_id", "at"])
    for name in ("number", "piece", "workshop"):
        op.create_index(f"takes_by_{name}", "takes", ["learner_id", name])
    _add_sounds_and_comments()
    op.drop_table("skills")
    op.create_table(
        "skills",
        _owner(primary_key=True),
        *_columns(sa.Text, "kind instrument piece hands name", primary_key=True),
        *_columns(sa.Integer, "tries slips help clean_run failed_run stage relapses"),
        *_columns(sa.Double, "recent tempo last_at"),
        sa.Column("due_at", sa.Double),
        *_columns(sa.Text, "song"),
        *_columns(sa.Boolean, "timed"),
    )
    for column in _columns(sa.Text, "drill watch", server_default=""):
        op.add_column("notes", column)
    op.add_column("notes", sa.Column("corrected", sa.JSON, nullable=False, server_default="[]"))
    _number_guardians(connection)
    for learner, its in upgrades.items():
        its.finish(connection, learner)
        work_out_skills(connection, learner)


def _add_sounds_and_comments() -> None:
    op.create_table(
        "sounds",
        sa.Column("take_id", sa.Text, sa.ForeignKey("takes.id", ondelete="CASCADE"), primary_key=True),
        _owner(),
        *_columns(sa.Double, "starts_s"),
        *_columns(sa.LargeBinary, "mp3"),
    )
    op.create_table(
        "comments",
        *_columns(sa.Text, "id", primary_key=True),
        sa.Column("take_id", sa.Text, sa.ForeignKey("takes.id", ondelete="CASCADE"), nullable=False),
        _owner(),
        sa.Column("author_id", sa.Text, sa.ForeignKey("learners.id", ondelete="SET NULL")),
        *_columns(sa.Text, "author text"),
        *_columns(sa.Double, "at"),
        *_columns(sa.Integer, "bar"),
        *_columns(sa.Boolean, "seen"),
    )
    op.create_index("comments_by_take", "comments", ["take_id"])
