"""A study's results on one page. People and simulated participants are never analysed together."""

from collections import Counter
from collections.abc import Iterable, Iterator
from html import escape
from statistics import fmean

import statsmodels

from fipple.export.page import page
from fipple.study.charts import interval_bar, key_of, learning_curves
from fipple.study.folder import Pilot
from manager.study.effects import CONFIDENCE, Effect, Outcome, effects_on, outcomes_of
from manager.study.protocol import Protocol
from manager.study.record import Record
from manager.study.tables import Tables

_UNITS = {"accuracy": "percentage points", "takes": "takes", "points": "points"}
_MOST_ANSWERS = 200
_MODELS = {
    "within": "with terms for the participant, the order and the song. It assumes that no condition "
    "carries over into the next part more than another",
    "between": "of each participant's mean over the songs",
}


def report(protocol: Protocol, people: list[Record], pilot: Pilot, withdrawn: int) -> str:
    design = f"{len(protocol.conditions)} conditions, {protocol.design} people"
    gone = f" Withdrawn, and not counted anywhere: {withdrawn}." if withdrawn else ""
    parts = [f'<p class="about">{escape(protocol.name)}: {design}.{gone}</p>']
    if people:
        parts += _results(Tables(protocol, people), "")
    if pilot.people:
        planted = ", ".join(
            f"{100 * size:+g} percentage points for {name}" for name, size in pilot.effects.items()
        )
        parts.append(
            '<section class="card" style="background:#fbe3df"><h2>Simulated pilot</h2>'
            "<p>No person played in what follows, and it says nothing of how people learn. "
            f"Planted after training: {escape(planted or 'nothing')}. Seed {pilot.seed}.</p></section>"
        )
        parts += _results(Tables(protocol, pilot.records), " (simulated)")
    parts.append(_card("Conditions", _conditions(protocol)))
    parts.append(_card("Method", _method(protocol)))
    return page(protocol.title or protocol.name, "\n".join(parts))


def _method(protocol: Protocol) -> str:
    return (
        "<p>A test's accuracy is the mean of its takes. Stopped takes and unfinished phases are left out. "
        "Everybody counts in the condition that they were given, whatever their deviations.</p>"
        f"<p>Each effect is a coefficient of an ordinary least-squares model {_MODELS[protocol.design]}. "
        f"Its {CONFIDENCE:.0%} confidence interval and two-sided p are from statsmodels "
        f"{escape(statsmodels.__version__)}. Nothing is corrected for the number of comparisons, so treat "
        "all but the main outcome as exploratory.</p>"
    )


def _results(tables: Tables, note: str) -> Iterator[str]:
    protocol = tables.protocol
    main, *others = outcomes_of(tables)
    verdicts = "".join(
        f"<p>{escape(_verdict(each, main, protocol))}</p>" for each in effects_on(main, protocol)
    )
    yield _card(f"Main outcome{note}", verdicts + _effects([main], protocol))
    yield _card(
        f"Learning curves{note}",
        f'<p class="legend">{key_of(protocol)}</p>{learning_curves(protocol, [*tables.rows("takes")])}'
        '<p class="legend">Accuracy by take. Thick lines are means, and thin ones are single participants. '
        "Whoever has met the criterion is missing from the later takes of training.</p>",
    )
    if others:
        yield _card(f"Other outcomes{note}", _effects(others, protocol))
    yield _card(f"Participants{note}", _participants(tables))
    yield _card(f"Deviations{note}", _deviations(tables))
    if not note and (answers := _answers(tables)):
        yield _card("Other answers", answers)


def _verdict(effect: Effect, outcome: Outcome, protocol: Protocol) -> str:
    pair = f"{effect.condition} against {next(iter(protocol.conditions))}"
    if effect.interval is None or effect.difference is None:
        return f"For {pair}, the data give no interval yet: too few have finished, or all did exactly alike."
    low, high = (_number(end, outcome, "+") for end in effect.interval)
    meaning = (
        "The interval leaves out zero."
        if effect.found
        else "The interval includes zero, so no difference is shown."
    )
    return (
        f"For {pair}, the difference is {_number(effect.difference, outcome, '+')} {_UNITS[outcome.unit]} "
        f"({CONFIDENCE:.0%} interval {low} to {high}). {meaning}"
    )


