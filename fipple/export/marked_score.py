"""A take's bars as SVG, with a mark for each note or chord."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from functools import lru_cache

from fipple import marks
from music_machine.display.engraving import Line, engrave
from music_machine.judging.review import Finding
from songs.score import Score, Segment

_WIDTH_SPACES = {1: 84, 2: 110}
_ROOM_FOR_MARKS = 2.4
_MARK_SCALE = 1.9 / 24
_engraved = lru_cache(maxsize=16)(engrave)


def marked_score(
    song: Score, segment: Segment, findings: Sequence[Finding], shaded: Collection[int] = ()
) -> str:
    width = _WIDTH_SPACES[song.parts[0].staves]
    ordered = sorted(findings, key=lambda finding: finding.quarters)

    def within(line: Line) -> list[Finding]:
        edges = (line.anchor_quarters[0], line.anchor_quarters[-1])
        first, last = (
            bisect_left(ordered, edge - 1e-6, key=lambda finding: finding.quarters) for edge in edges
        )
        return ordered[first:last]

    return "".join(_marked(line, within(line), shaded, width) for line in _engraved(song, segment, width))


def legend() -> str:
    return " ".join(
        f'<span><svg viewBox="-12 -12 24 24" aria-hidden="true">{marks.SHAPES[kind]}</svg>{label}</span>'
        for kind, label in marks.LABELS.items()
    )


def _marked(line: Line, findings: list[Finding], shaded: Collection[int], width: int) -> str:
    top, height = -_ROOM_FOR_MARKS - 0.6, line.height + _ROOM_FOR_MARKS * len(line.staves) + 1.2
    parts = [
        f'<rect x="{left:.2f}" y="{top}" width="{right - left:.2f}" height="{height:.2f}" fill="#fbe3df"/>'
        for bar, (left, right) in line.bars.items()
        if bar in shaded
    ]
    parts.append(
        f'<g transform="scale({line.width / line.svg_width:.6f})">{line.svg[line.svg.index("<svg") :]}</g>'
    )
    parts += [
        f'<text x="{left + 0.3:.2f}" y="{line.staff_top - 0.7:.2f}">{bar}</text>'
        for bar, (left, _) in line.bars.items()
        if bar
    ]
    for (quarters, hand), kinds in marks.kinds_by_place(findings).items():
        y = line.height + _ROOM_FOR_MARKS / 2 if hand and line.staves[1:] else -_ROOM_FOR_MARKS / 2
        for index, (shape, label) in enumerate(
            [(marks.SHAPES[k], marks.LABELS[k]) for k in kinds] or [(marks.RIGHT, "right")]
        ):
            place = f"translate({line.x_at(quarters) + 1.5 * index:.2f} {y:.2f}) scale({_MARK_SCALE:.4f})"
            parts.append(f'<g transform="{place}"><title>{label}</title>{shape}</g>')
    label = f"Bars {min(line.bars)} to {max(line.bars)}"
    box = f"0 {top} {width} {height:.2f}"
    return f'<svg class="staff" role="img" aria-label="{label}" viewBox="{box}">{"".join(parts)}</svg>'
