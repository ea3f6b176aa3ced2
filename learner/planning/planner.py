"""Breaks a piece into lessons that fit one learner."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import median
from typing import NamedTuple

from learner.planning.difficulty import Hurdle, hurdles_by_bar
from learner.planning.phrases import Material
from learner.planning.plan import Plan, PlanLesson, Pupil
from music_machine.judging.passage import Hands
from music_machine.state import Instrument, arranged_for
from songs.arrange import arrange_for_flute
from songs.errors import BadInput
from songs.score import Score, Segment
from songs.winds import WINDS

MOST_BARS = 1000
_OWN_TROUBLE = Hurdle(
    10,
    "it has tripped you up in your own takes",
    "Find the one note that goes wrong, and start just before it.",
)


class _Fit(NamedTuple):
    phrase_bars: int
    slow: float
    steady: float
    hard_from: float
    apart_from: float
    """A phrase's hands are learned apart if one of its new bars is this hard."""


_FITS = {
    "beginner": _Fit(4, 0.5, 0.8, 1.2, 0.0),
    "intermediate": _Fit(8, 0.6, 0.9, 1.8, 1.0),
    "advanced": _Fit(8, 0.75, 1.0, 2.6, 3.0),
}


def likely_instrument(score: Score) -> Instrument:
    """The flute, if it can play the piece just as it is written."""
    arranged = arrange_for_flute(score)
    return (
        "piano"
        if arranged.semitones or arranged.changes or arranged.left_out or score.parts[0].staves > 1
        else "flute"
    )


def plan_for(written: Score, instrument: Instrument, pupil: Pupil) -> Plan:
    if len(written.bars) > MOST_BARS:
        raise BadInput(f"A plan covers at most {MOST_BARS:,} bars. Plan one movement at a time.")
    score = arranged_for(instrument, written)
    return Plan(written, score, instrument, tuple(_Planner(score, instrument, pupil).lessons()))