def _effects(outcomes: list[Outcome], protocol: Protocol) -> str:
    first = next(iter(protocol.conditions))
    heads = ("Condition", "Mean", "People", f"Against {first}", f"{CONFIDENCE:.0%} interval", "p", "")
    rows = []
    for outcome in outcomes:
        unit = ", in percentage points" if outcome.unit == "accuracy" else ""
        rows.append(f'<tr><th colspan="7" style="padding-top:0.7rem">{escape(outcome.label)}{unit}</th></tr>')
        effects = {effect.condition: effect for effect in effects_on(outcome, protocol)}
        reach = max((abs(end) for effect in effects.values() for end in effect.interval or ()), default=1)
        for condition in protocol.conditions:
            own = {unit: value for unit, value in outcome.values.items() if unit.condition == condition}
            cells = [escape(condition), _number(fmean(own.values()), outcome) if own else "–"]
            cells.append(str(len({unit.participant for unit in own})))
            cells += _effect_cells(effects[condition], outcome, reach) if condition != first else [""] * 4
            rows.append(_row(cells))
    return _table(heads, rows)


def _effect_cells(effect: Effect, outcome: Outcome, reach: float) -> list[str]:
    difference = "–" if effect.difference is None else _number(effect.difference, outcome, "+")
    if effect.interval is None or effect.p is None:
        return [difference, "–", "–", ""]
    interval = " to ".join(_number(end, outcome, "+") for end in effect.interval)
    p = "&lt; 0.001" if effect.p < 0.001 else f"{effect.p:.3f}"
    return [difference, interval, p, interval_bar(effect, reach)]


def _number(value: float, outcome: Outcome, sign: str = "") -> str:
    shown = round(100 * value if outcome.unit == "accuracy" else value, 1) + 0.0
    return f"{shown:{sign}.1f}".replace("-", "−")


def _participants(tables: Tables) -> str:
    people = [*tables.rows("participants")]
    rows = []
    for sequence in sorted({person["sequence"] for person in people}):
        own = [person for person in people if person["sequence"] == sequence]
        counts = (len(own), sum(p["finished"] for p in own), sum(p["deviations"] > 0 for p in own))
        rows.append(_row([escape(sequence), *map(str, counts)]))
    return _table(("Sequence", "Enrolled", "Finished", "With deviations"), rows)


def _deviations(tables: Tables) -> str:
    counts = Counter((row["kind"], row["condition"]) for row in tables.rows("deviations"))
    conditions = [*tables.protocol.conditions, *{None for _, condition in counts if condition is None}]
    rows = [
        _row([kind, *(str(counts[kind, condition]) for condition in conditions)])
        for kind in sorted({kind for kind, _ in counts})
    ]
    return (
        _table(("Kind", *(name or "No condition" for name in conditions)), rows) if rows else "<p>None.</p>"
    )


def _answers(tables: Tables) -> str:
    """Those that are no outcome of a condition."""
    rows = [
        _row(
            escape(str(cell))
            for cell in (row["question"], row["participant"], row["condition"] or "", answer)
        )
        for row in tables.rows("answers")
        if (answer := row["words"] or (None if row["condition"] else row["value"])) is not None
    ]
    more = "<p>The rest are in answers.csv.</p>" if len(rows) > _MOST_ANSWERS else ""
    heads = ("Question", "Participant", "Condition", "Answer")
    return _table(heads, rows[:_MOST_ANSWERS]) + more if rows else ""


def _conditions(protocol: Protocol) -> str:
    rows = []
    for name, condition in protocol.conditions.items():
        hidden = [part.replace("_", " ") for part, shown in condition.display if shown == "hidden"]
        teacher = condition.teacher + (", with its own prompts" if condition.prompts else "")
        cells = (name, condition.guidance.describe(), ", ".join(hidden) or "nothing", teacher)
        rows.append(_row(map(escape, (*cells, ", ".join(condition.free) or "nothing"))))
    return _table(("Name", "Guidance", "Hidden", "Teacher", "Left free"), rows)


def _card(heading: str, body: str) -> str:
    return f'<section class="card"><h2>{heading}</h2>{body}</section>'


def _row(cells: Iterable[str]) -> str:
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


def _table(heads: Iterable[str], rows: list[str]) -> str:
    head = "".join(f"<th>{escape(head)}</th>" for head in heads)
    return f'<div class="chart"><table><tr>{head}</tr>{"".join(rows)}</table></div>'
