"""One shape for each kind of mistake, so that none is told by colour alone. They are SVG, 24 wide."""

from collections.abc import Collection, Iterable

from manager.context.take_report import kinds_of
from music_machine.display.lines import Line, Span
from music_machine.judging.review import Finding, Verdict

_MOST_AT_ONE_PLACE = 2
MISTAKE_COLOUR = "#c8202f"
_BADGE = f'<circle r="11" fill="{MISTAKE_COLOUR}"/>'
_PEN = 'fill="none" stroke="white" stroke-width="2.6" stroke-linecap="round" stroke-linejoin="round"'
_STROKES = {
    "unrelated": ("wrong note", "M-4.5-4.5 4.5 4.5M4.5-4.5-4.5 4.5"),
    "high": ("octave high", "M-5-1 0-6 5-1M-5 5 0 0 5 5"),
    "low": ("octave low", "M-5 1 0 6 5 1M-5-5 0 0 5-5"),
    "missed": ("missed", "M0-5A5 5 0 1 0 .01-5"),
    "extra": ("extra", "M0-6V6M-6 0H6"),
    "early": ("early", "M6 0H-6M-1.5-4.5-6 0-1.5 4.5"),
    "late": ("late", "M-6 0H6M1.5-4.5 6 0 1.5 4.5"),
    "short": ("cut short", "M-6 0H1M1-5V5"),
    "rest": ("rest played", "M-3-5V5M3-5V5"),
}
SHAPES = {kind: f'{_BADGE}<path d="{path}" {_PEN}/>' for kind, (_, path) in _STROKES.items()}
RIGHT = '<path d="M-6 0-2 5 7-6" fill="none" stroke="#1d8a5c" stroke-width="3" stroke-linecap="round"/>'
LABELS = {kind: label for kind, (label, _) in _STROKES.items()}
_NOT_HEARD = (
    '<path d="M-4-4A4 4 0 1 1 2-.5Q0 .5 0 3M0 8V8.01" fill="none" stroke="#5f6672" stroke-width="2.6" '
    'stroke-linecap="round"/>'
)
SIGNS = SHAPES | {"right": RIGHT, "unheard": _NOT_HEARD}
SIGN_LABELS = LABELS | {"right": "right", "unheard": "not heard clearly"}


def kinds_by_place(
    findings: Iterable[Finding], unmarked: Collection[tuple[int, str]] = ()
) -> dict[tuple[float, int], list[str]]:
    """For each place in the score and each hand. A chord with none was right, and "unheard" is no mistake.

    `unmarked` are bars with a kind of mistake that is left out there.
    """
    kinds: dict[tuple[float, int], dict[str, None]] = {}
    for finding in findings:
        doubtful = isinstance(finding, Verdict) and finding.doubtful
        if doubtful and getattr(finding, "written", None) is None:
            continue
        here = kinds.setdefault((finding.quarters, getattr(finding, "hand", 0)), {})
        its = kinds_of(finding) if finding.mistake else ["unheard"] * doubtful
        here |= dict.fromkeys(kind for kind in its if (finding.bar, kind) not in unmarked)
    return {place: _foremost(here) for place, here in kinds.items()}


def kinds_on_line(
    line: Line, findings: Iterable[tuple[Span, Iterable[Finding]]]
) -> dict[tuple[float, float], list[str]]:
    """For each x and y. A repeated note has the mistakes of every time through."""
    kinds: dict[tuple[float, float], list[str]] = {}
    for span, its in findings:
        for (quarters, hand), more in kinds_by_place(its).items():
            place = round(span.x_at(quarters), 2), line.mark_y(hand)
            kinds[place] = _foremost([*kinds.get(place, ()), *more])
    return kinds


def _foremost(kinds: Iterable[str]) -> list[str]:
    return sorted(dict.fromkeys(kinds), key=lambda kind: kind == "unheard")[:_MOST_AT_ONE_PLACE]
