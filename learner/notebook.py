"""Writes a workshop into the store as it goes.
Its note is whole after every take, so no ending can lose it."""

import time
import uuid
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from learner import paths, sight_reading, skills
from learner.recollection import Recollection, recollect
from learner.store.records import Note, StoredTake
from music_machine.haptics.comfort import Comfort
from music_machine.haptics.settings import PRESETS, Haptics
from music_machine.judging.review import Review
from music_machine.machine import MAX_PRESETS
from music_machine.routines.definitions import Ladder
from music_machine.state import Instrument, MachineState
from songs.errors import BadInput
from songs.formats.lesson_note import piece_of
from songs.score import Segment

if TYPE_CHECKING:
    from learner.store.learner import Learner

_SONGS_IN_A_NOTE = 4


class Notebook:
    """One workshop's entries in the store.

    What cannot be saved is told of, kept, and tried again with the next thing and at the end.
    """

    def __init__(
        self,
        learner: "Learner | None",
        has_song: Callable[[str], bool],
        clock: Callable[[], float] = time.time,
        tell: Callable[[str], None] = lambda _: None,
        journal: str = "",
    ) -> None:
        self.journal = journal
        self.problem = ""
        """Why something is still unsaved."""
        self.tell = tell
        self.of_a_guest = learner is None
        self._learner = learner
        self.has_song = has_song
        self._clock = clock
        self._workshop, self._began_at = uuid.uuid4().hex, clock()
        self._takes: list[StoredTake] = []
        self._unsaved: deque[Callable[[], object]] = deque()
        self._remarks: dict[str, list[str]] = {"assigned": [], "carry_forward": []}

    @property
    def in_use(self) -> bool:
        return self._learner is not None

    @property
    def learner(self) -> "Learner":
        """A guest's is made when it is first needed, and is never stored."""
        if not self._learner:
            from learner.store.database import IN_MEMORY
            from learner.store.school import School

            self._learner = School(IN_MEMORY).enrol("Guest")
        return self._learner

    def comfort(self) -> Comfort:
        return self.learner.comfort() if self.in_use else Comfort()

    def recollect(self, instrument: Instrument | None) -> Recollection:
        return recollect(self.learner, instrument, self._clock(), self.has_song, self._workshop)

    def write_note(self) -> None:
        self._save(lambda: self.learner.write_note(self._note()))

    def remark(self, about: str, text: str) -> None:
        self._remarks[about].append(text)
        self.learner.write_note(self._note())

    def add_take(self, review: Review, state: MachineState, identity: str = "") -> None:
        """A take with an identity counts once, however often it is added."""
        if review.silent:
            return
        take = StoredTake(
            id=identity or uuid.uuid4().hex,
            at=self._clock(),
            workshop=self._workshop,
            song=piece_of(state.song.title),
            instrument=state.instrument,
            hands=state.hands,
            mode=state.mode,
            first_bar=review.segment.first_bar,
            last_bar=review.segment.last_bar,
            help=skills.help_in(state),
            tempo=state.tempo_multiplier,
            accuracy=round(review.accuracy, 4),
            review=review.to_stored(),
        )
        self._takes.append(take)
        shown = skills.shown_by(review, state, with_bars=take.song != sight_reading.TITLE)
        self._save(lambda: self.learner.add_take(take, shown, self._note()))
        self.write_note()
        path = paths.path_for(state.instrument)
        whole = review.completed and review.segment == state.song.whole and state.hands == "both"
        if (
            whole
            and not take.help
            and take.accuracy >= paths.PASS_MARK
            and any(n.title == take.song for n in path)
        ):
            self._save(partial(self._finish_lesson, take.song, path))

    def keep_ladder(self, ladder: Ladder, state: MachineState, reached: bool) -> None:
        body = {
            "ladder": ladder.model_dump(),
            "reached": reached,
            "song": piece_of(state.song.title),
            "hands": state.hands,
        }
        body |= {"instrument": state.instrument, **vars(state.segment)}
        self._save(lambda: self.learner.keep("ladder", ladder_name(state), body))

    def keep_preset(self, name: str, state: MachineState) -> None:
        self._save(lambda: self.learner.keep("preset", name, state.presets[name].model_dump(mode="json")))

    def keep_comfort(self, before: Comfort, after: Comfort) -> None:
        """As a change, since the host or another station may have made one too."""
        self._save(lambda: self.learner.keep_comfort(self.comfort().following(before, after)))

    def _finish_lesson(self, title: str, path: list[paths.PathLesson]) -> None:
        self.learner.keep("lesson", title, {})
        finished = {item.name for item in self.learner.kept("lesson")}
        following = next(
            (f"Next comes {n.title}." for n in path if n.title not in finished), "That was the last one."
        )
        self.tell(f"{title} is finished. {following}")

    def _save(self, job: Callable[[], object]) -> None:
        was_failing = bool(self._unsaved)
        self._unsaved.append(job)
        try:
            while self._unsaved:
                self._unsaved[0]()
                self._unsaved.popleft()
        except BadInput as problem:
            self.problem = str(problem)
            if not was_failing:
                self.tell(f"{problem} Fipple will keep trying.")
        else:
            self.problem = ""
            if was_failing:
                self.tell("The database works again, and everything is saved.")

    def close(self) -> None:
        if self._unsaved:
            self.write_note()
        if self._unsaved:
            self.tell("This workshop could not be saved in the learners' database.")

    def _note(self) -> Note:
        by_song: dict[str, list[StoredTake]] = {}
        for take in self._takes:
            by_song.setdefault(take.song, []).append(take)
        seen = [_seen(takes) for takes in sorted(by_song.values(), key=lambda takes: -takes[-1].at)]
        known = self.recollect(self._takes[-1].instrument) if self._takes else None
        assigned, carried = (self._remarks[about][-3:] for about in ("assigned", "carry_forward"))
        if known and (drill := known.drill) and not assigned:
            assigned = [f"{drill.song}, {drill.bars}, in mode {drill.mode} at {drill.tempo:.0%}."]
        if known and known.weaknesses:
            carried = [*carried, f"Watch {known.weaknesses[0]}."]
        return Note(
            workshop=self._workshop,
            at=self._began_at,
            seen=" ".join(seen[:_SONGS_IN_A_NOTE]) or "Nothing was played.",
            assigned=" ".join(assigned),
            carry_forward=" ".join(carried),
            journal=self.journal,
            songs={song: len(takes) for song, takes in by_song.items()},
        )


def presets_of(learner: "Learner") -> dict[str, Haptics]:
    kept = learner.kept("preset")[: MAX_PRESETS // 2]
    return PRESETS | {item.name: Haptics.model_validate(item.body) for item in reversed(kept)}


def ladder_name(state: MachineState) -> str:
    return f"{piece_of(state.song.title)} | {state.instrument} | {state.hands} | {state.segment}"


def _seen(takes: list[StoredTake]) -> str:
    first, last = takes[0], takes[-1]
    bars = Segment(min(take.first_bar for take in takes), max(take.last_bar for take in takes))
    went = (
        f"{len(takes)} takes, from {first.accuracy:.0%} to {last.accuracy:.0%}"
        if takes[1:]
        else f"one take, {last.accuracy:.0%}"
    )
    return (
        f"{last.song}, {bars}: {went} right, "
        f"{'the last ' * (first.help != last.help)}with {skills.HELP[last.help]}."
    )
