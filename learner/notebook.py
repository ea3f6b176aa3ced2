"""Writes a workshop into the store as it goes.
Its note is whole after every take, so no ending can lose it."""

import hashlib
import time
import uuid
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Any

from learner import paths, skills
from learner.hands import accuracy_that_counts
from learner.places import place_of
from learner.placing import place_history
from learner.recollection import Recollection, as_sentences, recollect
from learner.repertoire import Repertoire
from learner.store.records import LONGEST_TEXT, KeptAssignment, Note, StoredTake
from music_machine.haptics.comfort import Comfort
from music_machine.haptics.settings import PRESETS, Haptics
from music_machine.judging.review import Review
from music_machine.machine import MAX_PRESETS
from music_machine.routines.definitions import Ladder
from music_machine.state import Instrument, MachineState
from songs.errors import BadInput
from songs.formats.lesson_note import title_of_piece

if TYPE_CHECKING:
    from learner.store.learner import Learner

_MOST_REMARKS = 3


class Notebook:
    """One workshop's entries in the store.

    What cannot be saved is told of, kept, and tried again with the next thing and at the end.
    """

    def __init__(
        self,
        learner: "Learner | None",
        repertoire: Repertoire,
        clock: Callable[[], float] = time.time,
        tell: Callable[[str], None] = lambda _: None,
        journal: str = "",
    ) -> None:
        self.journal = journal
        self.problem = ""
        """Why something is still unsaved."""
        self.tell = tell
        self.on_take: Callable[[str], None] = lambda _: None
        """Gets each take's identity, once it is in the store."""
        self.of_a_guest = learner is None
        self._learner = learner
        self._repertoire = repertoire
        self._placed: set[str] = set()
        self._clock = clock
        self._workshop, self._began_at = uuid.uuid4().hex, clock()
        self._latest: StoredTake | None = None
        self._failed_change = self._lesson_news = ""
        self._drilled: set[str] = set()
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

    def repertoire(self, for_piece: str = "") -> Repertoire:
        """As it is now. History that lacks its piece is given it first, and again for each new piece."""
        repertoire = self._repertoire.afresh()
        if for_piece not in self._placed:
            self._placed |= {"", for_piece}
            place_history(self.learner, repertoire)
        return repertoire

    def comfort(self) -> Comfort:
        return self.learner.comfort() if self.in_use else Comfort()

    def recollect(self, instrument: Instrument | None) -> Recollection:
        return recollect(self.learner, instrument, self._clock(), self.repertoire(), self._workshop)

    def write_note(self) -> None:
        self._save(lambda: self.learner.note_workshop(self._note()))

    @property
    def today(self) -> date:
        return date.fromtimestamp(self._clock())

    @property
    def has_takes(self) -> bool:
        """Of this workshop."""
        return self._latest is not None

    def remark(self, about: str, text: str) -> None:
        self._remarks[about].append(text)
        self.learner.note_workshop(self._note())

    def remark_in_closing(self, about: str, text: str) -> None:
        """In place of the earlier ones."""
        self._remarks[about] = [text]
        self.write_note()

    def keep_place(self, state: MachineState) -> None:
        if not self.of_a_guest and state.song.piece != skills.SIGHT_READING:
            self._save(partial(self.learner.keep, "place", "last", place_of(state).model_dump(mode="json")))

    def add_take(
        self, review: Review, state: MachineState, recording: str = "", in_routine: bool = False
    ) -> str | None:
        """Its identity in the store. A recording, known by its digest, counts once for a piece."""
        if review.silent:
            return None
        piece = state.song.piece
        self._latest = take = StoredTake(
            id=_id_of(self.learner.id, piece, recording) if recording else uuid.uuid4().hex,
            at=self._clock(),
            workshop=self._workshop,
            piece=piece,
            song=title_of_piece(state.song.title),
            recording=recording,
            instrument=state.instrument,
            hands=state.hands,
            mode=state.mode,
            first_bar=review.segment.first_bar,
            last_bar=review.segment.last_bar,
            help=skills.help_in(state),
            tempo=round(review.coverage.tempo, 2),
            accuracy=round(accuracy_that_counts(review, state.hands), 4),
            review=review.to_stored(),
        )
        self._note_drilling(review, state)
        self.repertoire(piece)
        self._save(lambda: self.learner.add_take(take, self._note()))
        self._save(partial(self.on_take, take.id))
        self.write_note()
        if lesson := next((n for n in paths.path_for(state.instrument) if n.title == take.song), None):
            self._save(partial(self._finish_lesson, take.id, lesson))
        if not in_routine:
            self.tell_of_the_lesson()
        return take.id

    def tell_of_the_lesson(self) -> None:
        """Several steps of a routine may each finish it, so that is told once they are over."""
        self._save(self._tell_lesson_news)

    def _tell_lesson_news(self) -> None:
        if news := self._lesson_news:
            self._lesson_news = ""
            self.tell(news)

    def keep_ladder(self, ladder: Ladder, state: MachineState, reached: bool) -> None:
        body = {
            "ladder": ladder.model_dump(),
            "reached": reached,
            "piece": state.song.piece,
            "song": title_of_piece(state.song.title),
            "hands": state.hands,
        }
        body |= {"instrument": state.instrument, **vars(state.segment)}
        self._save(partial(self._keep_with_rungs, ladder_name(state), body, self._latest))

    def keep_preset(self, name: str, state: MachineState) -> None:
        self._save(lambda: self.learner.keep("preset", name, state.presets[name].model_dump(mode="json")))

    def keep_comfort(self, before: Comfort, after: Comfort) -> None:
        """As a change, since the host or another station may have made one too."""
        self._save(lambda: self.learner.keep_comfort(self.comfort().following(before, after)))

    def _note_drilling(self, review: Review, state: MachineState) -> None:
        """A note that sounds in passing is no mistake, so the skills know nothing of such a change."""
        if state.song.exercise_by:
            self._drilled.add(state.song.title)
        if pitches := next((each.pitches for each in review.patterns if each.pitches), ()):
            names = {note.written: note.written_name for note in review.notes}
            self._failed_change = f"the change from {names[pitches[0]]} to {names[pitches[1]]}"

    def _to_watch(self, known: Recollection) -> str:
        weaknesses = [*known.weaknesses[:1]]
        if self._failed_change and not any(each.startswith(self._failed_change) for each in weaknesses):
            weaknesses.insert(0, self._failed_change)
        drilled = (e for e in known.exercises if not e.is_song and e.exercise in self._drilled)
        sentences = [f"Watch {', and '.join(weaknesses)}."] if weaknesses else []
        sentences += [f"Drilled for {each.song}, {each.where}: {each.exercise}." for each in drilled]
        return " ".join(sentences[:_MOST_REMARKS])

    def _keep_with_rungs(self, name: str, body: dict[str, Any], take: StoredTake | None) -> None:
        """Each rung names the take that earned it, so that deleting the take can take it back."""
        before = next((item.body for item in self.learner.kept("ladder") if item.name == name), None)
        ladder = body["ladder"]
        at_bpm = ladder["at_bpm"] or ladder["start_bpm"]
        rungs, was_bpm = [], ladder["start_bpm"]
        if before and not before["reached"]:
            rungs = [rung for rung in before.get("rungs", []) if rung["to_bpm"] <= at_bpm]
            was_bpm = before["ladder"]["at_bpm"] or was_bpm
        if take and take.piece == body["piece"] and (body["reached"] or at_bpm > was_bpm):
            rungs.append({"at": take.at, "to_bpm": at_bpm})
        self.learner.keep("ladder", name, body | {"rungs": rungs})
        if body["reached"] and take:
            self._finish_assignments(take.id, body)

    def _finish_assignments(self, identity: str, ladder: dict[str, Any]) -> None:
        if not (takes := self.learner.takes_ending_in(identity)):
            return
        if takes[0].coverage.proves_timing:
            self.learner.add_climb(ladder, takes[0].at)
            return
        tasks = (KeptAssignment(**item.body) for item in self.learner.kept("assignment"))
        if any(task.is_finished_by(ladder) and not task.climbed_at for task in tasks):
            self.tell("This assignment counts once the sound delay is measured. Do that, and climb again.")

    def _finish_lesson(self, identity: str, lesson: paths.PathLesson) -> None:
        if not (takes := self.learner.takes_ending_in(identity)):
            return
        take, title, path = takes[0], lesson.title, paths.path_for(lesson.path)
        if not take.finishes(lesson):
            if replace(take, coverage=replace(take.coverage, proves_timing=True)).finishes(lesson):
                self._lesson_news = (
                    f"{title} counts once the sound delay is measured. Do that, and play it again."
                )
            return
        self.learner.keep("lesson", title, {})
        finished = {item.name for item in self.learner.kept("lesson")}
        following = next(
            (f"Next comes {n.title}." for n in path if n.title not in finished), "That was the last one."
        )
        self._lesson_news = f"{title} is finished. {following}"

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
        """The store fills in what was seen."""
        known = self.recollect(self._latest.instrument) if self._latest else None
        assigned, carried = (self._remarks[about][-_MOST_REMARKS:] for about in ("assigned", "carry_forward"))
        drill, watch = "", self._to_watch(known) if known else ""
        if known and (next_up := known.drill) and not assigned:
            drill = f"{next_up.song}, {next_up.where}, in mode {next_up.mode} at {next_up.tempo:.0%}."
        return Note(
            workshop=self._workshop,
            at=self._began_at,
            seen="",
            assigned=as_sentences(assigned) or drill,
            carry_forward=as_sentences([*carried, watch])[-LONGEST_TEXT:],
            journal=self.journal,
            drill=drill,
            watch=watch,
        )


def _id_of(*parts: str) -> str:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:32]


def presets_of(learner: "Learner") -> dict[str, Haptics]:
    kept = learner.kept("preset")[: MAX_PRESETS // 2]
    return PRESETS | {item.name: Haptics.model_validate(item.body) for item in reversed(kept)}


def ladder_name(state: MachineState) -> str:
    return f"{state.song.piece} | {state.instrument} | {state.hands} | {state.segment}"
