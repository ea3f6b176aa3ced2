"""What may go with a take: its sound, and adults' comments on its bars. Both are deleted with it."""

import time
import uuid
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, delete, func, insert, select, update

from learner.store.database import Database
from learner.store.records import Comment, TakeSound
from learner.store.schema import comments, sounds, takes
from songs.errors import BadInput

MOST_COMMENTS_ON_A_TAKE = 100
MOST_SOUND_MB = 200


class TakeExtras:
    """Reads and writes those of one learner's takes."""

    def __init__(self, database: Database, learner_id: str) -> None:
        self._database = database
        self._learner_id = learner_id

    def keep_sound(self, take: str, sound: TakeSound) -> None:
        with self._database.writing() as connection:
            self._lock(connection, take)
            connection.execute(delete(sounds).where(self._of(sounds, take)))
            used = connection.scalar(select(func.sum(func.length(sounds.c.mp3))).where(self._of(sounds)))
            if (used or 0) + len(sound.mp3) > MOST_SOUND_MB * 2**20:
                raise BadInput(
                    f"Your kept sounds would be over {MOST_SOUND_MB} MB. Remove some under Recordings."
                )
            connection.execute(insert(sounds), dict(sound) | self._keys(take))

    def sound(self, take: str) -> TakeSound | None:
        with self._database.reading() as connection:
            row = connection.execute(select(sounds).where(self._of(sounds, take))).mappings().first()
        return TakeSound.model_validate(dict(row)) if row else None

    def sounds(self) -> list[dict[str, Any]]:
        """All but the sound itself, the newest first."""
        columns = sounds.c.take_id.label("take"), takes.c.song, takes.c.at, sounds.c.starts_s
        query = select(*columns).join_from(sounds, takes).where(self._of(sounds)).order_by(takes.c.at.desc())
        with self._database.reading() as connection:
            return [*map(dict, connection.execute(query).mappings())]

    def remove_sound(self, take: str) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(sounds).where(self._of(sounds, take)))

    def add_comment(self, take: str, bar: int, text: str, author: str, author_id: str) -> None:
        comment = Comment(at=time.time(), author=author, bar=bar, text=text)
        with self._database.writing() as connection:
            self._lock(connection, take)
            there = connection.scalar(select(func.count()).where(self._of(comments, take))) or 0
            if there >= MOST_COMMENTS_ON_A_TAKE:
                raise BadInput(f"This take has {MOST_COMMENTS_ON_A_TAKE} comments already. Remove one.")
            identities = {"id": uuid.uuid4().hex, "author_id": author_id}
            connection.execute(insert(comments), dict(comment) | identities | self._keys(take))

    def comments_on(self, take: str) -> list[dict[str, Any]]:
        query = select(comments).where(self._of(comments, take)).order_by(comments.c.bar, comments.c.at)
        with self._database.reading() as connection:
            return [*map(dict, connection.execute(query).mappings())]

    def latest_comments(self, most: int) -> list[dict[str, Any]]:
        """With their takes' pieces. Those that the learner has yet to see come first."""
        query = select(comments, takes.c.piece, takes.c.song).join_from(comments, takes)
        query = query.where(self._of(comments)).order_by(comments.c.seen, comments.c.at.desc()).limit(most)
        with self._database.reading() as connection:
            return [*map(dict, connection.execute(query).mappings())]

    def mark_seen(self, take: str, identities: list[str]) -> None:
        shown = self._of(comments, take), comments.c.id.in_(identities)
        with self._database.writing() as connection:
            connection.execute(update(comments).where(*shown).values(seen=True))

    def remove_comment(self, take: str, identity: str) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(comments).where(self._of(comments, take), comments.c.id == identity))

    def _keys(self, take: str) -> dict[str, str]:
        return {"learner_id": self._learner_id, "take_id": take}

    def _of(self, table: Table, take: str | None = None) -> ColumnElement[bool]:
        owned = table.c.learner_id == self._learner_id
        return owned if take is None else owned & (table.c.take_id == take)

    def _lock(self, connection: Connection, take: str) -> None:
        query = select(takes.c.id).where(takes.c.learner_id == self._learner_id, takes.c.id == take)
        if not connection.scalar(query.with_for_update()):
            raise BadInput("That take has been deleted. Choose another.")
