"""Chooses what to practise next, and with how much help."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

from learner.skills import DAY_S, TEMPO_FOR_MASTERY, WEAK_BELOW, Key, Skill
from learner.takes import Brief
from music_machine.judging.passage import Hands
from music_machine.state import Instrument
from songs.score import Segment

_MODE_FOR_HELP = ("off", "fixed_adaptive", "hint", "force")
_LONGEST_DRILL, _LONGEST_REVISION = 2, 8
_FAILS_BEFORE_ANOTHER_WAY = 3


@dataclass(frozen=True)
class Drill:
    song: str
    instrument: Instrument
    hands: Hands
    bars: Segment
    mode: str
    tempo: float
    reason: str
    routine: str = ""
    printed: str = ""
    """Its bars as people call them, where the page numbers them in another way."""

    @property
    def where(self) -> str:
        return self.printed or str(self.bars)


def next_drill(bars: Sequence[tuple[Key, Skill]], now: float) -> Drill | None:
    """Bars that are about to fade come first, as they are quickly saved.
    Then weak ones, then those on their way."""
    if due := [pair for pair in bars if pair[1].due_at and pair[1].due_at <= now]:
        key, skill = min(due, key=lambda pair: (pair[1].due_at, int(pair[0].name)))
        days = max(1, round((now - skill.last_at) / DAY_S))
        reason = f"you last played them {days} {'days' if days > 1 else 'day'} ago, and they could fade"
        return _drill(key, due, _LONGEST_REVISION, "off", max(skill.tempo, TEMPO_FOR_MASTERY), reason)
    if weak := [pair for pair in bars if pair[1].recent < WEAK_BELOW or pair[1].failed_run]:
        key, skill = min(
            weak,
            key=lambda pair: (-(pair[1].last_at // DAY_S), pair[1].recent, -pair[1].slips, int(pair[0].name)),
        )
        return _for_trouble(key, skill, weak)
    if growing := [pair for pair in bars if not pair[1].mastered]:
        key, skill = min(growing, key=lambda pair: (-pair[1].last_at, int(pair[0].name)))
        if skill.help:
            reason = "they went well with help, so they are ready for less"
        elif not skill.timed:
            reason = "they went well, but their timing counts only once the sound delay is measured"
        elif skill.tempo < TEMPO_FOR_MASTERY:
            reason = "they went well slowly, so they are ready to go faster"
        elif skill.clean_run:
            reason = "one more clean take will make them yours"
        else:
            reason = "two clean takes will make them yours"
        mode = _MODE_FOR_HELP[max(0, skill.help - 1)]
        return _drill(
            key,
            growing,
            _LONGEST_REVISION,
            mode,
            skill.tempo if skill.help else min(1.0, skill.tempo + 0.1),
            reason,
        )
    return None


def _for_trouble(key: Key, skill: Skill, weak: Sequence[tuple[Key, Skill]]) -> Drill:
    """Each time that the problem returns or will not go, another way is tried."""
    way, slower = skill.relapses + skill.failed_run // _FAILS_BEFORE_ANOTHER_WAY, min(1.0, skill.tempo) - 0.15
    trouble = "their trouble has come back" if skill.relapses else "they have been hard for a while"
    if way % 3 == 1:
        return _drill(
            key, weak, _LONGEST_DRILL, "free_adaptive", 1.0, f"{trouble}, so this time the music will wait"
        )
    if way % 3 == 2:
        return _drill(
            key,
            weak,
            _LONGEST_DRILL,
            "off",
            slower,
            f"{trouble}, so this time you will copy them by ear",
            "echo",
        )
    mode = _MODE_FOR_HELP[min(skill.help + bool(skill.failed_run), len(_MODE_FOR_HELP) - 1)]
    return _drill(key, weak, _LONGEST_DRILL, mode, slower, "they had the most slips")


def _drill(
    key: Key,
    alike: Sequence[tuple[Key, Skill]],
    most: int,
    mode: str,
    tempo: float,
    reason: str,
    routine: str = "",
) -> Drill:
    song = next(skill.song for other, skill in alike if other == key)
    numbers = {int(other.name) for other, _ in alike if other._replace(name=key.name) == key}
    first = last = int(key.name)
    while last - first + 1 < most and (last + 1 in numbers or first - 1 in numbers):
        first, last = (first, last + 1) if last + 1 in numbers else (first - 1, last)
    if first == last:
        for plural, single in (
            ("they have", "it has"),
            ("they are", "it is"),
            ("they", "it"),
            ("them", "it"),
            ("their", "its"),
        ):
            reason = reason.replace(plural, single)
    # The piano has no gloves, so its help is the slower tempo.
    mode = "off" if key.instrument == "piano" and mode != "free_adaptive" else mode
    seat = key.instrument, cast(Hands, key.hands)
    return Drill(
        song, *seat, Segment(first, last), mode, round(min(2.0, max(0.5, tempo)), 2), reason, routine
    )


def is_done(task: Mapping[str, Any], instrument: Instrument | None, takes: Sequence[Brief]) -> bool:
    return any(takes_that_do(task, instrument, takes))


def takes_that_do(
    task: Mapping[str, Any], instrument: Instrument | None, takes: Sequence[Brief]
) -> Iterator[Brief]:
    """The takes are of its piece. What is set for the piano is not done by playing the tune on a pipe."""
    bars = Segment(task["first_bar"], task["last_bar"])
    return (
        take
        for take in takes
        if instrument != "piano" or take.instrument == "piano"
        if take.passes(bars, task["hands"], task.get("tempo", 0.0))
    )
