"""What is known of a learner, in words for a model and within a fixed number of tokens."""

import prompts
from learner.recollection import Recollection
from manager.context.tokens import estimate_tokens, quoted

MOST_TOKENS = 700
_TOKENS_FOR = {
    "instructions": 150,
    "goals": 40,
    "preferences": 40,
    "note": 45,
    "remarks": 80,
    "summary": 50,
    "title": 30,
}


def briefing(known: Recollection) -> str:
    """The most important lines come first, and those that do not fit are left out."""
    lines = [prompts.message("known", level=known.level, takes=known.takes, mastered=known.bars_mastered)]
    for name in ("instructions", "goals", "preferences"):
        if text := getattr(known, name):
            lines.append(prompts.message(f"known_{name}", text=_cut(text, name)))
    if known.child:
        lines.append(prompts.message("known_child"))
    lines += [prompts.message("known_assignment", text=_cut(text, "note")) for text in known.assignments]
    if drill := known.drill:
        fields = vars(drill) | {"song": _cut(drill.song, "title"), "routine": drill.routine or "-"}
        lines.append(prompts.message("known_drill", **fields))
    notes = [
        prompts.message(
            "known_note",
            day=n.day,
            **{part: _cut(getattr(n, part), "note") for part in ("seen", "assigned", "carry_forward")},
        )
        for n in known.workshops
    ]
    lines += notes[:1]
    for name, text in (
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


def _cut(text: str, kind: str) -> str:
    while estimate_tokens(quoted(text)) > _TOKENS_FOR[kind]:
        text = text[: len(text) * 9 // 10 - 1] + "…"
    return quoted(text)
