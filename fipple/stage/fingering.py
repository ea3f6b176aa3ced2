"""The fingers of the piano song on the stand, worked out beside the drawing so that no frame waits."""

import threading
from collections.abc import Mapping
from typing import NamedTuple

from music_machine.display.engraver import Engraver, EngravingFailed
from songs.fingering.hints import hints_for
from songs.fingering.suggesting import Finger, Place, fingers_for
from songs.score import Score


class Fingered(NamedTuple):
    song: Score | None
    fingers: Mapping[Place, Finger]
    hints: Mapping[tuple[float, int], str]
    """For the page, by their place in quarter notes and their hand."""


_NOT_READY = Fingered(None, {}, {})
# A busy thread would slow the frames, and the score's own engraver would keep its pictures waiting.
_elsewhere = Engraver()


class Fingering:
    def __init__(self) -> None:
        self._wanted: Score | None = None
        self._known = _NOT_READY

    def of(self, song: Score) -> Fingered:
        """Empty until it is ready."""
        if song is not self._wanted:
            self._wanted = song
            threading.Thread(target=self._work_out, args=(song,), daemon=True, name="fingering").start()
        return known if (known := self._known).song is song else _NOT_READY

    def _work_out(self, song: Score) -> None:
        try:
            hints, fingers = (_elsewhere.run(hints_for, song), _elsewhere.run(fingers_for, song))
        except (EngravingFailed, OSError):
            hints, fingers = hints_for(song), fingers_for(song)
        fingered = Fingered(song, fingers, {(hint.quarters, hint.hand): hint.label for hint in hints})
        if song is self._wanted:
            self._known = fingered
