"""What has just been said and changed, so that "that" and "before" mean something."""

from dataclasses import dataclass

from manager.functions.calls import LoadSong, SetInstrument, SetPartner
from manager.functions.restoring import commands_between
from manager.teachers.coach import levers
from manager.teachers.coach.turn import Turn
from music_machine.commands import SetVoiceSpeed, SetVolume
from music_machine.state import CHANNELS, MachineState
from songs.errors import BadInput
from songs.library import Library
from songs.score import Note

_PAIRS = (
    ("slower", "faster"),
    ("louder", "quieter"),
    ("speak_slower", "speak_faster"),
    ("more_help", "less_help"),
    ("too_hard", "too_easy"),
    ("next", "back"),
    ("hide_score", "show_score"),
    ("metronome_on", "metronome_off"),
    ("overlay_on", "overlay_off"),
)
OPPOSITE = dict(_PAIRS) | {other: one for one, other in _PAIRS}
_MOST_CHANGES = 20


@dataclass(frozen=True)
class Change:
    before: MachineState
    wishes: tuple[str, ...]
    statement: str
    reason: str
    declined_gloves: bool
    """Before it."""
    amounts_to: tuple[str, ...]
    """Other wishes that would have made the same change."""


class Thread:
    def __init__(self, library: Library) -> None:
        self.last_speech = ""
        self.last_question: str | None = None
        self.pitch: int | None = None
        self.note: Note | None = None
        self.just_changed = self.just_pointed = self.just_explained = False
        self._reason_for_the_offer = ""
        self._library = library
        self._changes: list[Change] = []
        self._titles: list[str] = []

    @property
    def last_change(self) -> Change | None:
        return self._changes[-1] if self._changes else None

    def note_song(self, title: str) -> None:
        self._titles = [*(each for each in self._titles[-_MOST_CHANGES:] if each != title), title]

    def follow(self, turn: Turn, before: MachineState, wishes: list[str]) -> None:
        self.last_speech = (
            " ".join(filter(None, (turn.statement, "" if turn.music else turn.question))) or self.last_speech
        )
        self.pitch, self.note = turn.pitch or self.pitch, turn.note or self.note
        self.just_pointed = bool(turn.note or (self.just_pointed and turn.pitch))
        if turn.reason or turn.changes_something:
            self._reason_for_the_offer = "" if turn.changes_something else turn.reason
        self.just_explained &= not turn.music
        self.just_changed = turn.changes_something and "undo" not in wishes
        if self.just_changed:
            now, then = turn.state.tempo_multiplier, before.tempo_multiplier
            ways = [*wishes, *(["slower" if now < then else "faster"] if now != then else [])]
            reason = "Because you asked me to." if wishes != ["yes"] and wishes else turn.reason
            change = Change(
                before,
                tuple(ways),
                turn.statement,
                reason or "It was the next step.",
                turn.had_declined_gloves,
                _wishes_for(before, turn.state),
            )
            self._changes = [*self._changes[-_MOST_CHANGES:], change]

    def song_before(self, title: str) -> str | None:
        return next((each for each in reversed(self._titles) if each != title), None)

    def tempo_before(self, state: MachineState) -> float | None:
        earlier = (change.before.tempo_multiplier for change in reversed(self._changes))
        return next((tempo for tempo in earlier if tempo != state.tempo_multiplier), None)

    def direction(self) -> str | None:
        """Of the last change, if it had one."""
        return next(
            (wish for change in self._changes[-1:] for wish in change.wishes if wish in OPPOSITE), None
        )

    def explain(self, turn: Turn) -> None:
        if self._reason_for_the_offer:
            turn.say(f"{self._reason_for_the_offer} So I think that it is the best next step.")
        elif change := self.last_change:
            turn.say(f"{change.reason} I said: {change.statement}")
        else:
            turn.say("I have not changed anything so far.")

    def undo(self, turn: Turn) -> None:
        if not self._changes:
            turn.say("I have not changed anything that I could put back.")
            return
        change = self._changes.pop()
        before, wanted = turn.state, change.before
        levers.note_wish_for_gloves(turn, not change.declined_gloves)
        every_volume = [SetVolume(channel=channel) for channel in CHANNELS]
        try:
            for command in [*commands_between(turn.state, wanted, every_volume)]:
                match command:
                    case SetInstrument():
                        turn.load(self._library.find(turn.state.song.title), command)
                    case LoadSong():
                        turn.load(self._library.find(command.song_title))
                    case SetPartner():
                        turn.seat(command.partner, self._library)
                    case _:
                        turn.do(command)
        except BadInput as problem:
            turn.say(str(problem))
            return
        if turn.state.voice_speed != wanted.voice_speed:
            turn.do(SetVoiceSpeed(speed=wanted.voice_speed))
        restored = ", ".join(_differences(before, turn.state))
        turn.say(f"It is back as it was: {restored}." if restored else "It is back as it was.")
        levers.keep_to_the_limits(turn)


def _wishes_for(before: MachineState, now: MachineState) -> tuple[str, ...]:
    made = {
        ("set_mode", "more_help", "full_guidance"): now.mode != before.mode and now.guides,
        ("named_song", "other_song"): now.song.title != before.song.title,
        ("set_instrument",): now.instrument != before.instrument,
    }
    return tuple(wish for wishes, is_made in made.items() if is_made for wish in wishes)


def _differences(before: MachineState, now: MachineState) -> list[str]:
    def in_words(state: MachineState) -> list[str]:
        guidance = "no guidance" if state.mode == "off" else f"{state.mode.replace('_', ' ')} mode"
        return [state.song.title, f"{state.selection}", f"{state.tempo_multiplier:.0%} speed", guidance]

    return [new for old, new in zip(in_words(before), in_words(now), strict=True) if new != old]
