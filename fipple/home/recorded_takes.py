"""Ties a learner's recordings to the takes that were stored when they were reviewed."""

import hashlib
from functools import cache, partial
from typing import TYPE_CHECKING

from fipple.home.learner_files import recordings_of, saving_for
from songs.errors import BadInput
from songs.score import Segment

if TYPE_CHECKING:
    from learner.store.learner import Learner
    from learner.takes import Brief


def digest_of(recording: bytes) -> str:
    return hashlib.sha256(recording).hexdigest()[:16]


def takes_of(recording: bytes, learner: "Learner") -> list["Brief"]:
    @cache
    def with_title(title: str) -> str:
        return digest_of(title.encode() + recording)

    def digests(plain: str, take: "Brief") -> set[str]:
        """Fipple 0.1 put the title of the piece, or of its lesson, before the recording."""
        lesson = f"{take.song} ({Segment(take.first_bar, take.last_bar)})"
        return {plain, with_title(take.song), with_title(lesson)}

    return learner.takes_of_recording(partial(digests, digest_of(recording)))


def delete_recording(name: str, learner: "Learner") -> None:
    """With its takes and what they earned, unless it is also kept under another name. The file goes last, so
    that after a failure it is there to be deleted again."""
    with saving_for(learner):
        path = recordings_of(learner.name).path_listed_as(name)
        try:
            data = path.read_bytes()
            others = (other for other in path.parent.iterdir() if other != path and other.is_file())
            if not any(other.stat().st_size == len(data) and other.read_bytes() == data for other in others):
                for take in takes_of(data, learner):
                    learner.delete_take(take.id)
            path.unlink()
        except OSError as error:
            raise BadInput(f"That recording cannot be deleted ({error.strerror}). Try again.") from error
