"""What Fipple offers to Python programs. Its types are its own, so that the insides are free to change."""

import json
import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Literal

from fipple.home.consent import server_for
from fipple.home.learner_name import GUEST, checked_name
from fipple.home.reviews import review_file
from fipple.home.songs import PartChoice, kept_in, open_library, read_or_find
from fipple.own_functions import own_functions
from fipple.settings.model import token_budget
from fipple.settings.outputs import check_journal
from fipple.settings.own_prompts import read_own_prompts
from fipple.settings.voice import read_voice_settings
from fipple.workshop.attendees import attendee_named
from fipple.workshop.local import Options, open_local
from fipple.workshop.opening_state import PlayerSetup, opening_state
from fipple.workshop.teachers import choose_teacher
from learner.paths import repertoire_in
from manager.context import take_report
from manager.context.news import Heard, Surroundings
from manager.context.recording_report import summary_of
from manager.journal_lines import SpeechLine
from manager.teachers import interface
from manager.workshop.workshop import Teaching
from music_machine.events import Event, PracticeEnded
from music_machine.instruments.messages import NoteOff, NoteOn
from music_machine.instruments.take import Take
from music_machine.judging import review as judged
from music_machine.state import INSTRUMENTS, Instrument, MachineState
from prompts import replaced_by
from songs.errors import BadInput as BadInput
from songs.score import Score

Place = str | os.PathLike[str]
_LONGEST_TAKE_S = 4 * 3600


@dataclass(frozen=True, kw_only=True)
class Note:
    id: str
    pitch: int
    start: float
    length: float
    bar: int


@dataclass(frozen=True, kw_only=True)
class Song:
    title: str
    notes: tuple[Note, ...] = field(repr=False)
    _score: Score = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Verdict:
    score_id: str | None
    bar: int
    written: int | None
    played: int | None
    onset_s: float | None
    pitch: Literal["correct", "octave_wrong", "unrelated", "missed", "extra"]
    timing: Literal["on_time", "early", "late"] | None
    offset_s: float | None = None
    held: float | None = None
    cut_short: bool = False
    corrected: bool = False
    doubtful: bool = False
    written_name: str | None = None
    played_name: str | None = None


@dataclass(frozen=True, kw_only=True)
class Pattern:
    kind: str
    bars: tuple[int, ...]
    text: str


@dataclass(frozen=True, kw_only=True)
class Coverage:
    right: tuple[int, ...]
    left: tuple[int, ...]
    tempo: float
    semitones: int
    proves_timing: bool
    apart: tuple[int, ...] = ()
    heard_enough: bool = True


@dataclass(frozen=True, kw_only=True)
class Review:
    rating: float | None
    summary: str
    notes: tuple[Verdict, ...] = field(repr=False)
    patterns: tuple[Pattern, ...] = field(default=(), repr=False)
    coverage: Coverage | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Played:
    pitch: int
    onset_s: float
    length_s: float


@dataclass(frozen=True, kw_only=True)
class Situation:
    heard: tuple[str, ...]
    news: str
    review: Review | None
    playing: bool


@dataclass(frozen=True)
class Call:
    name: str
    arguments: Mapping[str, object] = field(default_factory=dict)


_Answer = Iterable[str | Call] | Call | None


@dataclass(frozen=True, kw_only=True)
class Workshop:
    speech: tuple[str, ...]
    reviews: tuple[Review, ...]


def load_song(song: Place, *, tune: int | None = None) -> Song:
    """A title in the library, or a file."""
    score = read_or_find(os.fspath(song), open_library(checked=False), PartChoice(tune))
    notes = tuple(
        Note(
            id=n.id,
            pitch=n.pitch,
            start=float(n.start_quarters),
            length=float(n.length_quarters),
            bar=score.bar_at(n.start_quarters).number,
        )
        for n in score.notes
    )
    return Song(title=score.title, notes=notes, _score=score)


def review_take(song: Song | Place, take: Place, *, instrument: str | None = None) -> Review:
    """The take is a MIDI or sound file. One that cannot be judged has no rating."""
    reviewed = review_file(
        _score_of(song), Path(take), None if instrument is None else _instrument(instrument)
    )
    return _review(reviewed.review, reviewed.to_json()["rating"], " ".join(summary_of(reviewed.review)))


