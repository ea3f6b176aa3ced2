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
from music_machine import events
from music_machine.audio.cueing import Cueing
from music_machine.events import Event
from music_machine.haptics.gloves import Guide
from music_machine.instruments.messages import NoteOff, NoteOn
from music_machine.instruments.tones import FLUTE, Timbre
from music_machine.live.playback import Playback

_SPOKEN_CHARACTERS_PER_S = 14.0
_READ_CHARACTERS_PER_S = 25.0
_BREATH_S = 0.4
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
        self._track = SoundTrack()
        self._cueing = Cueing(self._track)
        self._state = recording.state
        self._added_s, self._talk_ends_s = 0.0, _BREATH_S
        self._voiced: list[VoicedLine] = []
        for line, event in happenings(recording):
            self._add(line, event)
        self.frames.sort(key=attrgetter("at_s"))
        self.length_s = max(recording.ends_s + self._added_s, self._talk_ends_s) + _CLOSING_S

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

    def _add(self, line: Line, event: Event | None) -> None:
        idle = self._state.activity == "idle"
        begins_music = isinstance(event, events.StateChanged) and event.state.activity != "idle"
        if idle and (begins_music or isinstance(line, HeardLine | SpeechLine)):
            self._added_s = max(self._added_s, self._talk_ends_s - line.t)
        at_s = line.t + self._added_s
        if isinstance(line, VoicedLine):
            self._voiced.append(line)
        elif isinstance(line, SpeechLine):
            at_s = self._place_speech(line.text, at_s)
        elif isinstance(line, HeardLine) and line.last_word_s is None and idle:
            self._talk_ends_s = at_s + _BREATH_S + len(line.text) / _READ_CHARACTERS_PER_S
        if isinstance(line, _SHOWN):
            self.frames.append(Frame(at_s, line))
        if event:
            self._add_event(replace(event, at_s=event.at_s + self._added_s), at_s)

    def _place_speech(self, text: str, written_s: float) -> float:
        """Speech that was voiced is written down once it is over."""
        for index, voiced in enumerate(self._voiced):
            if text.startswith(voiced.text) or voiced.text.startswith(text):
                del self._voiced[: index + 1]
                return voiced.start_s + self._added_s
        begins_s = max(written_s, self._talk_ends_s)
        self._talk_ends_s = begins_s + _BREATH_S + len(text) / _SPOKEN_CHARACTERS_PER_S
        return begins_s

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
            case events.PartnerStruck():
                event = replace(event, due_s=event.due_s + self._added_s)
        self._track.now_s = at_s
        self._cueing.follow(event)
        self.frames.append(Frame(at_s, event))
