"""A line's bar numbers and letter names as SVG, and a whole score as one picture."""

from html import escape

from music_machine.display.engraving import engrave
from music_machine.display.lines import Line
from music_machine.display.look import Look
from songs.score import Score

NUMBER_COLOUR = "#5d6476"
WIDTH_SPACES = {1: 84, 2: 104}
_GAP = 3.0
_FONTS = "Arial, Helvetica, 'Liberation Sans', 'DejaVu Sans', sans-serif"


def labelled(line: Line, look: Look, letter_names: bool) -> tuple[str, float, float]:
    """The line in staff spaces, and how far up and down it reaches."""
    numbers = "".join(
        f'<text x="{span.label_x:.2f}" y="{line.top_staff - 0.7 - span.label_rise:.2f}">'
        f"{escape(span.label)}</text>"
        for span in line.spans
        if span.label
    )
    letters = line.letters if letter_names else []
    names = "".join(
        f'<text x="{head.x:.2f}" y="{y + 0.45:.2f}" '
        f'fill="{look.colour(head.name[0], head.hand)}">{head.name}</text>'
        for head, y in letters
    )
    svg = (
        f'{line.placed(look.colours)}<g font-family="{_FONTS}" font-size="1.2">'
        f'<g fill="{NUMBER_COLOUR}">{numbers}</g><g font-weight="bold" text-anchor="middle">{names}</g></g>'
    )
    top, bottom = line.letters_extent if letter_names else (0, line.height)
    return svg, top, bottom


def whole_score_svg(score: Score, look: Look, letter_names: bool) -> str:
    lines = engrave(score, score.whole, WIDTH_SPACES[score.parts[0].staves] / look.size)
    width, top, rows = max(line.width for line in lines) + 2 * _GAP, 3 * _GAP, []
    for line in lines:
        svg, rise, depth = labelled(line, look, letter_names)
        top -= rise
        rows.append(f'<g transform="translate({_GAP} {top:.2f})">{svg}</g>\n')
        top += depth + _GAP
    title = escape(score.title)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{10 * width:.0f}" height="{10 * top:.0f}" '
        f'viewBox="0 0 {width:.2f} {top:.2f}"><title>{title}</title>'
        f'<rect width="{width:.2f}" height="{top:.2f}" fill="white"/>'
        f'<text x="{width / 2:.2f}" y="{1.8 * _GAP}" font-family="{_FONTS}" font-size="2.6" '
        f'text-anchor="middle">{title}</text>\n{"".join(rows)}</svg>\n'
    )
