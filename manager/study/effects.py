"""What each condition did, with its interval, from a linear model that statsmodels fits."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

import numpy as np
from scipy.linalg import orth
from statsmodels.regression.linear_model import OLS

from manager.study.protocol import Phase, Protocol
from manager.study.schedule import is_over
from manager.study.tables import Row, Tables

CONFIDENCE = 0.95
_NO_SPREAD = 1e-12
Column = list[bool]


@dataclass(frozen=True)
class Unit:
    """One participant's part."""

    participant: str
    condition: str
    order: int
    song: str


@dataclass(frozen=True)
class Outcome:
    name: str
    label: str
    unit: Literal["accuracy", "takes", "points"]
    values: dict[Unit, float]


@dataclass(frozen=True)
class Effect:
    """Of a condition, against the protocol's first. It has no interval where the data cannot give one."""

    condition: str
    participants: int
    difference: float | None = None
    interval: tuple[float, float] | None = None
    p: float | None = None

    @property
    def found(self) -> bool:
        return self.interval is not None and not self.interval[0] <= 0 <= self.interval[1]


def outcomes_of(tables: Tables) -> list[Outcome]:
    """The first is the study's main one. A phase that somebody has not finished does not count for them."""
    protocol, takes = tables.protocol, _counted_takes(tables)

    def accuracy_in(phase: Phase) -> dict[Unit, float]:
        return {unit: fmean(accuracies) for unit, accuracies in takes[phase.name].items()}

    before = next(map(accuracy_in, protocol.phases_of("pre_test")), None)
    outcomes = []
    for phase in (*protocol.phases_of("post_test"), *protocol.phases_of("retention")):
        after = accuracy_in(phase)
        if before is None:
            outcomes.append(Outcome(phase.name, f"Accuracy in {phase.name}", "accuracy", after))
        else:
            label = f"Gain in accuracy from {protocol.phases[0].name} to {phase.name}"
            gains = {unit: after[unit] - before[unit] for unit in after if unit in before}
            outcomes.append(Outcome(phase.name, label, "accuracy", gains))
    for phase in protocol.phases_of("training"):
        if phase.criterion or phase.minutes:
            counts = {unit: float(len(each)) for unit, each in takes[phase.name].items()}
            outcomes.append(Outcome(phase.name, f"Takes in {phase.name}", "takes", counts))
    return [*outcomes, *_ratings(tables)]


def effects_on(outcome: Outcome, protocol: Protocol) -> list[Effect]:
    """Within people, the model allows for person, order and song. Between them, each has one value."""
    first, *others = protocol.conditions
    values = (
        outcome.values if protocol.design == "within" else _by_person(outcome.values, len(protocol.songs))
    )
    units = [*values]
    factors = ("participant", "order", "song") if protocol.design == "within" else ()
    allowed_for = [[True] * len(units)]
    for factor in factors:
        for level in sorted({getattr(unit, factor) for unit in units})[1:]:
            allowed_for.append([getattr(unit, factor) == level for unit in units])
    conditions = {name: [unit.condition == name for unit in units] for name in others}
    effects = []
    for name in others:
        people = [{unit.participant for unit in units if unit.condition == each} for each in (first, name)]
        count = len(people[0] & people[1] if factors else people[0] | people[1])
        rest = [*allowed_for, *(column for other, column in conditions.items() if other != name)]
        effects.append(_fit(name, count, [*values.values()], conditions[name], rest))
    return effects


def _fit(name: str, people: int, values: list[float], column: Column, rest: list[Column]) -> Effect:
    if not people:
        return Effect(name, people)
    # With few people, or some who left, one factor can repeat another, or even the condition.
    design = np.column_stack([orth(np.array(rest, dtype=float).T), column])
    if np.linalg.matrix_rank(design) < design.shape[1]:
        return Effect(name, people)
    fit = OLS(np.array(values), design).fit()
    difference = float(fit.params[-1])
    if fit.df_resid < 1 or fit.ssr < _NO_SPREAD:
        return Effect(name, people, difference)
    low, high = fit.conf_int(1 - CONFIDENCE)[-1]
    return Effect(name, people, difference, (float(low), float(high)), float(fit.pvalues[-1]))


def _by_person(values: dict[Unit, float], parts: int) -> dict[Unit, float]:
    """The mean over the songs, for those who have done them all."""
    gathered = defaultdict(list)
    for unit, value in values.items():
        gathered[Unit(unit.participant, unit.condition, 0, "")].append(value)
    return {unit: fmean(each) for unit, each in gathered.items() if len(each) == parts}


def _unit_of(row: Row) -> Unit:
    return Unit(row["participant"], row["condition"], row["order"], row["song"])


def _counted_takes(tables: Tables) -> dict[str, dict[Unit, list[float]]]:
    phases = {phase.name: phase for phase in tables.protocol.phases}
    records = {record.enrolment.participant: record for record in tables.records}
    takes: dict[str, dict[Unit, list[float]]] = {name: defaultdict(list) for name in phases}
    for row in tables.rows("takes"):
        if row["completed"] and is_over(phases[row["phase"]], records[row["participant"]], row["order"]):
            takes[row["phase"]][_unit_of(row)].append(row["accuracy"])
    return takes


def _ratings(tables: Tables) -> Iterator[Outcome]:
    answers = [row for row in tables.rows("answers") if row["value"] is not None and row["condition"]]
    for question in tables.protocol.questions:
        if question.scale and question.when not in ("start", "end"):
            values = {
                _unit_of(row): float(row["value"]) for row in answers if row["question"] == question.name
            }
            label = f"{question.text} ({question.scale[0]} to {question.scale[1]})"
            yield Outcome(question.name, label, "points", values)