class _Planner:
    """Makes the lessons for one score and one learner."""

    def __init__(self, score: Score, instrument: Instrument, pupil: Pupil) -> None:
        self._material = material = Material(score)
        self._pupil, self._fit = pupil, _FITS[pupil.level]
        self._names = score.bar_names
        self._at_piano = instrument == "piano"
        self._hurdles = hurdles_by_bar(material, WINDS.get(instrument))
        for number in pupil.troubled & self._hurdles.keys():
            self._hurdles[number].insert(0, _OWN_TROUBLE)
        self._hard_from = max(self._fit.hard_from, 0.7 + median(map(self._weight, self._hurdles)))
        self._drilled: set[str] = set()
        self._phrases = material.phrases(self._fit.phrase_bars)

    def lessons(self) -> Iterator[PlanLesson]:
        phrases, size = self._phrases, 2 if len(self._phrases) <= 6 else 4
        for group in (phrases[at : at + size] for at in range(0, len(phrases), size)):
            taught = [lesson for phrase in group for lesson in self._teach(phrase)]
            yield from taught
            if taught and 1 < len(group) < len(phrases):
                yield self._join(group)
        yield replace(
            self._join(phrases),
            topic="The whole piece",
            bars=self._material.score.whole,
            goal_tempo=1.0,
            goal="Play it from start to end at the written tempo, with no help.",
        )

    def _weight(self, number: int) -> float:
        return sum(hurdle.weight for hurdle in self._hurdles[number])

    def _teach(self, phrase: Segment) -> Iterator[PlanLesson]:
        material, fit = self._material, self._fit
        numbers = range(phrase.first_bar, phrase.last_bar + 1)
        new = [number for number in material.new_bars(phrase) if number not in self._pupil.mastered]
        hardest = max({*new, *(self._pupil.troubled & {*numbers})}, key=self._weight, default=None)
        two_hands = material.plays(phrase, "right") and material.plays(phrase, "left")
        hard = self._hard_bar(hardest, phrase) if hardest is not None else []
        if (
            new
            and two_hands
            and max(map(self._weight, new)) >= fit.apart_from
            and (apart := [*self._hands_apart(phrase, new)])
        ):
            # Its notes are known by now, so the hard spot can be mended before the hands meet in it.
            yield from (*apart, *hard)
            hard = []
        if not new:
            yield from hard
            return
        remarks = [*self._returns(phrase)]
        if len(new) < sum(material.plays(Segment(n, n)) for n in numbers):
            remarks.insert(
                0, f"Only {self._listed(new)} {'are' if new[1:] else 'is'} new: you have met the others."
            )
        together = "with both hands " if two_hands else ""
        yield PlanLesson(
            "Hands together" if two_hands else "A phrase",
            phrase,
            "both",
            "free_adaptive" if self._at_piano else "hint",
            fit.slow,
            fit.steady,
            f"Play {self._span(phrase)} {together}in time, twice running with no slip.",
            self._first_steps(),
            tuple(remarks),
        )

        yield from hard

    def _hands_apart(self, phrase: Segment, new: list[int]) -> Iterator[PlanLesson]:
        """A hand with hardly anything new goes straight to playing together."""
        hands: Hands
        for hands in ("right", "left"):
            if len({*new} & {*self._material.new_bars(phrase, hands)}) > len(phrase) // 4:
                goal = f"Play the {hands} hand of {self._span(phrase)} without hunting for a key."
                steps = ("Choose a fingering, and keep to it.", *self._first_steps())
                yield PlanLesson(
                    f"{hands.capitalize()} hand",
                    phrase,
                    hands,
                    "free_adaptive",
                    self._fit.slow,
                    self._fit.steady,
                    goal,
                    steps,
                )

    def _first_steps(self) -> tuple[str, ...]:
        first = (
            "while the music waits for you" if self._at_piano else "slowly, while the gloves nudge each note"
        )
        return "Listen, and follow the notes with your eyes.", f"Play it {first}, until the notes are right."

    def _hard_bar(self, number: int, phrase: Segment) -> list[PlanLesson]:
        hurdles, last = self._hurdles[number][:3], phrase.last_bar
        drilled_already = _OWN_TROUBLE not in hurdles and self._drilled.issuperset(
            hurdle.reason for hurdle in hurdles
        )
        if (
            drilled_already
            or self._weight(number) < self._hard_from
            or not self._material.plays(Segment(number, number))
        ):
            return []
        self._drilled.update(hurdle.reason for hurdle in hurdles)
        name = self._names.bar(number, goes_on=True)
        steps = [hurdle.advice for hurdle in hurdles]
        if number < last:
            steps.append("Always go on into the next bar, so that you learn the way out.")
        lesson = PlanLesson(
            "A hard spot",
            Segment(number - any(hurdle.on_the_way_in for hurdle in hurdles), min(number + 1, last)),
            "both",
            "free_adaptive",
            0.5,
            self._fit.steady,
            f"Get through {name} three times running with no slip.",
            tuple(steps),
            (f"{name.capitalize()} is hard because {', and '.join(hurdle.reason for hurdle in hurdles)}.",),
        )
        return [lesson]

    def _returns(self, phrase: Segment) -> Iterator[str]:
        if later := [
            self._names.span(other) for other in self._phrases if self._material.met_before(other) == phrase
        ]:
            separator = "; " if self._names.differ else ", "
            yield f"This comes back as {separator.join(later[:6])}, so you learn it only once."

    def _join(self, group: list[Segment]) -> PlanLesson:
        bars, fit = Segment(group[0].first_bar, group[-1].last_bar), self._fit
        seams = [phrase.first_bar for phrase in group[1:]]
        repeats = ((phrase, self._material.met_before(phrase)) for phrase in group)
        known = [
            f"{self._span(phrase)} as {self._names.span(earlier)}" for phrase, earlier in repeats if earlier
        ][:8]
        steps: tuple[str, ...] = ("Play it through without stopping, even after a slip.",)
        if seams:
            across = (
                f"Play across the seams into {self._listed(seams[:8])}, from one bar before to one bar after."
            )
            steps = (across, *steps)
        remarks = (f"You already know {'; '.join(known)}.",) if known else ()
        return PlanLesson(
            "Joining up",
            bars,
            "both",
            "off",
            round(fit.slow + 0.1, 2),
            max(fit.steady, 0.9),
            f"Play {self._span(bars)} with no gap between the phrases.",
            steps,
            remarks,
        )

    def _span(self, bars: Segment) -> str:
        return self._names.span(bars, goes_on=True)

    def _listed(self, bars: list[int]) -> str:
        if any(self._names.time(bar) > 1 for bar in bars):
            return self._names.several(bars)
        others, last = (", ".join(map(self._names.number, some)) for some in (bars[:-1], bars[-1:]))
        return f"bars {others} and {last}" if others else f"bar {last}"
