"""Reads a protocol, and finds all that is wrong with it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from manager.study.outline import Fault, Outline, Place, Unreadable
from manager.study.protocol import (
    FORMAT_VERSION,
    Condition,
    Criterion,
    Display,
    Phase,
    PhaseKind,
    Protocol,
    Question,
    Song,
)
from manager.study.settings import state_with
from music_machine.haptics.settings import Haptics
from music_machine.state import INSTRUMENTS, MachineState
from prompts.checking import faults_in
from songs.errors import BadInput
from songs.score import Score
from songs.winds import WINDS

FindSong = Callable[[str], Score]
Problem = tuple[Place, str]

_SECTIONS: dict[object, Any] = {
    "conditions": Condition,
    "songs": Song,
    "phases": Phase,
    "questions": Question,
    "guidance": Haptics,
    "display": Display,
    "criterion": Criterion,
}
_SHAPES = {
    "tuple_type": "It must be a list. Begin each item with a dash, or put them in square brackets",
    "dict_type": "It must have keys of its own. Indent them under it",
    "model_type": "It must have keys of its own. Indent them under it",
    "string_type": "It must be text. Put it in quotes",
}


@dataclass(frozen=True)
class Study:
    """A sound protocol, with the machine's state for each of its songs."""

    protocol: Protocol
    states: tuple[MachineState, ...]


class FaultyProtocol(Exception):
    def __init__(self, faults: list[Fault]) -> None:
        self.faults = sorted(set(faults))


def read_study(text: str, find_song: FindSong | None) -> Study:
    """With no way to find songs, they go unchecked and it has no states."""
    try:
        outline = Outline(text)
    except Unreadable as problem:
        raise FaultyProtocol([problem.fault]) from problem
    if (version := outline.content.get("version", str(FORMAT_VERSION))) != str(FORMAT_VERSION):
        later = isinstance(version, str) and version.isdecimal() and version.strip("0")
        advice = "Upgrade Fipple" if later else f"Write {FORMAT_VERSION}"
        problem_text = f"version: This Fipple reads version {FORMAT_VERSION} of the format. {advice}."
        raise FaultyProtocol([Fault(outline.line_of(("version",)), problem_text)])
    states, problems = _songs_in(outline.content, find_song) if find_song else ([], [])
    protocol = None
    try:
        protocol = Protocol.model_validate(outline.content)
        problems += [*_in_conditions(protocol), *_in_phases(protocol), *_in_questions(protocol)]
    except ValidationError as error:
        problems += _in_fields(error)
    faults = outline.faults + [
        Fault(outline.line_of(place), f"{_key_of(place)}: {text}") for place, text in problems
    ]
    if faults or not protocol:
        raise FaultyProtocol(faults)
    return Study(protocol, tuple(states))


def _key_of(place: Place) -> str:
    return next((key[:40] for key in reversed(place) if isinstance(key, str) and key != "[key]"), "protocol")


def _in_fields(error: ValidationError) -> Iterator[Problem]:
    details = error.errors()
    meant = {(*each["loc"][:-1], key) for each in details for key in _keys_like(each)}
    for each in details:
        place = each["loc"]
        # Neither a misspelt key nor a faulty item is reported a second time as missing.
        has_faulty_item = any(other["loc"][: len(place)] == place != other["loc"] for other in details)
        if not (has_faulty_item or (each["type"] == "missing" and place in meant)):
            yield place, _in_words(each)


def _keys_beside(place: Place) -> list[str]:
    holder = place[0] if len(place) == 3 else place[-2] if len(place) > 3 else None
    return [*_SECTIONS.get(holder, Protocol).model_fields]


def _keys_like(detail: ErrorDetails) -> list[str]:
    if detail["type"] != "extra_forbidden":
        return []
    return get_close_matches(str(detail["loc"][-1]), _keys_beside(detail["loc"]), n=1)


def _in_words(detail: ErrorDetails) -> str:
    limits = detail.get("ctx", {})
    match detail["type"]:
        case "missing":
            return "It is missing. Add it."
        case "extra_forbidden" if like := _keys_like(detail):
            return f"There is no such key. Did you mean {like[0]}?"
        case "extra_forbidden":
            return f"There is no such key here. Use one of {', '.join(_keys_beside(detail['loc']))}."
        case "value_error":
            return f"{limits['error']}."
        case "too_short":
            return f"There must be at least {limits['min_length']}. Add to them."
        case "too_long":
            return f"There may be at most {limits['max_length']}. Remove some."
        case kind if kind in _SHAPES:
            return f"{_SHAPES[kind]}."
    rule = detail["msg"].partition(" should ")[2].partition(", unable")[0]
    return f"It should {rule}. Correct it." if rule else f"{detail['msg']}. Correct it."


