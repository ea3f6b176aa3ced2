"""What a participant is told. It never names their condition."""

import math
from datetime import date

from manager.study.protocol import Phase, Protocol, Question
from manager.study.schedule import Task

SKIP = "skip"
_HEADINGS = {
    "pre_test": "First try",
    "training": "Practice",
    "post_test": "Test",
    "retention": "Test, some days later",
}
_RIGHTS = (
    "You can stop the music at any time with Escape, and pause the gloves. You can leave any question out. "
    "You can withdraw without giving a reason, and all your data is then deleted."
)
_TO_A_MODEL = "What you say to the teacher, and how you played, is sent to a language model's server."


def consent_for(protocol: Protocol) -> str:
    return "\n\n".join([protocol.consent, *([_TO_A_MODEL] if protocol.needs_a_model else []), _RIGHTS])


def heading_of(task: Task, protocol: Protocol) -> str:
    if task.place[0] is None:
        return "Questions"
    part = f"Part {task.part.order} of {len(protocol.songs)}: " if len(protocol.songs) > 1 else ""
    return part + ("Questions" if task.question else _HEADINGS[task.phase.kind])


def instructions_for(phase: Phase) -> str:
    if phase.instructions:
        return phase.instructions
    return "Practise these bars." if phase.is_training else "Play these bars as well as you can."


def progress_of(task: Task) -> str:
    phase, take = task.phase, f"Take {task.takes + 1}"
    if phase.takes or not phase.is_training:
        take += f" of {'at most ' if phase.criterion or phase.minutes else ''}{phase.most_takes}"
    if phase.minutes:
        take += f", with up to {math.ceil(phase.minutes - task.elapsed_s / 60)} min left"
    return take


def how_to_answer(question: Question) -> str:
    if not question.scale:
        return f"Type your answer, or {SKIP}."
    low, high = (
        f"{number} ({words})" if words else str(number)
        for number, words in zip(question.scale, (question.low, question.high), strict=True)
    )
    return f"Type a number from {low} to {high}, or {SKIP}."


def announcement_of(task: Task, protocol: Protocol, on_stage: bool) -> str:
    if task.question:
        return task.question.text if on_stage else f"{task.question.text} {how_to_answer(task.question)}"
    return f"{heading_of(task, protocol)}. {instructions_for(task.phase)}"


def farewell(come_back_on: date | None) -> str:
    if come_back_on:
        return f"That is all for today. Please come back on {come_back_on:%A %Y-%m-%d}, or soon after."
    return "That is the end of the study. Thank you!"
