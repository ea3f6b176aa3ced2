"""Tells a slur that a wind controller sends as pitch bend from vibrato, a slide and a keyboard's wheel."""

import math

SETTLES_S = 0.09
"""How long the bend must rest on another semitone."""
_CENTRE = 8192
_BEND_RANGE, _NO_PARAMETER = (0, 0), (127, 127)
_DATA, _FINE_DATA, _OTHER_PARAMETERS, _PARAMETER_LOW, _PARAMETER_HIGH = 6, 38, (98, 99), 100, 101
_MOST_OFF_ON_AVERAGE, _MOST_OFF_AT_THE_END, _AT_REST = 0.22, 0.35, 0.15
_AS_QUICK_AS_A_FINGER_S = 0.05


class Slurs:
    """Follows one channel's pitch bend."""

    def __init__(self) -> None:
        self.semitones = 0
        """On which the bend last came to rest."""
        self._range = 2.0
        self._parameter = _NO_PARAMETER
        self._bend = self._bent_s = self._left_s = 0.0
        self._since_s = math.inf
        self._off_in_sum = 0.0

    @property
    def deadline_s(self) -> float:
        return self._since_s + SETTLES_S

    def control(self, controller: int, value: int) -> None:
        """Registered parameter 0 sets the range of the bend."""
        if controller == _PARAMETER_HIGH:
            self._parameter = value, self._parameter[1]
        elif controller == _PARAMETER_LOW:
            self._parameter = self._parameter[0], value
        elif controller in _OTHER_PARAMETERS:
            self._parameter = _NO_PARAMETER
        elif controller == _DATA and self._parameter == _BEND_RANGE:
            self._range = value
        elif controller == _FINE_DATA and self._parameter == _BEND_RANGE:
            self._range = int(self._range) + value / 100

    def bend(self, value: int, at_s: float) -> None:
        self._add_up_to(at_s)
        before, self._bend = self._bend, (value - _CENTRE) / _CENTRE * self._range
        if abs(before - self.semitones) <= _AT_REST:
            self._left_s = at_s
        if round(self._bend) != round(before) or self._since_s == math.inf:
            self._wait_from(at_s)

    def centre(self, at_s: float) -> None:
        self.bend(_CENTRE, at_s)

    def note_began(self, at_s: float) -> None:
        """A bend that is still on its way back from the last slur does not apply to this note."""
        if round(self._bend) != self.semitones:
            self.semitones, self._left_s = 0, at_s
            self._wait_from(at_s)

    def settle(self, blown: bool) -> float | None:
        """Call it at the deadline. If there was a slur, it returns when.

        With no breath to show that this is a wind controller, a slow move is a wheel's.
        """
        since_s, nearest = self._since_s, round(self._bend)
        self._add_up_to(self.deadline_s)
        off = abs(self._bend - nearest)
        deadline_s, self._since_s = self.deadline_s, math.inf
        if self._off_in_sum > _MOST_OFF_ON_AVERAGE * SETTLES_S or off > _MOST_OFF_AT_THE_END:
            if off <= _AT_REST:
                self._wait_from(deadline_s)
            return None
        if nearest and not blown and since_s - self._left_s > _AS_QUICK_AS_A_FINGER_S:
            return None
        self.semitones = nearest
        return since_s

    def _wait_from(self, at_s: float) -> None:
        self._since_s = math.inf if round(self._bend) == self.semitones else at_s
        self._bent_s, self._off_in_sum = at_s, 0.0

    def _add_up_to(self, at_s: float) -> None:
        self._off_in_sum += abs(self._bend - round(self._bend)) * (at_s - self._bent_s)
        self._bent_s = at_s
