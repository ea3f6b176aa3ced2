"""A workshop laid out for watching. Where talk took no time, as on the virtual clock, room is made for it."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from operator import attrgetter

from manager.journal.reading import RecordedJournal
from manager.journal_lines import (
    HeardLine,
    Line,
    NoticeLine,
    PracticeEndedLine,
    RoutineEndedLine,
    RoutineLine,
    SpeechLine,
    TeacherLine,
    ToldLine,
    VoicedLine,
)
from manager.replay.happenings import happenings
from manager.replay.sound_track import SoundTrack
from manager.replay.talk import Talk
from music_machine import events
from music_machine.audio.cueing import Cueing
from music_machine.events import Event
from music_machine.haptics.gloves import Guide
from music_machine.instruments.messages import NoteOff, NoteOn, Sustain
from music_machine.instruments.tones import FLUTE, Timbre
from music_machine.live.playback import Playback

_CLOSING_S = 1.0
_SHOWN = (
    SpeechLine,
    HeardLine,
    ToldLine,
    NoticeLine,
    RoutineLine,
    RoutineEndedLine,
    TeacherLine,
    PracticeEndedLine,
)


@dataclass(frozen=True)
class Frame:
    at_s: float
    item: Event | Line


class Reel:
    """A journal as timed frames and sounds, ready to be watched."""

    def __init__(self, recording: RecordedJournal) -> None:
        self.state = recording.state
        self.learner, self.teacher = recording.learner, recording.header.teacher or ""
        self.frames: list[Frame] = []
        self.takes_s: list[float] = []
        self.pedalling: list[Sustain] = []
        self._track = SoundTrack()
        self._cueing = Cueing(self._track)
        self._state = recording.state
        self._talk = Talk()
        self._added_s = 0.0
        for line, event in happenings(recording):
            self._add(line, event)
        self.frames.sort(key=attrgetter("at_s"))
        self.utterances = self._talk.utterances()
        self.length_s = max(recording.ends_s + self._added_s, self._talk.ends_s) + _CLOSING_S

    def frames_by(self, position_s: float) -> int:
        return bisect_right(self.frames, position_s, key=attrgetter("at_s"))

    def playback(
        self, position_s: float, speed: float, begins_s: float, with_gloves: bool, timbre: Timbre = FLUTE
    ) -> Playback:
        """All that follows this position, on a machine's clock, on which the position is `begins_s`."""

        def when(at_s: float) -> float:
            return begins_s + (max(at_s, position_s) - position_s) / speed

        first = self.frames_by(position_s)
        kinds = (NoteOn, NoteOff, Guide) if with_gloves else (NoteOn, NoteOff)
        return Playback(
            tuple(
                replace(f.item, at_s=when(f.at_s)) for f in self.frames[first:] if isinstance(f.item, kinds)
            ),
            tuple(
                replace(click, at_s=when(click.at_s))
                for click in self._track.clicks
                if click.at_s >= position_s
            ),
            tuple(
                replace(note, onset_s=when(note.onset_s), length_s=when(note.end_s) - when(note.onset_s))
                for note in self._track.tones
                if note.end_s > position_s
            ),
            timbre,
        )

    def _add(self, line: Line, event: Event | Sustain | None) -> None:
        idle = self._state.activity == "idle"
        if idle and (due_s := self._follows_talk_at_s(line, event)) is not None:
            self._added_s = max(self._added_s, self._talk.ends_s - due_s)
        at_s = self._talk.place(line, self._added_s, idle, self._state.voice_speed)
        if isinstance(line, _SHOWN):
            self.frames.append(Frame(at_s, line))
        if isinstance(event, Sustain):
            self.pedalling.append(replace(event, at_s=event.at_s + self._added_s))
        elif event:
            event = replace(event, at_s=event.at_s + self._added_s)
            # A note that a microphone heard is written down well after it was played.
            self._add_event(event, event.at_s if isinstance(event, NoteOn | NoteOff) else at_s)

    def _follows_talk_at_s(self, line: Line, event: object) -> float | None:
        """The journal's time for something that cannot come until the talk before it is over."""
        if isinstance(line, HeardLine):
            return self._talk.turn_began_s(line)
        if isinstance(line, VoicedLine):
            return line.start_s
        return line.t if isinstance(line, SpeechLine) or isinstance(event, events.StateChanged) else None

    def _add_event(self, event: Event, at_s: float) -> None:
        match event:
            case events.StateChanged(state=state):
                self._state = state
                self._track.muted = {channel for channel, level in state.levels.items() if level.muted}
                if state.activity == "idle":
                    self._track.end_at(at_s)
            case events.PracticeStarted() | events.ReferenceStarted():
                event = replace(event, origin_s=event.origin_s + self._added_s)
                if isinstance(event, events.PracticeStarted):
                    self.takes_s.append(at_s)
            case events.PartnerStruck() | events.OrchestraSteered():
                event = replace(event, due_s=event.due_s + self._added_s)
        self._track.now_s = at_s
        self._cueing.follow(event)
        self.frames.append(Frame(at_s, event))
