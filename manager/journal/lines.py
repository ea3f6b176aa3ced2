"""The line that each of the machine's events becomes."""

from typing import Any

from manager.context import take_report
from manager.journal import inputs
from music_machine import events
from music_machine.events import Event
from music_machine.haptics.gloves import Guide
from music_machine.instruments.messages import NoteOff, NoteOn
from music_machine.judging.review import Review, Verdict, finding_to_stored


def line_of(event: Event) -> tuple[str, dict[str, Any]]:
    match event:
        case events.MachineStarted():
            take = inputs.take_to_json(event.take)
            return "machine_started", {"take": take, "output_delay_s": event.output_delay_s}
        case events.MachineLost():
            return "machine_lost", {}
        case events.Fed():
            fields = {"input": inputs.to_json(event.input), "at_s": event.at_s, "reached_s": event.reached_s}
            return "machine_input", fields
        case Guide():
            return "guide", {"finger": event.finger, "direction": event.direction, "strength": event.strength}
        case NoteOn() | NoteOff():
            loudness = round(event.loudness, 3) if isinstance(event, NoteOn) else 0
            return "input", {"pitch": event.pitch, "loudness": loudness, "at_s": round(event.at_s, 6)}
        case events.Judged(finding=finding):
            fields = {"hand": 0, **finding_to_stored(finding)}
            return "note" if isinstance(finding, Verdict) else "rest", fields
        case events.PlayheadMoved():
            return "playhead", {"position": event.position}
        case events.PartnerStruck() | events.OrchestraSteered():
            fields = {name: round(value, 4) for name, value in vars(event).items() if name != "at_s"}
            return "partner" if isinstance(event, events.PartnerStruck) else "orchestra", fields
        case events.PracticeStarted():
            return "practice_started", {"origin_s": round(event.origin_s, 6)}
        case events.Progress(review=review):
            return "progress", {"report": take_report.describe(review), "bars_left": event.bars_left}
        case events.PracticeEnded(review=review):
            fields = {
                "report": take_report.describe(review),
                "rating": review.rating,
                "completed": review.completed,
                "review": _record_of(review),
            }
            return "practice_ended", fields
        case events.RoutineStepped():
            return "routine", {"name": event.name, "text": event.text}
        case events.RoutineEnded():
            return "routine_ended", {"name": event.name, "text": event.text, "passed": event.passed}
        case events.ReferenceStarted():
            return "reference_started", {"origin_s": round(event.origin_s, 6)}
        case events.ReferenceEnded():
            return "reference_ended", {"completed": event.completed}
        case events.Notice():
            return "notice", {"text": event.text}
        case events.StateChanged(state=state):
            return "settings", {
                "song": state.song.title,
                "bars": [state.segment.first_bar, state.segment.last_bar],
                "tempo_multiplier": state.tempo_multiplier,
                "mode": state.mode,
                "haptics": state.haptics.model_dump(mode="json"),
                "strength_allowed": state.strength_allowed,
                "overlay": state.overlay,
                "score_hidden": state.score_hidden,
                "levels": {channel: vars(level) for channel, level in state.levels.items()},
                "activity": state.activity,
                "instrument": state.instrument,
                "hands": state.hands,
                "keyboard": [*state.keyboard],
                **({"acoustic": True} if state.acoustic else {}),
                **({"partner": state.partner} if state.partner != "off" else {}),
                **({"spared": [*state.spared]} if state.spared else {}),
                **({"paused": True} if state.paused else {}),
            }


def _record_of(review: Review) -> dict[str, Any]:
    """As it will be when it is read back."""
    stored = review.to_stored()
    coverage = {**stored["coverage"], "right": [*review.coverage.right], "left": [*review.coverage.left]}
    return stored | {"coverage": coverage}
