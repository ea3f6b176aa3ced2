"""The note to play, beside a fingering chart, named and coloured as it is on the score."""

from pygame import Color

from fipple.stage import theme
from fipple.stage.painter import Painter, Point
from fipple.stage.performance import Performance
from music_machine.display.look import colour_of
from songs.pitch import pitch_name


def draw_note_disc(painter: Painter, centre: Point, performance: Performance, now_s: float) -> None:
    name, colour = "?", theme.RAISED
    if (pitch := performance.pitch_shown(now_s)) is not None:
        pointed = performance.pointed.quarters
        quarters = performance.expected(now_s).quarters if pointed is None else pointed
        fifths = performance.passage.fifths_for(pitch, quarters)
        name, colour = pitch_name(pitch, fifths).rstrip("-0123456789"), Color(colour_of(pitch, fifths))
    painter.disc(centre, 44, theme.QUIET)
    painter.disc(centre, 42, colour)
    painter.text(name, centre, 42, theme.TEXT, "center", bold=True)
