"""A study's learning curves and effects, as SVG."""

from collections import defaultdict
from collections.abc import Iterator
from html import escape
from statistics import fmean

from manager.study.effects import Effect
from manager.study.protocol import Protocol
from manager.study.tables import Row

# Okabe and Ito's, which the colour-blind can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_DASHES = ("none", "8 4", "2 3", "10 3 2 3", "14 4", "5 5")
_GRID, _INK = "#ddd7c6", "#1b2030"
_WIDTH, _LEFT, _TOP, _HEIGHT = 860, 44, 26, 260
_MOST_PEOPLE_DRAWN, _MOST_TAKES_NUMBERED = 40, 40
_EFFECT_WIDTH = 180


def key_of(protocol: Protocol) -> str:
    return " ".join(
        f'<span><svg viewBox="0 0 36 10" style="width:2.4em"><path d="M0 5H36" {_stroke(index)} '
        f'stroke-width="3"/></svg>{escape(name)}</span>'
        for index, name in enumerate(protocol.conditions)
    )


def learning_curves(protocol: Protocol, takes: list[Row]) -> str:
    """Each phase has a panel, with a thin line for each part and a thick one for each condition's mean."""
    curves: dict[str, dict[tuple[str, str, int], list[float]]] = defaultdict(lambda: defaultdict(list))
    for take in (take for take in takes if take["completed"]):
        curves[take["phase"]][take["condition"], take["participant"], take["order"]].append(take["accuracy"])
    lengths = {p.name: max(map(len, curves[p.name].values())) for p in protocol.phases if curves[p.name]}
    step = (_WIDTH - _LEFT) / max(1, sum(length + 1 for length in lengths.values()))
    thin = len({take["participant"] for take in takes}) <= _MOST_PEOPLE_DRAWN
    parts = [
        f'<path d="M{_LEFT} {_y(share)}H{_WIDTH}" stroke="{_GRID}"/>'
        f'<text x="{_LEFT - 6}" y="{_y(share) + 4}" text-anchor="end">{share:.0%}</text>'
        for share in (0, 0.25, 0.5, 0.75, 1)
    ]
    left = float(_LEFT)
    for phase, length in lengths.items():
        places = [round(left + step * (take + 1), 1) for take in range(length)]
        parts += _axis(phase, left, step * (length + 1), places, sum(lengths.values()))
        for index, condition in enumerate(protocol.conditions):
            own = [curve for (name, *_), curve in curves[phase].items() if name == condition]
            parts += [_line(places, curve, index, 'opacity="0.18"') for curve in own if thin]
            parts += _means(places, own, index, condition)
        left += step * (length + 1)
    size = f'viewBox="0 0 {_WIDTH} {_TOP + _HEIGHT + 24}" style="min-width:36rem"'
    label = "Accuracy in each take, for each condition"
    return f'<div class="chart"><svg {size} role="img" aria-label="{label}">{"".join(parts)}</svg></div>'


def interval_bar(effect: Effect, reach: float) -> str:
    """`reach` is the size that the picture's edges stand for."""
    if effect.interval is None or effect.difference is None:
        return ""
    middle = _EFFECT_WIDTH / 2
    low, point, high = (
        round(middle + (middle - 6) * value / reach, 1)
        for value in (effect.interval[0], effect.difference, effect.interval[1])
    )
    return (
        f'<svg width="{_EFFECT_WIDTH}" height="22" aria-hidden="true" style="display:block">'
        f'<path d="M{middle} 0V22" stroke="#8a8fa0" stroke-dasharray="3"/>'
        f'<path d="M{low} 11H{high}M{low} 6V16M{high} 6V16" stroke="{_INK}" stroke-width="1.5"/>'
        f'<circle cx="{point}" cy="11" r="4" fill="{_INK}"/></svg>'
    )


def _axis(phase: str, left: float, width: float, places: list[float], takes_in_all: int) -> Iterator[str]:
    yield f'<path d="M{left:.1f} {_TOP - 18}V{_TOP + _HEIGHT}" stroke="{_GRID}"/>'
    middle = f'x="{left + width / 2:.1f}" y="14" text-anchor="middle"'
    yield f'<text {middle} font-weight="bold">{escape(phase)}</text>'
    every = 1 + takes_in_all // _MOST_TAKES_NUMBERED
    for take, x in [*enumerate(places, 1)][::every]:
        yield f'<text x="{x}" y="{_TOP + _HEIGHT + 16}" text-anchor="middle">{take}</text>'


def _means(places: list[float], curves: list[list[float]], index: int, condition: str) -> Iterator[str]:
    columns = [[curve[take] for curve in curves if take < len(curve)] for take in range(len(places))]
    columns = [column for column in columns if column]
    yield _line(places, [*map(fmean, columns)], index, 'stroke-width="3"')
    for x, column in zip(places, columns, strict=False):
        yield (
            f'<circle cx="{x}" cy="{_y(fmean(column))}" r="4" fill="{_COLOURS[index]}">'
            f"<title>{escape(condition)}: {fmean(column):.0%}, the mean of {len(column)}</title></circle>"
        )


def _line(places: list[float], curve: list[float], index: int, style: str) -> str:
    points = " ".join(f"{x},{_y(accuracy)}" for x, accuracy in zip(places, curve, strict=False))
    return f'<polyline points="{points}" fill="none" {_stroke(index)} {style}/>'


def _stroke(index: int) -> str:
    return f'stroke="{_COLOURS[index]}" stroke-dasharray="{_DASHES[index]}"'


def _y(accuracy: float) -> float:
    return round(_TOP + _HEIGHT * (1 - accuracy), 1)
