"""The music machine without its devices: commands, playing and time go in, and events come out."""

import math
import operator
import re
from dataclasses import replace
from typing import Any

from music_machine import commands, selection
from music_machine.commands import MachineCommand, Outcome
from music_machine.events import (
    Event,
    Fed,
    MachineStarted,
    Notice,
    PracticeEnded,
    ReferenceEnded,
    ReferenceStarted,
    RoutineEnded,
    RoutineStepped,
    StateChanged,
)
from music_machine.haptics.comfort import GENTLER, fingers_in_words
from music_machine.haptics.settings import PRESETS, Haptics
from music_machine.instruments.messages import NoteHeard, NoteOff, NoteOn, Sustain
from music_machine.instruments.take import Take
from music_machine.judging.heard_note_filter import HeardNoteFilter
from music_machine.judging.passage import STAVES_OF, Hands, Passage
from music_machine.judging.review import Review
from music_machine.pointing import point
from music_machine.practice.reference import Reference, playings_of
from music_machine.practice.retuning import RetuningSession
from music_machine.practice.session import RunSlow, Session
from music_machine.routines.leading import Finish, LadderLeader, Leader, Move, RoutineLeader, next_move
from music_machine.selection import ALONE, playable_passage
from music_machine.state import Level, MachineState, is_always_acoustic
from songs.errors import BadInput
from songs.packages import need
from songs.score import WHOLE_BARS

MAX_PRESETS = 40
_LEAD_S, _BREATH_BETWEEN_STEPS_S = 0.25, 1.0
_SET_BY_A_ROUTINE = ("segment", "trim", "mode", "tempo_multiplier", "hands", "score_hidden", "overlay")
_ONE_BLOCK_S = 0.006
_PAUSED = 'The gloves are paused, and will not guide until the learner says "the gloves are comfortable".'
FIXED_DURING_PRACTICE = (
    commands.StartSession,
    commands.PlayReference,
    commands.PlayDemonstration,
    commands.SetHapticMode,
    commands.SelectSegment,
    commands.SelectHands,
    commands.ModifyTempo,
    commands.OpenSong,
    commands.SeatPartner,
    commands.SetAccompaniment,
    commands.RunRoutine,
    commands.RunLadder,
)