def _songs_in(content: dict[str, Any], find_song: FindSong) -> tuple[list[MachineState], list[Problem]]:
    """Each is tried even if the rest of the protocol is faulty."""
    instrument, listed = content.get("instrument", "flute"), content.get("songs")
    states: list[MachineState] = []
    problems: list[Problem] = []
    for number, entry in enumerate(listed if isinstance(listed, list) and instrument in INSTRUMENTS else ()):
        with suppress(ValidationError):
            song, key = Song.model_validate(entry), "song"
            try:
                score = find_song(song.song)
                key = "bars" if song.bars else "hands" if song.hands != "both" else "song"
                states.append(state_with(score, song, instrument))
            except BadInput as problem:
                problems.append((("songs", number, key), str(problem)))
    return states, problems


def _in_conditions(protocol: Protocol) -> Iterator[Problem]:
    count, wind = len(protocol.conditions), WINDS.get(protocol.instrument)
    if protocol.design == "within" and len(protocol.songs) != count:
        yield ("songs",), f"Nobody can learn a song twice, so each condition needs its own. List {count}."
    for number, song in enumerate(protocol.songs):
        if song in protocol.songs[:number]:
            yield ("songs", number), "It is listed already. Choose another song, or other bars."
    for name, condition in protocol.conditions.items():
        place, guidance = ("conditions", name), condition.guidance
        if guidance.guide and guidance.timing == "fixed" and not (wind and wind.suits_gloves):
            yield (*place, "guidance"), f"Gloves cannot guide on the {protocol.instrument}. Write off."
        if condition.prompts and condition.teacher == "none":
            yield (*place, "prompts"), "No teacher would read them. Add teacher: gpt, or remove them."
        for prompt, text in condition.prompts.items():
            yield from (((*place, "prompts", prompt), fault) for fault in faults_in(prompt, text))


def _in_phases(protocol: Protocol) -> Iterator[Problem]:
    kinds, taken = get_args(PhaseKind), {"start", "end"}
    for kind in ("training", "post_test"):
        if not protocol.phases_of(kind):
            yield ("phases",), f"None is of the kind {kind}. Add one."
    for number, phase in enumerate(protocol.phases):
        place, before = ("phases", number), protocol.phases[number - 1] if number else None
        if phase.name in taken:
            yield (*place, "name"), f"{phase.name} is taken. Choose another name."
        taken.add(phase.name)
        if before and kinds.index(phase.kind) < kinds.index(before.kind):
            yield (*place, "kind"), f"It cannot follow {before.kind}. Keep the order {', '.join(kinds)}."
        elif before and before.kind == phase.kind and phase.kind in ("pre_test", "post_test"):
            yield (*place, "kind"), f"There is one {phase.kind} already. Give that one more takes."
        yield from (((*place, key), text) for key, text in _in_phase(phase, before))


def _in_phase(phase: Phase, before: Phase | None) -> Iterator[tuple[str, str]]:
    if phase.is_training and not (phase.takes or phase.minutes):
        yield "takes", "Training needs a limit, as a criterion may never be met. Add takes or minutes."
    if phase.is_training and phase.display:
        yield "display", "In training, the condition decides that. Move it there."
    if phase.criterion and phase.criterion.in_a_row > phase.most_takes and phase.is_training:
        yield "criterion", "It needs more takes than the phase has. Raise takes."
    for key in ("minutes", "criterion"):
        if getattr(phase, key) and not phase.is_training:
            yield key, "Only training has that. Remove it."
    if phase.kind != "retention":
        if phase.after_days:
            yield "after_days", "Only retention has that. Remove it."
    elif not phase.after_days:
        yield "after_days", "It is missing. Say how many days after the training this phase comes."
    elif before and phase.after_days <= (before.after_days or 0):
        yield "after_days", f"It must be later than {before.name}. Raise it."


def _in_questions(protocol: Protocol) -> Iterator[Problem]:
    moments = ["start", *(phase.name for phase in protocol.phases), "end"]
    for number, question in enumerate(protocol.questions):
        place = ("questions", number)
        if any(other.name == question.name for other in protocol.questions[:number]):
            yield (*place, "name"), f"{question.name} is taken. Choose another name."
        if question.when not in moments:
            yield (*place, "when"), f"There is no phase {question.when}. Use one of {', '.join(moments)}."
        if (question.low or question.high) and not question.scale:
            yield (*place, "scale"), "low and high name the ends of a scale. Add one, such as scale: 1-7."
