"""Engraves a score: as its author wrote it where that shows what is played, and otherwise from its notes."""

import threading
from contextlib import suppress
from importlib import import_module

from music_machine.display.engraver import Engraver, EngravingFailed
from music_machine.display.lines import Line
from music_machine.display.look import Colours
from music_machine.processes.priority import STAGE_NICENESS, yield_to_the_music
from songs.score import Score, Segment

_MOST_BARS, _MOST_BARS_WITH_REPEATS = 300, 600
_engraver = Engraver()


def start_for_the_stage() -> None:
    """The engraver's process loads while the caller does."""

    def start() -> None:
        with suppress(EngravingFailed, OSError):
            _engraver.run(_get_ready)

    threading.Thread(target=start, daemon=True, name="engraver").start()


def stretch_around(song: Score, bar: int) -> Segment:
    """Most songs are one stretch. A very long one would take seconds to engrave whole."""
    whole = song.whole
    if len(whole) <= (_MOST_BARS_WITH_REPEATS if song.bar_names.differ else _MOST_BARS):
        return whole
    step = _MOST_BARS // 2
    first = max(whole.first_bar, min(bar // step * step, whole.last_bar - _MOST_BARS))
    return Segment(first, min(whole.last_bar, first + _MOST_BARS))


def engrave(score: Score, segment: Segment, width_spaces: float) -> list[Line]:
    if score.source:
        with suppress(EngravingFailed):
            if lines := _engraver.run(as_written, score, segment, width_spaces):
                return lines
    return _engraver.run(from_the_notes, score, segment, width_spaces)


def png_of(line: Line, pixels_per_space: float, colours: Colours) -> bytes:
    return _engraver.run(_png, line.coloured(colours), round(line.width * pixels_per_space))


# These run in the engraver's process, and only that one imports what they need.


def _get_ready() -> None:
    yield_to_the_music(STAGE_NICENESS)
    for module in ("music_machine.display.typesetting", "songs.as_written.tying", "resvg_py"):
        import_module(module)


def as_written(score: Score, segment: Segment, width_spaces: float) -> list[Line]:
    from music_machine.display.typesetting import typeset
    from songs.as_written.tying import page_as_written

    page = page_as_written(score, segment)
    return typeset(page, score, width_spaces) if page else []


def from_the_notes(score: Score, segment: Segment, width_spaces: float) -> list[Line]:
    from music_machine.display.typesetting import typeset
    from songs.notation.mei import page_from_the_notes

    return typeset(page_from_the_notes(score, segment), score, width_spaces)


def _png(svg: str, width: int) -> bytes:
    import resvg_py

    return bytes(resvg_py.svg_to_bytes(svg_string=svg, width=width, skip_system_fonts="<text" not in svg))
