"""Turns what happens in a practice session into pushes and releases."""

import math

from music_machine.haptics.gloves import Guide
from music_machine.haptics.settings import Haptics, Trigger
from songs.winds import SIX_HOLE_FLUTE, Wind

NUDGE_S = 0.15


class Policy:
    """Decides which fingers are pushed or released, by the haptic mode's settings."""

    def __init__(self, haptics: Haptics, wind: Wind | None = None) -> None:
        self._fingering_of = (wind or SIX_HOLE_FLUTE).gloved
        self.haptics = haptics
        self.deadline_s = math.inf
        self.suspended = False
        self._pushed: set[int] = set()
        self._correcting_to: int | None = None
        self._moves: list[Guide] = []

    def cue(self, trigger: Trigger, pitch: int, now_s: float, until_s: float, sounding: int | None) -> None:
        """Guide to `pitch` if the settings ask for it. A correction leaves right fingers alone."""
        wanted = self._fingering_of(pitch)
        correction = trigger != "every_note"
        if self.suspended or trigger not in self.haptics.guide or wanted is None:
            return
        if trigger == "unplayed_notes" and self._correcting_to == pitch:
            return
        held = self._fingering_of(sounding) if correction and sounding is not None else None
        fingers = {f for f in self.haptics.fingers if held is None or held[f] != wanted[f]}
        if not fingers:
            return
        if self.haptics.hold == "onset":
            until_s = now_s + (NUDGE_S if correction else min(NUDGE_S, (until_s - now_s) / 2))
        elif "every_note" in self.haptics.guide:
            fingers, correction = set(self.haptics.fingers), False
        self._let_go(self._pushed - fingers, now_s)
        self._moves += [
            Guide(now_s, finger, "down" if wanted[finger] else "up", self.haptics.strength)
            for finger in sorted(fingers)
        ]
        self._pushed = fingers
        self._correcting_to = pitch if correction else None
        self.deadline_s = until_s

    def note_found(self, now_s: float) -> None:
        """The learner has played a right note, so a correction has done its job."""
        if self._correcting_to is not None:
            self.release(now_s)

    def release(self, now_s: float) -> None:
        self._let_go(self._pushed, now_s)
        self._pushed, self._correcting_to, self.deadline_s = set(), None, math.inf

    def advance(self, now_s: float) -> list[Guide]:
        if now_s >= self.deadline_s:
            self.release(now_s)
        moves, self._moves = self._moves, []
        return moves

    def _let_go(self, fingers: set[int], now_s: float) -> None:
        self._moves += [Guide(now_s, finger, "release") for finger in sorted(fingers)]