class Machine:
    """Holds the state, carries out commands and runs practice sessions, with no device and no clock.

    With a `take`, that recording is the instrument in every practice session.
    """

    def __init__(
        self,
        state: MachineState,
        take: Take | None = None,
        output_delay_s: float = 0.0,
        run_slow: RunSlow = operator.call,
    ) -> None:
        self.state = state
        self._run_slow = run_slow
        self.take = take
        self._lead_s = _LEAD_S + output_delay_s
        self._ahead_s = _ONE_BLOCK_S + output_delay_s
        self._session: RetuningSession | None = None
        self._note_filter = HeardNoteFilter(state.wind)
        self._leader: Leader | None = None
        self._last_move: Move | None = None
        self._before_routine: dict[str, Any] = {}
        self._reference: Reference | None = None
        self._practice_follows: commands.StartSession | None = None
        self._session_begins_s = 0.0
        self._fingers_free = self._sustained = False
        self._reached_s = 0.0
        self._events: list[Event] = [MachineStarted(0.0, take, output_delay_s)]

    @property
    def deadline_s(self) -> float:
        """When `advance` next has something to do."""
        playing = self._session or self._reference
        return playing.deadline_s if playing else math.inf

    @property
    def guiding(self) -> bool:
        return (self._session is not None or self.state.is_being_felt) and not self._fingers_free

    def advance(self, now_s: float) -> list[Event]:
        self._catch_up(now_s)
        return self._drain()

    def hear(self, message: NoteOn | NoteOff | Sustain) -> list[Event]:
        self._catch_up(message.at_s)
        self._events.append(Fed(message.at_s, message, self._reached_s))
        idle = self.state.activity == "idle"
        if isinstance(message, Sustain):
            self._sustained = message.down
        if self._session and self.take is None:
            self._from_session(self._session.hear(message))
        elif not isinstance(message, Sustain) and (idle or not isinstance(message, NoteHeard)):
            self._events += filter(None, [self._note_filter.pass_on(message)])
        return self._drain()

    def perform(self, command: MachineCommand, now_s: float) -> tuple[Outcome, list[Event]]:
        self._catch_up(now_s)
        self._events.append(Fed(now_s, command, self._reached_s))
        try:
            outcome = Outcome(True, self._carry_out(command, now_s))
        except BadInput as refusal:
            outcome = Outcome(False, str(refusal))
        return outcome, self._drain()

    def _carry_out(self, command: MachineCommand, now_s: float) -> str:
        if isinstance(command, FIXED_DURING_PRACTICE):
            self._require_no_practice()
        match command:
            case commands.StartSession():
                return self._start_practice(command, now_s)
            case commands.InterruptSession():
                return self._stop(now_s) or "Nothing was playing."
            case commands.PlayReference():
                self._stop(now_s)
                return self._begin_reference(now_s)
            case commands.PlayDemonstration():
                return self._demonstrate(command, now_s)
            case commands.PointAt():
                pointed, text = point(self.state, command, now_s)
                self._events.append(pointed)
                return text
            case commands.OpenSong(song=song):
                seat = {"instrument": command.instrument, "keyboard": command.keyboard, "hands": "both"}
                acoustic = command.acoustic or is_always_acoustic(command.instrument)
                semitones = self._note_filter.semitones if command.instrument == self.state.instrument else 0
                whole = {"segment": song.whole, "trim": WHOLE_BARS}
                self._change_music(now_s, song=song, acoustic=acoustic, **whole, **seat, **ALONE)
                self._note_filter = HeardNoteFilter(self.state.wind, semitones)
                return f"{self._selection()}.{self.out_of_reach()}"
            case commands.RunRoutine(routine=routine):
                self._stop(now_s)
                return self._lead(RoutineLeader(routine, self.state, command.hands_back), now_s)
            case commands.RunLadder(ladder=ladder):
                self._stop(now_s)
                started = self._lead(LadderLeader(ladder, self.state, command.hands_back), now_s)
                return f"{started} {ladder.rule()}"
            case commands.SeatPartner():
                return self._seat_partner(command, now_s)
            case commands.SetAccompaniment(style=style):
                self._change_music(now_s, accompaniment=style)
                return selection.describe_accompaniment(self.state)
            case commands.SelectHands(hands=hands):
                return self._select_hands(hands, now_s)
            case commands.SelectSegment():
                self._change_music(now_s, **selection.selecting(self.state.song, command))
                return f"Selected {self.state.selection}."
            case commands.ModifyTempo(tempo_multiplier=multiplier):
                self._change_music(now_s, tempo_multiplier=multiplier)
                return f"Tempo {self._tempo()}."
            case commands.SetHapticMode(mode=mode):
                changes, partner = selection.choosing_mode(self.state, mode), self.state.partner
                ended = "" if partner == "off" else f" The {partner} no longer plays along."
                self._stop_being_felt(now_s)
                self._change(now_s, **changes)
                return f"Mode {mode}: {self.state.haptics.describe()}.{ended}"
            case commands.DefineHapticPreset():
                return self._define_preset(command, now_s)
            case commands.ToggleVisual(state=shown):
                self._change(now_s, overlay=shown)
                return f"The learner's notes are {'drawn' if shown else 'no longer drawn'} over the score."
            case commands.HideScore(state=hidden):
                self._change(now_s, score_hidden=hidden)
                return f"The score is {'hidden' if hidden else 'shown'}."
            case commands.FreeFingers(free=free):
                self._fingers_free = free
                if playing := self._session or self._reference:
                    self._events += playing.free_fingers(free, now_s)
                return "The gloves have let go." if free else "The gloves may guide again."
            case commands.TrustDelay():
                self._change(now_s, calibrated=True)
                return "The sound delay is known."
            case commands.UseTake(take=take):
                self.take = take
                return "The instrument is live." if take is None else "A recording is the instrument."
            case commands.SupplyTake(take=take):
                if not self._session or now_s > self._session_begins_s:
                    raise BadInput("That take came too late for its session.")
                self._open_session(self.state.passage(), take, now_s)
                return "A recording is the instrument in this session."
            case commands.Ouch():
                gentler = round(self.state.strength_allowed * GENTLER, 3)
                return self._adjust_comfort(commands.AdjustComfort(strength=gentler), now_s)
            case commands.AdjustComfort():
                return self._adjust_comfort(command, now_s)
            case commands.SetVolume():
                return self._set_volume(command, now_s)
            case commands.SetVoiceSpeed(speed=speed):
                need("Changing the voice's speed", "av")
                self._change(now_s, voice_speed=speed)
                return f"The voice speaks at {speed:.0%} of its usual speed."
        raise TypeError(f"{command!r} is not a command of the machine")

    def _select_hands(self, hands: Hands, now_s: float) -> str:
        if self.state.instrument != "piano":
            raise BadInput("Only the piano can be played a hand at a time. Change the instrument first.")
        if not any(note.staff in STAVES_OF[hands] for note in self.state.song.notes):
            raise BadInput(f"This song has nothing for the {hands} hand. Choose the other.")
        nothing_left = (
            hands == "both"
            and self.state.partner in ("duet", "robot")
            and not (self.state.other_part or self.state.has_band)
        )
        self._change_music(now_s, hands=hands, **(ALONE if nothing_left else {}))
        return (
            "Both hands play."
            if hands == "both"
            else f"The {hands} hand plays, and the machine plays the other."
        )

    def _seat_partner(self, command: commands.SeatPartner, now_s: float) -> str:
        state, partner = self.state, command.partner
        needs_a_hand = (
            partner in ("duet", "robot")
            and not (command.other_part or state.has_band)
            and state.hands == "both"
        )
        hands = "right" if needs_a_hand else state.hands
        self._change_music(now_s, **vars(command), hands=hands)
        if partner == "off":
            return "The learner plays alone."
        who = {"duet": "A duet partner", "robot": "The robot's piano", "orchestra": "The orchestra"}[partner]
        hand = "" if hands == "both" else f" The learner has the {hands} hand."
        return f"{who} will follow the learner's tempo, with no metronome and no gloves.{hand}"

    def out_of_reach(self) -> str:
        count = self.state.passage().out_of_reach if self.state.instrument == "piano" else 0
        return f" Notes beyond the keyboard, which the machine plays: {count}." if count else ""

    def _adjust_comfort(self, change: commands.AdjustComfort, now_s: float) -> str:
        """A take keeps the settings that it began with, so it must end."""
        self._change_music(
            now_s,
            strength_allowed=self.state.strength_allowed if change.strength is None else change.strength,
            spared=tuple(sorted({*self.state.spared} - {*change.unspare} | {*change.spare})),
            paused=self.state.paused if change.paused is None else change.paused,
        )
        state = self.state
        spared = f", and leave the {fingers_in_words(state.spared)} alone" if state.spared else ""
        text = f"The gloves push at {state.strength_allowed:.0%} of their strength{spared}."
        return f"{text} {_PAUSED}" if state.paused else text

    def _require_no_practice(self) -> None:
        if self._session or self._leader:
            raise BadInput("That cannot be done during practice. Stop the session first, or let it end.")

    def _lead(self, leader: Leader, now_s: float) -> str:
        playable_passage(self.state)
        self._leader = leader
        self._before_routine = {name: getattr(self.state, name) for name in _SET_BY_A_ROUTINE}
        self.state = replace(self.state, routine=leader.name, **({} if leader.suits_a_partner else ALONE))
        return f"Routine {leader.name} started, and runs by itself. {self._next_step(leader, None, now_s)}"

    def _next_step(self, leader: Leader, review: Review | None, now_s: float) -> str:
        """The machine is never idle between steps, so nobody takes a gap for the end."""
        move = next_move(leader, review, self._last_move)
        if isinstance(move, Finish):
            self._end_routine(leader, move, now_s)
            return move.text
        self.state, self._last_move = replace(self.state, **move.changes), move
        (self._begin_practice if move.action == "play" else self._begin_reference)(now_s)
        self._events.append(RoutineStepped(now_s, leader.name, move.text, leader.ladder))
        return move.text

    def _end_routine(self, leader: Leader, finish: Finish, now_s: float) -> None:
        self._leader = None
        self._change(now_s, activity="idle", routine="", **self._before_routine)
        self._events.append(RoutineEnded(now_s, leader.name, finish.text, leader.ladder, finish.passed))

    def _after(self, ended: PracticeEnded | ReferenceEnded) -> None:
        review = ended.review if isinstance(ended, PracticeEnded) else None
        if not (leader := self._leader):
            # Whoever is told that the music has ended must find the machine idle.
            self._change(ended.at_s, activity="idle")
            self._events.append(ended)
            return
        self._events.append(replace(ended, in_routine=True))
        if ended.review.completed if isinstance(ended, PracticeEnded) else ended.completed:
            self._next_step(leader, review, ended.at_s)
        else:
            self._end_routine(leader, Finish("It was stopped.", False), ended.at_s)

    @property
    def _first_sound_in_s(self) -> float:
        return self._lead_s + _BREATH_BETWEEN_STEPS_S if self._leader else self._lead_s

    def _start_practice(self, command: commands.StartSession, now_s: float) -> str:
        changes = selection.starting(self.state, command)
        if self._reference:
            self._practice_follows = command
            return "Practice will start as soon as the reference ends."
        self.state = replace(self.state, **changes)
        return self._begin_practice(now_s)

    def _open_session(self, passage: Passage, take: Take | None, now_s: float) -> RetuningSession:
        state, begin_s = self.state, self._session_begins_s

        def new_session() -> Session:
            self._note_filter.begin_take([note.pitch for note in passage.notes])
            return Session(state, passage, begin_s, take, self._ahead_s, self._note_filter, self._run_slow)

        self._session = RetuningSession(new_session, self._note_filter)
        self._session.free_fingers(self._fingers_free, now_s)
        if self._sustained and take is None:
            self._session.hear(Sustain(now_s, True))
        return self._session

    def _begin_practice(self, now_s: float) -> str:
        self._session_begins_s = now_s + self._first_sound_in_s
        session = self._open_session(playable_passage(self.state), self.take, now_s)
        self._change(now_s, activity="practice")
        self._events.append(session.started(now_s))
        if self.state.paused and replace(self.state, paused=False).guides:
            self._events.append(Notice(now_s, _PAUSED))
        manner = (
            f"mode {self.state.mode}" if self.state.partner == "off" else f"with the {self.state.partner}"
        )
        return f"Practice started: {self._selection()}, {manner}.{self.out_of_reach()}"

    def _begin_reference(self, now_s: float) -> str:
        passage = self.state.performed_passage()
        self._play([ReferenceStarted(0.0, self._first_sound_in_s, passage)], now_s)
        return f"The reference is playing {self.state.selection}, for {passage.length_s:.0f} s."

    def _demonstrate(self, command: commands.PlayDemonstration, now_s: float) -> str:
        playings = playings_of(command, self.state, self._lead_s)
        self._stop(now_s)
        self._play(playings, now_s)
        bars = replace(self.state, segment=command.segment, trim=command.trim).selection
        ways = " and then ".join("as played" if each.source == "take" else "as written" for each in playings)
        felt = f" The {haptics.describe_pushes()}." if (haptics := playings[-1].haptics) else ""
        if felt and self.state.spared:
            felt += f" They leave the {fingers_in_words(self.state.spared)} alone."
        length_s = sum(each.passage.length_s for each in playings)
        return f"Demonstrating {bars} {ways}, for {length_s:.0f} s.{felt}"

    def _play(self, playings: list[ReferenceStarted], now_s: float) -> None:
        self._reference = Reference(playings, self.state.wind, self._fingers_free)
        self._change(now_s, activity="reference", reference_guides=any(each.haptics for each in playings))
        self._events.append(self._reference.begin(now_s))

    def _stop(self, now_s: float) -> str:
        self._practice_follows = None
        if self._session:
            self._from_session(self._session.interrupt(now_s))
            return "Practice stopped, and the gloves are released."
        if self._reference:
            self._from_reference(self._reference.interrupt(now_s))
            return "The reference stopped."
        return ""

    def _stop_being_felt(self, now_s: float) -> None:
        """Whoever changes the mode expects the gloves to follow it at once."""
        if self.state.is_being_felt:
            self._stop(now_s)

    def _define_preset(self, command: commands.DefineHapticPreset, now_s: float) -> str:
        name = command.name
        if name in PRESETS:
            raise BadInput(f"{name} is built in. Give the new preset another name.")
        if not re.fullmatch(r"\w+", name):
            raise BadInput("A preset's name has letters, digits and underscores only. Choose another.")
        if name == self.state.mode:
            self._require_no_practice()
            self._stop_being_felt(now_s)
        if name not in self.state.presets and len(self.state.presets) >= MAX_PRESETS:
            raise BadInput(f"There are {MAX_PRESETS} presets already. Reuse a name.")
        haptics = Haptics(**command.model_dump(exclude={"name"}))
        self._change(now_s, presets={**self.state.presets, name: haptics})
        in_use = "" if name == self.state.mode else " It is not selected yet."
        return f"Preset {name}: {haptics.describe()}.{in_use}"

    def _set_volume(self, command: commands.SetVolume, now_s: float) -> str:
        before = self.state.levels[command.channel]
        level = Level(
            before.volume if command.volume is None else command.volume,
            before.muted if command.muted is None else command.muted,
        )
        self._change(now_s, levels={**self.state.levels, command.channel: level})
        return f"The {command.channel} is {'muted' if level.muted else f'at {level.volume:.0%} volume'}."

    def _selection(self) -> str:
        return f"{self.state.selection} at tempo {self._tempo()}"

    def _tempo(self) -> str:
        return f"{self.state.tempo_multiplier:.0%} ({self.state.beats_per_minute:.0f} beats a minute)"

    def _change_music(self, now_s: float, **changes: Any) -> None:
        """A reference that is playing would no longer be of what is selected."""
        self._stop(now_s)
        self._change(now_s, **changes)

    def _change(self, now_s: float, **changes: Any) -> None:
        self.state = replace(self.state, **changes)
        self._events.append(StateChanged(now_s, self.state))

    def _catch_up(self, now_s: float) -> None:
        self._reached_s = max(self._reached_s, now_s)
        # In a routine, one step's end begins the next, which may be over by now too.
        while True:
            if reference := self._reference:
                self._from_reference(reference.advance(now_s))
                if not reference.over:
                    return
            elif session := self._session:
                self._from_session(session.advance(now_s))
                if not session.over:
                    return
            else:
                return

    def _from_reference(self, events: list[Event]) -> None:
        if not (self._reference and self._reference.over):
            self._events += events
            return
        *before, ended = events
        self._reference = None
        self._events += before
        assert isinstance(ended, ReferenceEnded)
        start, self._practice_follows = self._practice_follows, None
        self._after(replace(ended, practice_follows=start is not None))
        if start:
            self._start_practice(start, ended.at_s)

    def _from_session(self, events: list[Event]) -> None:
        if self._session and self._session.over:
            *before, ended = events
            self._session = None
            self._events += before
            assert isinstance(ended, PracticeEnded)
            self._after(ended)
        else:
            self._events += events

    def _drain(self) -> list[Event]:
        events, self._events = self._events, []
        return events
