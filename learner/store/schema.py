"""The tables. Any change needs a migration beside it."""

from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Date,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

metadata = MetaData()


def _needed(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _owner(**options: Any) -> Column[Any]:
    return Column(
        "learner_id", Text, ForeignKey("learners.id", ondelete="CASCADE"), nullable=False, **options
    )


learners = Table(
    "learners",
    metadata,
    _needed("id", Text, primary_key=True),
    _needed("key", Text, unique=True),
    *(_needed(name, Text) for name in ("name", "level", "goals", "preferences", "instructions")),
    *(_needed(name, Boolean) for name in ("child", "model_agreed")),
    _needed("summary", JSON),
    Column("age", Integer),
    Column("age_since", Date),
    Column("minutes", Integer),
    Column("has_played", Boolean),
    Column("wants_gloves", Boolean),
)

takes = Table(
    "takes",
    metadata,
    _needed("id", Text, primary_key=True),
    _owner(),
    *(_needed(name, Integer) for name in ("number", "first_bar", "last_bar", "help")),
    *(_needed(name, Double) for name in ("at", "tempo", "accuracy", "rating")),
    *(
        _needed(name, Text)
        for name in ("workshop", "piece", "song", "instrument", "hands", "hands_played", "mode", "recording")
    ),
    _needed("proves_timing", Boolean),
    *(_needed(name, JSON) for name in ("coverage", "faulty_bars", "remarks", "shown", "review")),
    Index("takes_by_learner", "learner_id", "at"),
    Index("takes_by_number", "learner_id", "number"),
    Index("takes_by_piece", "learner_id", "piece"),
    Index("takes_by_workshop", "learner_id", "workshop"),
)
"""`number` counts a learner's takes as they are stored; those of Fipple 0.1 have 0, and go by their times.
`coverage` also has the `bar_names` of a song whose page does not count its bars as they are played.
The review is last, as SQLite reads through it to reach any column that follows."""

sounds = Table(
    "sounds",
    metadata,
    Column("take_id", Text, ForeignKey("takes.id", ondelete="CASCADE"), primary_key=True),
    _owner(),
    _needed("starts_s", Double),
    _needed("mp3", LargeBinary),
)

comments = Table(
    "comments",
    metadata,
    _needed("id", Text, primary_key=True),
    Column("take_id", Text, ForeignKey("takes.id", ondelete="CASCADE"), nullable=False),
    _owner(),
    Column("author_id", Text, ForeignKey("learners.id", ondelete="SET NULL")),
    *(_needed(name, Text) for name in ("author", "text")),
    _needed("at", Double),
    _needed("bar", Integer),
    _needed("seen", Boolean),
    Index("comments_by_take", "take_id"),
)

skills = Table(
    "skills",
    metadata,
    _owner(primary_key=True),
    *(_needed(name, Text, primary_key=True) for name in ("kind", "instrument", "piece", "hands", "name")),
    *(
        _needed(name, Integer)
        for name in ("tries", "slips", "help", "clean_run", "failed_run", "stage", "relapses")
    ),
    *(_needed(name, Double) for name in ("recent", "tempo", "last_at")),
    Column("due_at", Double),
    _needed("song", Text),
    _needed("timed", Boolean),
)

notes = Table(
    "notes",
    metadata,
    _owner(primary_key=True),
    _needed("workshop", Text, primary_key=True),
    _needed("at", Double),
    *(_needed(name, Text) for name in ("seen", "assigned", "carry_forward", "journal", "drill", "watch")),
    _needed("songs", JSON),
    _needed("merged", Boolean),
    _needed("corrected", JSON),
)

kept = Table(
    "kept",
    metadata,
    _owner(primary_key=True),
    *(_needed(name, Text, primary_key=True) for name in ("kind", "name")),
    _needed("at", Double),
    _needed("body", JSON),
)
"""Presets, routines, ladders and their rules, plans, assignments, finished lessons, goals and places."""

accounts = Table(
    "accounts",
    metadata,
    _owner(primary_key=True),
    *(_needed(name, Text) for name in ("role", "password_hash", "instrument")),
)

guardians = Table(
    "guardians",
    metadata,
    _owner(primary_key=True),
    Column("adult_id", Text, ForeignKey("learners.id", ondelete="CASCADE"), primary_key=True),
    _needed("number", Integer),
)
"""`number` orders a learner's adults as they joined."""

sessions = Table(
    "sessions",
    metadata,
    _needed("token_hash", Text, primary_key=True),
    _owner(),
    _needed("csrf", Text),
    _needed("expires_at", Double),
)

usage = Table(
    "usage",
    metadata,
    _owner(primary_key=True),
    *(_needed(name, Text, primary_key=True) for name in ("day", "kind")),
    _needed("amount", Double),
)
