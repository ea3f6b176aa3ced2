"""The numbers and names that go with a routine, and what the learner says in so many words is to be kept."""

import re
from dataclasses import dataclass, field
from typing import Any

from manager.teachers.coach.hearing.bars import WHICH_TIME

OF_THE_MEMORY = {
    "make_plan": "plan",
    "change_exercise": "finger_change",
    "rhythm_exercise": "rhythm",
    "back_to_song": "back_to_the_song",
    **{
        name: name
        for name in (
            *("recall", "drill", "my_plan", "newcomer", "long_notes", "scale", "any_exercise", "feel_it"),
            *(
                "my_take",
                "ladder",
                "echo",
                "fading_help",
                "vanishing_score",
                "loop",
                "sight_reading",
                "lesson",
            ),
        )
    },
}
_REMARKS = {
    "carry_forward": r"^(?:please )?(?:remember|make a note) (?:that |for next time,? )?(?!me\b)(.{8,})",
    "preferences": r"^i (?:generally|always|usually) (?:prefer|like) (.+)",
    "level": r"\bi(?:'m| am) (?:an? )?(intermediate|advanced)\b"
    r"|\bmy level is (beginner|intermediate|advanced)",
}
_REFUSAL = re.compile(r"\b(?:no|not|don'?t|stop|enough|without|never)\b")
_NUMBER = r"(\d{1,3}(?:\.\d+)?)"


@dataclass(frozen=True)
class Exercise:
    wish: str
    arguments: dict[str, Any] = field(default_factory=dict)


def remark_in(words: str) -> Exercise | None:
    """From the words as they were given, so that they are kept so."""
    for about, pattern in _REMARKS.items():
        if found := re.search(pattern, words.replace("’", "'").strip(), re.IGNORECASE):
            return Exercise("remember", {"about": about, "text": found[found.lastindex or 1][:400]})
    return None


def own_routine_in(text: str, routines: tuple[str, ...]) -> Exercise | None:
    for name in routines:
        said = re.escape(name).replace("_", "[ _-]")
        found = re.search(rf"\b(?:(?:run|start|do|routine) (?:the |my )?{said}|{said} routine)\b", text)
        if found and not _REFUSAL.search(re.split(r"[,.;!?]", text[: found.start()])[-1]):
            return Exercise(name)
    return None


def exercise_for(intent: str, text: str) -> Exercise:
    if intent == "lesson" and "next" in text:
        return Exercise("next_lesson")
    if intent == "lesson" and (number := re.search(r"lesson (?:number )?(\d{1,3})|first|lesson one", text)):
        return Exercise("lesson", {"number": int(number[1] or 1)})
    return Exercise(OF_THE_MEMORY[intent])


def ladder_in(text: str) -> tuple[Exercise, str]:
    """And the words for its bars."""
    arguments: dict[str, Any] = (
        {"resume": True} if re.search(r"resume|continue|carry on|back to", text) else {}
    )
    bars = re.search(
        rf"(?:from )?(?:bars?|measures?) ?\d+(?: ?(?:-|–|to|through|and) ?(?:bar )?\d+)?{WHICH_TIME}", text
    )
    text = text.replace(bars[0], " ") if bars else text
    for names, pattern in (
        (
            ("pass_mark",),
            rf"(?:pass(?:ing)?(?: mark| score| at| with)*(?: "
            rf"of)? {_NUMBER}|{_NUMBER}(?= ?(?:%|per ?cent)))(?: ?%| ?per ?cent)?",
        ),
        (("step_bpm",), rf"(?:steps?(?: of| size)?|by) {_NUMBER}"),
        (("start_bpm", "goal_bpm"), rf"{_NUMBER}(?: ?bpm)? ?(?:-|–|(?:up )?to) ?{_NUMBER}"),
        (("goal_bpm",), rf"(?:to|goal(?: of| is)?|until) {_NUMBER}"),
        (("start_bpm",), rf"(?:from|at|start) {_NUMBER}"),
    ):
        if found := re.search(rf"\b{pattern}", text):
            arguments = dict(zip(names, map(float, filter(None, found.groups())), strict=True)) | arguments
            text = text.replace(found[0], " ", 1)
    if arguments.get("pass_mark", 0) > 1:
        arguments["pass_mark"] /= 100
    return Exercise("ladder", arguments), bars[0] if bars else ""
