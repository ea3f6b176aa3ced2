"""The coach's reply as it is being put together."""

from collections.abc import Callable, Iterator

from manager.functions.calls import LoadSong, Remember, SetInstrument, SetPartner, Wait
from manager.functions.partners import seat_for
from manager.functions.songs import is_acoustic
from manager.teachers.coach.circumstances import Circumstances
from manager.teachers.coach.limits import Limits, limits_in
from manager.teachers.interface import Piece, Speech, call_of
from music_machine.commands import Command, OpenSong, Outcome, PointAt
from music_machine.machine import Machine
from music_machine.state import KEYBOARDS, MachineState, Partner, arranged_for
from songs.errors import BadInput
from songs.library import Library
from songs.score import Note, Score, Segment


class Turn:
    """Collects the speech and calls of one reply of the coach's.

    Each change is tried on a copy of the machine, so the coach never announces what would be refused.
    """

    def __init__(self, state: MachineState, here: Circumstances) -> None:
        self.here = here
        self.had_declined_gloves = here.declined_gloves
        self.guides = "gloves" if here.has_gloves else "arrows"
        """What shows the fingers. A browser has arrows on the holes."""
        self.music: Command | None = None
        self.question = ""
        self.reason = ""
        """Why the coach changed something, where the learner had not asked for it."""
        self.pitch: int | None = None
        """The note that it spoke of."""
        self.note: Note | None = None
        """The one on the page that it lit."""
        self._rehearsal = Machine(state)
        self._changes: list[Command] = []
        self._sentences: list[str] = []

    @property
    def state(self) -> MachineState:
        return self._rehearsal.state

    @property
    def limits(self) -> Limits:
        return limits_in(self.here.instructions, self.state)

    @property
    def modes_ruled_out(self) -> set[str]:
        """By their teacher or by the learner."""
        return self.limits.forbidden_modes | self.here.refused_modes

    @property
    def may_choose_gloves(self) -> bool:
        return not (self.here.declined_gloves or self.limits.no_gloves)

    @property
    def statement(self) -> str:
        return " ".join(self._sentences)

    @property
    def changes_something(self) -> bool:
        return any(not isinstance(change, PointAt | Remember) for change in self._changes)

    def named(self, bars: Segment | int, goes_on: bool = False) -> str:
        """Bars of the song on the stand, as the learner's page numbers them."""
        names = self.state.song.bar_names
        return names.bar(bars, goes_on) if isinstance(bars, int) else names.span(bars, goes_on)

    def say(self, *wordings: str) -> None:
        if not {*wordings} & {*self._sentences}:
            self._sentences.append(self.one_of(*wordings))

    def one_of(self, *wordings: str) -> str:
        """They take turns, so that a lesson does not go on in the same words."""
        self.here.times_said[wordings[0]] += 1
        return wordings[(self.here.times_said[wordings[0]] - 1) % len(wordings)]

    def do(self, command: Command) -> bool:
        outcome, _ = self._rehearsal.perform(command, 0.0)
        if outcome.ok:
            self._changes.append(command)
        else:
            self.say(outcome.text)
        return outcome.ok

    def put_off_music(self) -> Callable[["Turn"], None]:
        """Takes it back, with the last sentence, which announces it. Returns what starts it later."""
        music, announcement, self.music = self.music, self._sentences[-1:], None
        del self._sentences[-1:]

        def start(later: Turn) -> None:
            later._sentences += announcement
            later.music = music

        return start

    def call(self, command: Command) -> None:
        """For one that cannot be tried first."""
        self._changes.append(command)

    @property
    def at_piano(self) -> bool:
        return self.state.instrument == "piano"

    def load(self, song: Score, change: SetInstrument | None = None) -> None:
        """With a change of instrument, the song must be the one that is loaded."""
        seat = change or SetInstrument(instrument=self.state.instrument)
        keyboard = KEYBOARDS[seat.keys] if seat.keys else self.state.keyboard
        arranged = arranged_for(seat.instrument, song)
        self._rehearsal.perform(
            OpenSong(arranged, seat.instrument, keyboard, is_acoustic(seat, self.state)), 0.0
        )
        self._changes.append(change or LoadSong(song_title=song.title))

    def seat(self, partner: Partner, library: Library) -> bool:
        try:
            outcome = self._rehearsal.perform(seat_for(partner, self.state, library), 0.0)[0]
        except BadInput as refusal:
            outcome = Outcome(False, str(refusal))
        if outcome.ok:
            self._changes.append(SetPartner(partner=partner))
        else:
            self.say(outcome.text)
        return outcome.ok

    def pieces(self) -> Iterator[Piece]:
        """Settings change first, so that the learner sees what is being explained. Music starts last."""
        yield from map(call_of, self._changes)
        if words := " ".join([*self._sentences, "" if self.music else self.question]).strip():
            yield Speech(words)
        if self.music:
            yield call_of(self.music)
        yield call_of(Wait())
