"""The line that each of the machine's events becomes."""

from typing import Any

from manager.context import take_report
from manager.journal import inputs
from manager.journal_lines import (
    GuideLine,
    InputLine,
    Line,
    MachineInputLine,
    MachineLostLine,
    MachineStartedLine,
    NoteLine,
    NoticeLine,
    OrchestraLine,
    PartnerLine,
    PlayheadLine,
    PointedLine,
    PracticeEndedLine,
    PracticeStartedLine,
    ProgressLine,
    ReferenceEndedLine,
    ReferenceStartedLine,
    RestLine,
    RoutineEndedLine,
    RoutineLine,
    SettingsLine,
)
from music_machine import events
from music_machine.events import Event
from music_machine.haptics.gloves import Guide
from music_machine.instruments.messages import NoteOff, NoteOn
from music_machine.judging.review import Review, Verdict, finding_to_stored


def line_of(event: Event) -> Line:
    match event:
        case events.MachineStarted():
            return MachineStartedLine(inputs.take_to_json(event.take), event.output_delay_s)
        case events.MachineLost():
            return MachineLostLine()
        case events.Fed():
            return MachineInputLine(inputs.to_json(event.input), event.at_s, event.reached_s)
        case Guide():
            return GuideLine(event.finger, event.direction, event.strength)
        case NoteOn() | NoteOff():
            loudness = round(event.loudness, 3) if isinstance(event, NoteOn) else 0
            return InputLine(event.pitch, loudness, round(event.at_s, 6))
        case events.Judged(finding=finding):
            if isinstance(finding, Verdict):
                return NoteLine(**finding_to_stored(finding))
            return RestLine(**finding_to_stored(finding))
        case events.PlayheadMoved():
            return PlayheadLine(event.position)
        case events.PartnerStruck():
            return PartnerLine(**_rounded(event))
        case events.OrchestraSteered():
            return OrchestraLine(**_rounded(event))
        case events.PracticeStarted():
            return PracticeStartedLine(round(event.origin_s, 6))
        case events.Progress(review=review):
            return ProgressLine(take_report.describe(review), event.bars_left)
        case events.PracticeEnded(review=review):
            return PracticeEndedLine(
                take_report.describe(review), review.rating, review.completed, _record_of(review)
            )
        case events.RoutineStepped():
            return RoutineLine(event.name, event.text)
        case events.RoutineEnded():
            return RoutineEndedLine(event.name, event.text, event.passed)
        case events.ReferenceStarted(source=None):
            return ReferenceStartedLine(round(event.origin_s, 6))
        case events.ReferenceStarted(passage=passage, instead=instead):
            return ReferenceStartedLine(
                round(event.origin_s, 6),
                event.source,
                [passage.segment.first_bar, passage.segment.last_bar],
                [*passage.trim],
                round(passage.tempo_multiplier, 6),
                None if instead is None else [[n.pitch, n.onset_s, n.end_s, n.gain] for n in instead],
            )
        case events.Pointed():
            return PointedLine(event.bar, event.quarters, event.part, [*event.pitches])
        case events.ReferenceEnded():
            return ReferenceEndedLine(event.completed)
        case events.Notice():
            return NoticeLine(event.text)
        case events.StateChanged(state=state):
            return SettingsLine(
                song=state.song.title,
                bars=[state.segment.first_bar, state.segment.last_bar],
                tempo_multiplier=state.tempo_multiplier,
                mode=state.mode,
                haptics=state.haptics.model_dump(mode="json"),
                strength_allowed=state.strength_allowed,
                overlay=state.overlay,
                score_hidden=state.score_hidden,
                levels={channel: vars(level) for channel, level in state.levels.items()},
                activity=state.activity,
                instrument=state.instrument,
                hands=state.hands,
                keyboard=[*state.keyboard],
                acoustic=state.acoustic,
                partner=state.partner,
                spared=[*state.spared],
                paused=state.paused,
                trim=[*state.trim],
                voice_speed=state.voice_speed,
                accompaniment=state.accompaniment,
            )


def _record_of(review: Review) -> dict[str, Any]:
    """As it will be when it is read back."""
    stored = review.to_stored()
    coverage = {**stored["coverage"], "right": [*review.coverage.right], "left": [*review.coverage.left]}
    return stored | {"coverage": coverage}


def _rounded(event: events.PartnerStruck | events.OrchestraSteered) -> dict[str, Any]:
    return {name: round(value, 4) for name, value in vars(event).items() if name != "at_s"}
