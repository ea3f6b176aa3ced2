"""The microphone's level, and the tuning of the note that sounds."""

from pygame import FRect

from fipple.stage import theme
from fipple.stage.painter import Painter
from music_machine.listening.meter import MeterReading

_SHOWN_DB, _TOO_QUIET_DB = 70, -55
_IN_TUNE_CENTS = 15


def draw_level(painter: Painter, area: FRect, reading: MeterReading | None) -> None:
    label = "No sound yet" if reading is None else "Too loud" if reading.clipped else "Level"
    painter.text(label, area.midleft, 13, theme.QUIET)
    track = FRect(area.left + (start := 60 if reading else 90), area.centery - 4, area.width - start, 8)
    painter.box(track, theme.RAISED, radius=4)
    if reading and (share := min(1.0, 1 + reading.decibels / _SHOWN_DB)) > 0.02:
        colour = (
            theme.STOP if reading.clipped else theme.GO if reading.decibels > _TOO_QUIET_DB else theme.QUIET
        )
        painter.box(FRect(track.left, track.top, track.width * share, track.height), colour, radius=4)


def draw_tuner(painter: Painter, area: FRect, reading: MeterReading | None) -> None:
    track = FRect(area.left, area.top + 8, area.width, 6)
    painter.box(track, theme.RAISED, radius=3)
    painter.box(FRect(track.centerx - 1, track.top - 5, 2, 16), theme.QUIET)
    words = "Tuning"
    if reading and reading.exact_pitch is not None:
        cents = round(100 * (reading.exact_pitch - round(reading.exact_pitch)))
        in_tune = abs(cents) <= _IN_TUNE_CENTS
        painter.disc(
            (track.centerx + track.width * cents / 100, track.centery),
            7,
            theme.GO if in_tune else theme.ACCENT,
        )
        advice = "sharp: blow softer" if cents > 0 else "flat: blow firmer"
        words = "In tune" if in_tune else f"{abs(cents)} cents {advice}"
    painter.text(words, (area.centerx, area.top + 32), 13, theme.QUIET, "center")