def run_workshop(
    song: Song | Place,
    *,
    says: Iterable[str] = (),
    teacher: Callable[[Situation], _Answer] | None = None,
    player: Callable[[tuple[Played, ...]], Iterable[Played]] | None = None,
    instrument: str = "flute",
    learner: str | None = None,
    journal: Place | None = None,
    window: bool = False,
    functions: Iterable[Callable[..., object]] = (),
    prompts: Place | None = None,
) -> Workshop:
    """With a window, call it from the main thread. It returns when that is closed."""
    name, added = checked_name(learner, "learner") or GUEST, own_functions(functions)
    own_prompts = read_own_prompts(None if prompts is None else Path(prompts))
    library = open_library(checked=False, learner=name)
    setup = PlayerSetup(_instrument(instrument))
    score = song._score if isinstance(song, Song) else read_or_find(os.fspath(song), library, PartChoice())
    with replaced_by(own_prompts):
        voice = read_voice_settings(None, None, library) if window else None
    options = Options(headless=not window, journal=None if journal is None else Path(journal), voice=voice)
    check_journal(options.journal, None if isinstance(song, Song) else song)
    server, attendee = None if teacher else server_for(None, name), attendee_named(name)
    if attendee.on_record and not repertoire_in(library).title_of(score.piece, score.title):
        score = kept_in(library, score)
    state = opening_state(library.borrow(score), setup, library, attendee)
    chosen = _OwnTeacher(teacher) if teacher else choose_teacher(server, attendee, library)
    surroundings = Surroundings(every_report=teacher is not None)
    teaching = Teaching(chosen, token_budget=token_budget(), surroundings=surroundings, own_functions=added)
    speech: list[str] = []
    events: list[Event] = []
    faults: list[BadInput] = []

    def take_for(state: MachineState) -> Take:
        assert player
        try:
            return _take_of(player, state)
        except BadInput as fault:
            # The dispatcher would only pass it on to the teacher.
            faults.append(fault)
            room.workshop.inbox.stop()
            raise

    opening = open_local(options, state, library, attendee, teaching, player=take_for if player else None)
    with replaced_by(own_prompts), opening as room:
        room.journal.watch(lambda line: speech.append(line.text) if isinstance(line, SpeechLine) else None)
        room.machine.listen(lambda event: events.append(event) if isinstance(event, PracticeEnded) else None)
        if window:
            room.show()
        else:
            room.workshop.run_script([says] if isinstance(says, str) else says)
    if faults:
        raise faults[0]
    return Workshop(speech=tuple(speech), reviews=tuple(_reviews_in(events)))


class _OwnTeacher:
    """Lets a caller's function act as the teacher."""

    label = "Your own teacher"

    def __init__(self, answer: Callable[[Situation], _Answer]) -> None:
        self._answer = answer

    def warm_up(self) -> None: ...
    def anticipate(self, request: interface.Request) -> None: ...
    def overhear(self, request: interface.Request, speech: str) -> None: ...

    def reply(self, request: interface.Request) -> Iterator[interface.Piece]:
        situation = Situation(
            heard=tuple(news.text for news in request.news if isinstance(news, Heard)),
            news="\n".join(request.refusals) or str(request.messages[-1]["content"]),
            review=next(_reviews_in(reversed(request.news)), None),
            playing=request.state.activity != "idle",
        )
        answer = self._answer(situation) or ()
        for step in (*([answer] if isinstance(answer, str | Call) else answer), Call("Wait")):
            yield (
                interface.Speech(step)
                if isinstance(step, str)
                else interface.Call(step.name, json.dumps(dict(step.arguments)))
            )


def _score_of(song: Song | Place) -> Score:
    return (song if isinstance(song, Song) else load_song(song))._score


def _instrument(name: str) -> Instrument:
    if name not in INSTRUMENTS:
        raise BadInput(f"There is no instrument {name!r}. Choose from {', '.join(INSTRUMENTS)}.")
    return name


def _review(review: judged.Review, rating: float | None, summary: str) -> Review:
    notes = (
        Verdict(**{each.name: getattr(note, each.name) for each in fields(Verdict)}) for note in review.notes
    )
    return Review(
        rating=rating if review.heard_enough else None,
        summary=summary,
        notes=tuple(notes),
        patterns=tuple(Pattern(kind=each.kind, bars=each.bars, text=each.text) for each in review.patterns),
        coverage=Coverage(**vars(review.coverage)),
    )


def _reviews_in(events: Iterable[object]) -> Iterator[Review]:
    reviews = (event.review for event in events if isinstance(event, PracticeEnded))
    return (_review(review, review.rating, take_report.describe(review)) for review in reviews)


def _take_of(player: Callable[[tuple[Played, ...]], Iterable[Played]], state: MachineState) -> Take:
    messages: list[NoteOn | NoteOff] = []
    for note in player(tuple(Played(n.pitch, n.onset_s, n.length_s) for n in state.passage().notes)):
        if note.pitch not in range(128) or not (
            abs(note.onset_s) < _LONGEST_TAKE_S and 0 < note.length_s < math.inf
        ):
            raise BadInput(f"{note} cannot be played. Give a pitch from 0 to 127, and a length above 0.")
        messages += (
            NoteOn(note.onset_s, note.pitch),
            NoteOff(round(note.onset_s + note.length_s - 1e-6, 6), note.pitch),
        )
    return tuple(sorted(messages, key=lambda message: message.at_s))
