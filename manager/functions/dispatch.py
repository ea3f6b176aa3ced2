"""Carries out a command, whoever gave it, and says truly what came of it."""

from collections.abc import Callable
from itertools import groupby
from pathlib import Path

from learner.notebook import Notebook
from learner.paths import has_song_in
from manager.context.tokens import quoted
from manager.functions.catalogue import (
    NEEDS_MEMORY,
    CheckRecording,
    DescribeBars,
    FindSongs,
    ListRecordings,
    LoadSong,
    SetInstrument,
    SetPartner,
    TranscribeRecording,
)
from manager.functions.memory import Memory
from manager.functions.partners import seat_for
from manager.functions.recordings import Recordings
from manager.functions.start_gate import StartGate
from manager.functions.take_recorder import TakeRecorder
from music_machine.commands import Command, InterruptSession, OpenSong, Outcome, StartSession, UseTake
from music_machine.instruments.take import Take
from music_machine.link import MachineLink
from music_machine.state import KEYBOARDS, Instrument, MachineState
from songs.arrange import arrange_for_flute
from songs.errors import BadInput
from songs.hands import for_piano
from songs.library import Entry, Library
from songs.pitch import pitch_name
from songs.score import Score, Segment, is_essential
from songs.winds import SIX_HOLE_FLUTE, WINDS, Wind

_MOST_SONGS_LISTED = 30
_MOST_BARS_DESCRIBED = 16
_MOST_CHANGES_LISTED = 3


def is_acoustic(command: SetInstrument, state: MachineState) -> bool:
    """Unless it is told, the same instrument is heard as before, and another comes through MIDI if it can."""
    same = command.instrument == state.instrument
    return same and state.acoustic if command.acoustic is None else command.acoustic


class Dispatcher:
    """`player` stands in for the learner: it gives a take for each session, or None to leave things be."""

    def __init__(
        self,
        machine: MachineLink,
        library: Library,
        recordings: Recordings | None = None,
        notebook: Notebook | None = None,
        plans: Path | None = None,
    ) -> None:
        notebook = notebook or Notebook(None, has_song_in(library))
        self._machine = StartGate(machine)
        self.memory = Memory(notebook, TakeRecorder(notebook, machine), self._machine, library, plans)
        self._recordings = recordings
        self.player: Callable[[MachineState], Take | None] = lambda _: None
        self._library = library

    @property
    def stops(self) -> int:
        return self._machine.stops

    def titles(self) -> list[str]:
        return [entry.title for entry in self._library.entries]

    def carry_out(self, command: Command, stops: int | None = None) -> Outcome:
        """`stops` is their count when the call was made. After a later stop, it starts no music."""
        if isinstance(command, InterruptSession):
            self._machine.count_stop()
        self._machine.begin_call(self.stops if stops is None else stops)
        try:
            if isinstance(command, NEEDS_MEMORY):
                return self.memory.carry_out(command)
            match command:
                case LoadSong(song_title=title):
                    state = self._machine.state
                    return self._load(title, state.instrument, state.keyboard, state.acoustic)
                case SetInstrument(instrument=instrument, keys=keys):
                    if keys is not None and keys not in KEYBOARDS:
                        raise BadInput(
                            f"That is no usual size. Choose from {', '.join(map(str, KEYBOARDS))}."
                        )
                    state = self._machine.state
                    keyboard = KEYBOARDS[keys] if keys else state.keyboard
                    return self._load(state.song.title, instrument, keyboard, is_acoustic(command, state))
                case SetPartner(partner=partner):
                    return self._machine.perform(seat_for(partner, self._machine.state, self._library))
                case ListRecordings() | TranscribeRecording() | CheckRecording():
                    return Outcome(True, self._consult_recordings(command))
                case StartSession() if self._machine.state.activity != "practice":
                    if (take := self.player(self._machine.state)) is not None:
                        self._machine.perform(UseTake(take))
                case FindSongs(query=query):
                    return Outcome(True, self._find(query.strip()))
                case DescribeBars(begin=begin, end=end):
                    song = self._machine.state.song
                    return Outcome(
                        True, describe_bars(song, song.segment(begin, end), self._machine.state.wind)
                    )
        except BadInput as refusal:
            return Outcome(False, str(refusal))
        return self._machine.perform(command)

    def _consult_recordings(self, command: ListRecordings | TranscribeRecording | CheckRecording) -> str:
        if not self._recordings:
            raise BadInput("No recordings can be reached here. Ask in a live workshop.")
        if isinstance(command, ListRecordings):
            return (
                "; ".join(f"{quoted(name)} of {day}" for name, day in self._recordings.listed())
                or "There are none."
            )
        if isinstance(command, TranscribeRecording):
            return self._recordings.transcribed(command.name)
        state = self._machine.state
        song = for_piano(self._library.find(command.song_title or state.song.title))
        return f"Against {quoted(song.title)}: {self._recordings.checked(command.name, song, state)}"

    def _load(self, title: str, instrument: Instrument, keyboard: tuple[int, int], acoustic: bool) -> Outcome:
        written = self._library.find(title)
        arrangement = arrange_for_flute(written, WINDS[instrument]) if instrument in WINDS else None
        song = arrangement.score if arrangement else for_piano(written)
        opened = self._machine.perform(OpenSong(song, instrument, keyboard, acoustic))
        if not opened.ok:
            return opened
        facts = [f"Loaded {quoted(song.title)} in {song.bars[0].meter}: {opened.text}"]
        if len(song.sections) > 1:
            facts.append(f"Its parts are {', '.join(map(str, song.sections))}.")
        if arrangement and (arrangement.semitones or arrangement.changes):
            facts += [line[:200] for line in arrangement.account()[: 1 + _MOST_CHANGES_LISTED]]
        return Outcome(True, " ".join(facts))

    def _find(self, query: str) -> str:
        entries = self._library.search(query) if query else self._library.entries
        if not entries:
            nearest = self._library.search(query, at_least=0)[:5]
            return f"Nothing matches. The nearest are: {_listed(nearest)}."
        unlisted = len(entries) - _MOST_SONGS_LISTED
        more = f" There are {unlisted} more: search by title." if unlisted > 0 else ""
        return f"{_listed(entries[:_MOST_SONGS_LISTED])}.{more}"


