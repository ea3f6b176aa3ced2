"""The fingers of the piano song on the stand, worked out beside the drawing so that no frame waits."""

import threading
from collections.abc import Mapping

from songs.fingering.suggesting import Finger, Place, fingers_for
from songs.score import Score


class Fingering:
    def __init__(self) -> None:
        self._wanted: Score | None = None
        self._known: tuple[Score | None, Mapping[Place, Finger]] = None, {}

    def of(self, song: Score) -> Mapping[Place, Finger]:
        """Empty until they are ready."""
        if song is not self._wanted:
            self._wanted = song
            threading.Thread(target=self._work_out, args=(song,), daemon=True, name="fingering").start()
        known_for, fingers = self._known
        return fingers if known_for is song else {}

    def _work_out(self, song: Score) -> None:
        fingers = fingers_for(song)
        if song is self._wanted:
            self._known = song, fingers
