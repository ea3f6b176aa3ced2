"""A plan, its lessons, and what it is told of the learner."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from learner.skills import WEAK_BELOW
from music_machine.judging.passage import Hands
from music_machine.routines.definitions import FASTEST_BPM, SLOWEST_BPM
from music_machine.state import Instrument
from songs.files import unreserved
from songs.formats.lesson_note import title_of_piece
from songs.score import Score, Segment

if TYPE_CHECKING:
    from learner.store.learner import Learner


@dataclass(frozen=True)
class Pupil:
    level: str = "beginner"
    mastered: frozenset[int] = field(default_factory=frozenset)
    troubled: frozenset[int] = field(default_factory=frozenset)

    @staticmethod
    def of(learner: "Learner", piece: str, instrument: Instrument) -> "Pupil":
        bars = [pair for pair in learner.skills("bar", instrument=instrument) if pair[0].piece == piece]
        return Pupil(
            learner.profile().level,
            frozenset(int(key.name) for key, skill in bars if skill.mastered and key.hands == "both"),
            frozenset(int(key.name) for key, skill in bars if skill.recent < WEAK_BELOW and skill.slips > 1),
        )


@dataclass(frozen=True)
class PlanLesson:
    topic: str
    bars: Segment
    hands: Hands
    mode: str
    slow: float
    goal_tempo: float
    goal: str
    steps: tuple[str, ...]
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Plan:
    """The lessons that teach one piece on one instrument, in order."""

    written: Score
    score: Score
    """As it is arranged."""
    instrument: Instrument
    lessons: tuple[PlanLesson, ...]
    confirmed: bool = True

    @property
    def title(self) -> str:
        return self.score.title

    @property
    def name(self) -> str:
        """A piece has one plan. A plan for the bars of one of its lessons is another."""
        return self.score.piece + self.title.removeprefix(title_of_piece(self.title))

    @property
    def folder_name(self) -> str:
        return f"{slug(self.title)}-{slug(self.instrument)}"

    def heading(self, lesson: PlanLesson) -> str:
        return f"{lesson.topic}, {self.score.bar_names.span(lesson.bars)}"

    def ramp(self, lesson: PlanLesson) -> list[int]:
        """In beats a minute, by tenths of the written tempo."""
        bar = self.score.bar(lesson.bars.first_bar)
        written = self.score.tempo_at(bar.start_quarters) / float(bar.meter.beat_quarters)
        tenths = round(10 * (lesson.goal_tempo - lesson.slow))
        shares = [*(lesson.slow + rung / 10 for rung in range(tenths)), lesson.goal_tempo]
        return sorted({min(FASTEST_BPM, max(SLOWEST_BPM, round(written * share))) for share in shares})

    def keep_for(self, learner: "Learner", files: Sequence[Path]) -> None:
        """In place of the piece's earlier plan, and of any whose lessons these files have replaced."""
        folder = files[0].resolve().parent
        learner.keep("plan", self.name, self.to_json([file.resolve() for file in files]))
        for item in learner.kept("plan"):
            folders = {Path(str(lesson.get("file"))).parent for lesson in item.body["lessons"]}
            is_replaced = folders == {folder} and item.body["title"] == self.title
            if item.name != self.name and (is_replaced or item.name.startswith(f"{self.name} | ")):
                learner.discard("plan", item.name)

    def to_json(self, files: Sequence[Path]) -> dict[str, Any]:
        lessons = [
            {
                "file": str(file),
                "heading": self.heading(n),
                "goal": n.goal,
                **vars(n.bars),
                "hands": n.hands,
                "mode": n.mode,
            }
            | {"tempo": n.slow, "beats_per_minute": self.ramp(n), "steps": [*n.remarks, *n.steps]}
            for n, file in zip(self.lessons, files, strict=True)
        ]
        return {
            "title": self.title,
            "piece": self.score.piece,
            "instrument": self.instrument,
            "confirmed": self.confirmed,
            "lessons": lessons,
        }


def slug(text: str) -> str:
    """Safe in a file's name, a link and a command."""
    return unreserved("-".join(re.findall(r"[^\W_]+", text.casefold()))[:48].strip("-") or "piece")
