"""A study's protocol, allocation, schedule and effects."""

from collections import Counter
from datetime import timedelta
from importlib.resources import files
from itertools import pairwise

import numpy as np
import pytest
from scipy import stats

from manager.study.allocation import cycle_length, parts_for
from manager.study.checking import FaultyProtocol, read_study
from manager.study.effects import Outcome, Unit, effects_on
from manager.study.protocol import Condition, Song
from manager.study.record import Played, Record
from manager.study.schedule import due_on, next_task
from manager.study.simulation import simulate
from songs.library import Library

EXAMPLE = files("manager.study").joinpath("example.yaml").read_text(encoding="utf-8")
LIBRARY = Library(None)


def study_with(*changes):
    text = EXAMPLE
    for old, new in changes:
        assert old in text
        text = text.replace(old, new, 1)
    return read_study(text, LIBRARY.find)


def line_of(words):
    return EXAMPLE.count("\n", 0, EXAMPLE.index(words)) + 1


def protocol_of(count, design, seed=1):
    conditions = {f"c{number}": Condition() for number in range(count)}
    songs = tuple(Song(song=str(number)) for number in range(count))
    update = {"conditions": conditions, "songs": songs, "design": design, "seed": seed}
    return read_study(EXAMPLE, None).protocol.model_copy(update=update)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("version: 1", "version: 2", "Upgrade Fipple"),
        ("strength: 0.6", "strenght: 0.6", "Did you mean strength?"),
        ("teacher: none", "teacher: nobody", "'none', 'coach' or 'gpt'"),
        ("Lightly Row", "Zzyzx Qwerty", "Zzyzx"),
        ("bars: 1-4", "bars: 1-400", "bars:"),
        ("accuracy: 0.9", "accuracy: 90", "less than or equal to 1"),
        ("after_days: 2", "after_days: soon", "after_days:"),
        ("when: post", "when: later", "There is no phase later"),
        ("scale: 1-7", "scale: 7-1", "2 to 11 points"),
        ("name: training", "name: pre", "pre is taken"),
        ("low: not at all", "low: not: at all", "not valid YAML"),
        ("minutes: 6", "takes: 6", "already"),
    ],
)
def test_a_fault_is_named_with_its_line(old, new, complaint):
    with pytest.raises(FaultyProtocol) as caught:
        study_with((old, new))
    (fault,) = caught.value.faults
    assert fault.line == line_of(old) and complaint in fault.text


def test_all_faults_are_named_at_once():
    changes = [("seed: 2019", "seed: x"), ("Lightly Row", "Zzyzx Qwerty"), ("takes: 8", "takes: 0")]
    with pytest.raises(FaultyProtocol) as caught:
        study_with(*changes)
    assert [fault.line for fault in caught.value.faults] == [line_of(old) for old, _ in changes]


def test_only_the_wording_may_change_without_changing_the_design():
    before = study_with().protocol.fingerprint
    assert study_with(("Welcome back.", "Hello."), ("not at all", "no")).protocol.fingerprint == before
    assert study_with(("strength: 0.6", "strength: 0.5")).protocol.fingerprint != before


@pytest.mark.parametrize("count", [2, 3, 4, 5])
def test_within_people_orders_successions_and_songs_are_balanced(count):
    protocol = protocol_of(count, "within")
    people = [parts_for(protocol, slot) for slot in range(cycle_length(protocol))]
    assert all(len({p.condition for p in parts}) == len({p.song for p in parts}) == count for parts in people)
    cells = Counter((part.order, part.condition, part.song) for parts in people for part in parts)
    assert len(cells) == count**3 and len(set(cells.values())) == 1
    successions = Counter((a.condition, b.condition) for parts in people for a, b in pairwise(parts))
    assert len(successions) == count * (count - 1) and len(set(successions.values())) == 1


def test_between_people_each_round_has_every_condition_in_the_seeds_order():
    def given(seed):
        protocol = protocol_of(3, "between", seed)
        return [{part.condition for part in parts_for(protocol, slot)} for slot in range(12)]

    assert given(1) == given(1) != given(2) and all(len(own) == 1 for own in given(1))
    assert all(len(set().union(*given(1)[at : at + 3])) == 3 for at in range(0, 12, 3))


@pytest.mark.parametrize(
    ("change", "takes"), [(("accuracy: 0.9", "accuracy: 0.01"), 2), (("minutes: 6", "minutes: 0.1"), 1)]
)
def test_training_ends_at_its_criterion_or_its_time_and_retention_waits_for_its_day(change, takes):
    study = study_with(change, ("takes: 8", "takes: 8\n    listens: 0"))
    record = simulate(study, LIBRARY, 0, 1, {})
    played = Counter(take.phase for take in record.all(Played) if take.order == 1)
    assert played == {"pre": 2, "training": takes, "post": 2, "retention": 2}
    first_day = Record(record.enrolment, (each for each in record.entries if each.at == record.enrolment.at))
    task = next_task(study.protocol, first_day)
    assert task.phase.name == "retention"
    assert due_on(task, study.protocol, first_day) == record.enrolment.at.date() + timedelta(2)


def outcome_of(protocol, people, value):
    parts = ((slot, part) for slot in range(people) for part in parts_for(protocol, slot))
    values = {Unit(str(slot), p.condition, p.order, str(p.song)): value(slot, p) for slot, p in parts}
    return Outcome("post", "", "accuracy", values)


def test_an_effect_within_people_is_not_taken_for_the_person_the_order_or_the_song():
    protocol, chance = protocol_of(2, "within"), np.random.default_rng(1)

    def value(slot, part):
        return slot + 3 * part.order + 5 * part.song + 0.2 * (part.condition == "c1") + chance.normal(0, 0.01)

    (effect,) = effects_on(outcome_of(protocol, 7, value), protocol)
    assert 0.17 < effect.interval[0] < 0.2 < effect.interval[1] < 0.23 and effect.participants == 7


def test_an_effect_between_people_has_the_interval_of_a_t_test():
    protocol, scores = protocol_of(2, "between"), np.random.default_rng(1).random(12)
    (effect,) = effects_on(outcome_of(protocol, 12, lambda slot, _: scores[slot]), protocol)
    second = np.array([parts_for(protocol, slot)[0].condition == "c1" for slot in range(12)])
    expected = stats.ttest_ind(scores[second], scores[~second]).confidence_interval()
    assert effect.interval == pytest.approx(tuple(expected))


@pytest.mark.parametrize(("people", "value"), [(1, lambda _, part: part.order), (8, lambda *_: 1.0)])
def test_too_few_people_or_no_spread_give_no_interval(people, value):
    protocol = protocol_of(2, "within")
    (effect,) = effects_on(outcome_of(protocol, people, value), protocol)
    assert effect.interval is None and not effect.found
