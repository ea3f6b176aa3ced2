"""What a browser is told, so that it can draw a take without judging any of it."""

from itertools import accumulate
from typing import Any

from fipple import terminal
from fipple.studio.bar_choices import bar_choices
from fipple.studio.live.lessons import lesson_number
from fipple.studio.outbox import Outbox
from fipple.studio.review_view import marks_of, review_view
from fipple.studio.sheet import letter_of
from manager.dialogue.dialogue import GAVE_UP
from manager.journal_lines import (
    ByHandLine,
    CallLine,
    HeardLine,
    Line,
    NoticeLine,
    RoutineEndedLine,
    RoutineLine,
    SpeechLine,
    TeacherLine,
)
from manager.teachers.coach.coach import Coach
from manager.teachers.gate import NO_CONSENT
from manager.teachers.rationed import USED_UP
from music_machine import events
from music_machine.haptics.gloves import Guide
from music_machine.instruments.keyboard_flute import number_key_for
from music_machine.instruments.messages import NoteOff, NoteOn
from music_machine.judging.passage import Passage, Written
from music_machine.judging.provisional import provisional
from music_machine.state import MachineState
from songs.pitch import staff_step

_NO_MODEL = "The model cannot teach just now. The studio's owner can see why, where the studio was started."


class View:
    """Turns the machine's events and the journal's lines into messages for a browser."""

    def __init__(self, outbox: Outbox, state: MachineState) -> None:
        self._send = outbox.send
        self._state = state
        self._take: events.PracticeStarted | None = None
        self._position = 0

    def follow(self, event: events.Event) -> None:
        match event:
            case NoteOn():
                self._send("played", pitch=event.pitch, loudness=event.loudness, **self._place_of(event))
            case NoteOff():
                self._send("lifted", pitch=event.pitch)
            case events.Judged(finding=finding):
                for mark in marks_of((finding,)):
                    self._send("judged", **mark)
            case events.PlayheadMoved(position=position):
                self._position = position
                self._send("moved", position=position)
            case Guide():
                self._send("guide", finger=event.finger, direction=event.direction)
            case events.StateChanged(state=state):
                self._state = state
                self._send("state", **_settings(state))
            case events.PracticeStarted():
                self._take, self._position = event, 0
                self._begin(event.origin_s, event.passage, timed=event.timed, listening=False)
            case events.ReferenceStarted():
                self._begin(event.origin_s, event.passage, timed=True, listening=True)
                if event.source:
                    bars = event.passage.segment
                    self._send("demonstrating", source=event.source, bars=[bars.first_bar, bars.last_bar])
            case events.Pointed():
                fifths = self._state.song.fifths_at(event.quarters or 0)
                chord = [Written("", pitch, 0, 0.0, 0.0, 0.0, fifths=fifths) for pitch in event.pitches]
                step = self._step(chord) | {"quarters": event.quarters} if chord else None
                self._send("pointed", bar=event.bar, quarters=event.quarters, part=event.part, step=step)
            case events.PracticeEnded(review=review):
                self._take = None
                self._send("review", **review_view(review, self._state.hands), in_routine=event.in_routine)

    def hear_journal(self, line: Line) -> None:
        match line:
            case NoticeLine() if line.text == GAVE_UP:
                self._send("notice", text="The teacher lost its way. Say it again in other words.")
            case RoutineEndedLine():
                self._send(line.EVENT, text=line.text, passed=line.passed)
            case HeardLine() | SpeechLine() | NoticeLine() | RoutineLine():
                self._send(line.EVENT, text=line.text)
            case TeacherLine(teacher=Coach.label) if line.reason not in (NO_CONSENT, USED_UP):
                terminal.remark(line.reason)
                self._send("notice", text=_NO_MODEL)
            case CallLine(name="Remember", ok=True, arguments={"about": "minutes", "text": str(minutes)}):
                self._send("minutes", minutes=int(minutes))
            case TeacherLine():
                self._send("notice", text=line.reason)
            case ByHandLine(name="InspectTake", ok=True):
                self._send("inspected", lines=line.result.splitlines())
            case ByHandLine() if line.explanation:
                self._send("explanation", text=line.explanation)

    def _place_of(self, note: NoteOn) -> dict[str, Any]:
        if not (take := self._take) or (onset_s := note.at_s - take.origin_s) < -0.25:
            return {}
        seems = provisional(take.passage, note.pitch, onset_s, None if take.timed else self._position)
        return seems._asdict() | {
            "step": staff_step(note.pitch, take.passage.fifths_for(note.pitch, seems.quarters))
        }

    def _begin(self, origin_s: float, passage: Passage, timed: bool, listening: bool) -> None:
        positions = accumulate(map(len, passage.chords), initial=0)
        steps = [
            self._step(chord) | {"position": at} for chord, at in zip(passage.chords, positions, strict=False)
        ]
        bars = passage.score.bars_in(passage.segment)
        edges = [*(bar.start_quarters for bar in bars), bars[-1].end_quarters]
        timeline = {passage.seconds_at(edge): float(edge) for edge in edges} | {
            n.onset_s: n.quarters for n in passage.notes
        }
        clicks = (
            [[click.at_s, click.beat] for click in passage.metronome()] if timed and not listening else []
        )
        self._send(
            "started",
            origin_s=origin_s,
            timed=timed,
            listening=listening,
            steps=steps,
            timeline=sorted(timeline.items()),
            clicks=clicks,
        )

    def _step(self, chord: list[Written]) -> dict[str, Any]:
        first, wind = chord[0], self._state.wind
        fifths = {note.pitch: note.fifths for note in chord}
        pitches = sorted(fifths)
        step = {"onset_s": first.onset_s, "quarters": first.quarters, "bar": first.bar, "pitches": pitches}
        step["letters"] = [letter_of(pitch, fifths[pitch]) for pitch in pitches]
        if not wind:
            return step
        return step | {
            "holes": wind.holes[first.pitch],
            "how": wind.describe_fingering(first.pitch),
            "key": number_key_for(first.pitch),
        }


def _settings(state: MachineState) -> dict[str, Any]:
    shown = (
        "instrument",
        "acoustic",
        "hands",
        "mode",
        "partner",
        "accompaniment",
        "activity",
        "routine",
        "overlay",
        "score_hidden",
    )
    pitches = [note.pitch for note in state.song.notes]
    return {name: getattr(state, name) for name in shown} | {
        "song": state.song.title,
        "lesson": lesson_number(state),
        **bar_choices(state.song),
        "bars": [state.segment.first_bar, state.segment.last_bar],
        "trim": state.trim,
        "span": [float(edge) for edge in state.song.span_quarters(state.segment, state.trim)],
        "credit": state.song.credit if state.song.exercise_by else "",
        "has_band": state.has_band,
        "has_styles": state.style is not None,
        "has_arrows": state.can_wear_gloves,
        "tempo": state.tempo_multiplier,
        "bpm": round(state.beats_per_minute),
        "modes": [*state.presets],
        "levels": {channel: 0 if level.muted else level.volume for channel, level in state.levels.items()},
        "range": [min(pitches), max(pitches)],
        "keys": {
            pitch: key for pitch in range(min(pitches), max(pitches) + 1) if (key := number_key_for(pitch))
        },
        "thumb": bool(state.wind and state.wind.thumb),
    }
