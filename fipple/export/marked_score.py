"""A take's bars as SVG, with a mark for each note or chord."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from functools import lru_cache
from html import escape

from fipple import marks
from fipple.settings.look import read_look
from music_machine.display.engraving import engrave
from music_machine.display.lines import Line, Span
from music_machine.display.look import Look
from music_machine.display.whole_score import WIDTH_SPACES, labelled
from music_machine.judging.review import Finding
from songs.score import Score, Segment
from songs.source import Source

_ROOM_FOR_MARKS = 1.6
_MARK_SCALE = 1.9 / 24
SHADE = "#fdeeeb"


@lru_cache(maxsize=16)
def _engraved(song: Score, _source: Source | None, segment: Segment) -> list[Line]:
    """Songs with the same notes are equal, whatever their sources."""
    return engrave(song, segment, WIDTH_SPACES[song.parts[0].staves])


def marked_score(
    song: Score, segment: Segment, findings: Sequence[Finding], shaded: Collection[int] = ()
) -> str:
    ordered = sorted(findings, key=lambda finding: finding.quarters)

    def within(span: Span) -> list[Finding]:
        first, last = (
            bisect_left(ordered, edge - 1e-6, key=lambda finding: finding.quarters)
            for edge in (span.quarters[0], span.quarters[-1])
        )
        return ordered[first:last]

    look = read_look()
    return "".join(
        _marked(line, marks.kinds_on_line(line, ((span, within(span)) for span in line.spans)), shaded, look)
        for line in _engraved(song, song.source, segment)
    )


def legend() -> str:
    return " ".join(
        f'<span><svg viewBox="-12 -12 24 24" aria-hidden="true">{marks.SIGNS[kind]}</svg>{label}</span>'
        for kind, label in marks.SIGN_LABELS.items()
        if kind != "right"
    )


def _marked(
    line: Line, kinds_at: dict[tuple[float, float], list[str]], shaded: Collection[int], look: Look
) -> str:
    music, rise, bottom = labelled(line, look, bool(look.letter_names))
    top = min(min(line.mark_y(0), 0) - _ROOM_FOR_MARKS, rise)
    height = max(bottom, line.mark_y(1)) + _ROOM_FOR_MARKS - top
    parts = [
        f'<rect x="{times[0].left:.2f}" y="{top:.2f}" width="{times[0].right - times[0].left:.2f}" '
        f'height="{height:.2f}" fill="{SHADE}"/>'
        for times in line.printed_bars
        if any(span.bar in shaded for span in times)
    ]
    parts.append(music)
    for (x, y), kinds in kinds_at.items():
        for index, (shape, label) in enumerate(
            (marks.SIGNS[kind], marks.SIGN_LABELS[kind]) for kind in kinds or ["right"]
        ):
            place = f"translate({x + 1.5 * index:.2f} {y:.2f}) scale({_MARK_SCALE:.4f})"
            parts.append(f'<g transform="{place}"><title>{label}</title>{shape}</g>')
    numbers = [span.label for times in line.printed_bars for span in times if span.label]
    label = escape(f"Bars {numbers[0]} to {numbers[-1]}") if numbers else "Music"
    box = f"0 {top:.2f} {line.width:.2f} {height:.2f}"
    return f'<svg class="staff" role="img" aria-label="{label}" viewBox="{box}">{"".join(parts)}</svg>'
