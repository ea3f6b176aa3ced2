"""What is known of a learner, in words for a model and within a fixed number of tokens."""

import prompts
from learner.exercises import PastExercise
from learner.recollection import Recollection
from manager.context.tokens import estimate_tokens, quoted

MOST_TOKENS = 700
_TOKENS_FOR = {
    "instructions": 150,
    "goals": 70,
    "preferences": 40,
    "note": 45,
    "latest_note": 110,
    "remarks": 80,
    "summary": 50,
    "title": 30,
}


def briefing(known: Recollection) -> str:
    """The most important lines come first, and those that do not fit are left out."""
    counts = {"takes": known.takes, "mastered": known.bars_mastered}
    lines = [prompts.message("known", today=known.today, level=known.level, **counts)]
    for name in ("instructions", "goals", "preferences"):
        if text := getattr(known, name):
            lines.append(prompts.message(f"known_{name}", text=_cut(text, name)))
    if known.child:
        lines.append(prompts.message("known_child"))
    lines += [prompts.message("known_assignment", text=_cut(text, "note")) for text in known.assignments]
    if drill := known.drill:
        fields = vars(drill) | {"song": _cut(drill.song, "title"), "routine": drill.routine or "-"}
        if drill.where != str(drill.bars):
            fields["bars"] = f"{drill.where} (in calls, {drill.bars})"
        lines.append(prompts.message("known_drill", **fields))
    notes = [
        prompts.message(
            "known_note",
            day=n.day,
            seen=_cut(n.seen, "note"),
            assigned=_cut(n.assigned, "goals" if index == 0 else "note"),
            carry_forward=_cut(n.carry_forward, "latest_note" if index == 0 else "note"),
        )
        for index, n in enumerate(known.workshops)
    ]
    lines += notes[:1]
    for name, text in (
        ("exercises", "; ".join(map(_exercise, known.exercises))),
        ("remarks", _cut(" ".join(known.last_remarks), "remarks") if known.last_remarks else ""),
        ("weaknesses", "; ".join(known.weaknesses)),
        ("ladder", known.ladder and _cut(known.ladder, "note")),
        ("plan", known.plan and _cut(known.plan, "title")),
        ("lesson", known.next_lesson),
        ("routines", ", ".join(known.routines)),
        ("summary", known.summary and _cut(known.summary, "summary")),
    ):
        if text:
            lines.append(prompts.message(f"known_{name}", text=text))
    lines += notes[1:]
    while estimate_tokens("\n".join(lines)) > MOST_TOKENS:
        lines.pop()
    return "\n".join(lines)


def _exercise(each: PastExercise) -> str:
    purpose = "" if each.is_song else f" for {_cut(each.song, 'title')}, {each.where}"
    return f"{_cut(each.exercise, 'title')}{purpose}{'' if each.takes else ' (not played yet)'}"


def _cut(text: str, kind: str) -> str:
    while estimate_tokens(quoted(text)) > _TOKENS_FOR[kind]:
        text = text[: len(text) * 9 // 10 - 1] + "…"
    return quoted(text)
