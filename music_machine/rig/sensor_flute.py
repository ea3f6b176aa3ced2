"""Holes and breath become notes here, for every board that runs Fipple's firmware."""

import math
from collections import deque

from music_machine.instruments.messages import Breath, Holes, NoteOff, NoteOn, Playing
from music_machine.rig.calibration import FluteSettings
from songs.flute import FINGERS, Fingering, sounding_pitch

_ALL_OPEN = (False,) * len(FINGERS)
_STOPS_BELOW = 0.45
_DROPS_BELOW = 0.75
# A high note passes through soft breath as it ends or is tongued, and must not sound low on the way.
_DROPS_AFTER_S = 0.06
_TONGUING_LASTS_S = 0.2
_TONGUE_DIP, _TONGUE_RECOVERY = 0.55, 0.8
_SHALLOWEST_DIP_PA = 20


class SensorFlute:
    """Turns a sensor flute's holes and breath into notes."""

    def __init__(self, settings: FluteSettings) -> None:
        self.settings = settings
        self._covered: Fingering = _ALL_OPEN
        self._sounding: int | None = None
        self._high = False
        self._soft_since_s = math.inf
        self._recent: deque[tuple[float, float]] = deque()

    def sense(self, at_s: float, covered: Fingering, breath_pa: float) -> list[Playing | Holes]:
        changes: list[Playing | Holes] = [] if covered == self._covered else [Holes(covered)]
        self._covered = covered
        blown = breath_pa > self.settings.sounds_above_pa * (_STOPS_BELOW if self._sounding else 1)
        self._follow_register(at_s, breath_pa if blown else None)
        pitch = sounding_pitch(covered, self._high) if blown else None
        loudness = min(1.0, 0.4 + 0.45 * math.sqrt(max(0.0, breath_pa) / self.settings.high_above_pa))
        if pitch != self._sounding or (pitch and self._tongued(at_s, breath_pa)):
            changes += [NoteOff(at_s, self._sounding)] if self._sounding else []
            changes += [NoteOn(at_s, pitch, loudness)] if pitch else []
            self._sounding = pitch
            self._recent.clear()
        if pitch:
            self._recent.append((at_s, breath_pa))
            changes.append(Breath(at_s, loudness))
        return changes

    def put_down(self, at_s: float) -> list[Playing | Holes]:
        return self.sense(at_s, _ALL_OPEN, 0)

    def _follow_register(self, at_s: float, breath_pa: float | None) -> None:
        if breath_pa is None:
            self._high, self._soft_since_s = False, math.inf
        elif breath_pa > self.settings.high_above_pa * (_DROPS_BELOW if self._high else 1):
            self._high, self._soft_since_s = True, math.inf
        else:
            self._soft_since_s = min(self._soft_since_s, at_s)
            self._high &= at_s - self._soft_since_s < _DROPS_AFTER_S

    def _tongued(self, at_s: float, breath_pa: float) -> bool:
        """The breath has dipped sharply without stopping, and is back."""
        while self._recent and self._recent[0][0] < at_s - _TONGUING_LASTS_S:
            self._recent.popleft()
        peak_pa = 0.0
        for _, earlier_pa in self._recent:
            peak_pa = max(peak_pa, earlier_pa)
            dipped = earlier_pa < min(_TONGUE_DIP * peak_pa, peak_pa - _SHALLOWEST_DIP_PA)
            if dipped and breath_pa > _TONGUE_RECOVERY * peak_pa:
                return True
        return False