def _listed(entries: list[Entry]) -> str:
    by_grade = groupby(entries, lambda entry: entry.grade)
    return ". ".join(
        f"Grade {grade}: {', '.join(quoted(e.title) for e in alike)}" for grade, alike in by_grade
    )


def describe_bars(song: Score, segment: Segment, wind: Wind | None = None) -> str:
    shown = Segment(segment.first_bar, min(segment.last_bar, segment.first_bar + _MOST_BARS_DESCRIBED - 1))
    notes = song.notes_in(shown)
    sentences = ["Lengths are in quarter notes."]
    for bar in song.bars_in(shown):
        if song.parts[0].staves > 1:
            sentences.append(f"Bar {bar.number}: {_both_hands(song, bar.number)}.")
            continue
        position, items = bar.start_quarters, []
        for note in song.notes:
            start, end = max(note.start_quarters, position), min(note.end_quarters, bar.end_quarters)
            if start < end:
                items += [f"rest {start - position}"] * (start > position)
                items.append(
                    f"{'tied ' * (start > note.start_quarters)}{pitch_name(note.pitch)} {end - start}"
                )
                position = end
        items += [f"rest {bar.end_quarters - position}"] * (position < bar.end_quarters)
        sentences.append(f"Bar {bar.number}: {', '.join(items)}.")
    pitches = sorted({note.pitch for note in notes if song.parts[0].staves == 1})
    sentences += [
        f"{pitch_name(pitch)}: {(wind or SIX_HOLE_FLUTE).describe_fingering(pitch)}." for pitch in pitches
    ]
    if shown != segment:
        sentences.append(f"Ask again for the bars after {shown.last_bar}.")
    return " ".join(sentences)


def _both_hands(song: Score, bar: int) -> str:
    start, hands = song.bar(bar).start_quarters, []
    for staff, hand in enumerate(("right", "left")):
        notes = (
            note
            for note in song.notes_in(Segment(bar, bar))
            if note.staff == staff and is_essential(note.marks)
        )
        chords = [
            f"{'+'.join(pitch_name(note.pitch, song.fifths_at(at)) for note in chord)} at {at - start}"
            for at, chord in groupby(notes, lambda note: note.start_quarters)
        ]
        hands.append(f"{hand} hand {', '.join(chords) or 'rests'}")
    return "; ".join(hands)
