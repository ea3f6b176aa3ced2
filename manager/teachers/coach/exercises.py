"""What a learner can ask of the coach's memory: routines, ladders, lessons, plans, and things to remember."""

import re
from dataclasses import dataclass, field
from typing import Any

_WISHES = {
    "recall": r"what do you (?:remember|know about me)|do you remember me|where did we (?:stop|leave off)"
    r"|what did (?:we|i) (?:do|play|practi[sc]e) (?:last time|yesterday)"
    r"|how am i (?:doing|getting on) overall|my progress",
    "drill": r"what (?:should|shall|do) i (?:practi[sc]e|work on)|my homework|today'?s practice|next drill"
    r"|(?:carry on|continue|pick up) (?:from )?where (?:we|i) (?:left off|stopped|were)",
    "my_plan": (
        r"(?:what'?s|what is|next (?:in|on)|follow|continue|show "
        r"me|with) my (?:practice )?plan|^my plan$"
    ),
    "newcomer": r"(?:next|new|another|change|switch)(?: the)? (?:learner|student|pupil)"
    r"|i(?:'?m| am) \w+\W+(?:and )?it(?:'?s| is) my turn",
    "finger_change": r"(?:finger|that|this|the) change (?:exercise|drill)"
    r"|(?:exercise|drill|practi[sc]e|work on)(?: for)? (?:the|that|this|a) (?:finger )?change",
    "rhythm": r"rhythm (?:exercise|drill|on one note)|(?:just|only|practi[sc]e|work on) the rhythm",
    "long_notes": r"(?:do|play|practi[sc]e|try|give me|some)(?: some)? long (?:notes|tones)"
    r"|^long (?:notes|tones)$",
    "scale": r"(?:do|play|practi[sc]e|try|give me|teach me)(?: a| some| the| my)? scales?|^(?:a )?scales?$",
    "back_to_the_song": r"(?:back|return) to (?:the|my|our) (?:song|tune|piece)",
    "feel_it": r"(?:let me|can i|could i|may i|want to|like to)"
    r"(?: just)? feel (?:it|that|this|them|these|those|the \w+|bars?)",
    "my_take": r"(?:hear|play(?: me| back)?) (?:what|how) i(?: just)? played"
    r"|(?:hear|play back) my(?: last)? (?:take|playing)"
    r"|play (?:it|that|mine) back to me|hear myself",
    "next_lesson": r"next lessons?",
    "ladder": r"(?:speed |tempo )?ladder|speed trainer",
    "echo": r"echo|call and response|repeat after you",
    "fading_help": r"fading[ _-]help|fade (?:out )?the help",
    "vanishing_score": r"(?:vanishing|disappearing)[ _-]score|help me memori[sz]e",
    "sight_reading": r"sight[ -]?read(?:ing)?",
    "plan": r"(?:make|write|give|want|need|like|have|get|create)(?: \w+){0,3} plan"
    r"|practice plan|plan (?:it|this|my)|(?:break|split)(?: \w+){1,3} into lessons",
    "lesson": r"(?:first|beginners?'?) lessons?|lesson (?:path|(?:number )?(?:\d{1,3}|one))"
    r"|start (?:the|a|my) lessons?|from the (?:very )?first note|from scratch",
}
_REMARKS = {
    "goals": r"\bmy (?:goal|aim|dream) is (?:to )?(.+)",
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


def exercise_in(text: str, routines: tuple[str, ...]) -> tuple[Exercise | None, str]:
    """And the text without a ladder's numbers, which could pass for bars or a tempo."""
    own = {name: re.escape(name).replace("_", "[ _-]") for name in routines}
    patterns = {
        name: rf"(?:run|start|do|routine) (?:the |my )?{said}|{said} routine" for name, said in own.items()
    }
    for wish, pattern in [*patterns.items(), *_WISHES.items()]:
        found = re.search(rf"\b(?:{pattern})\b", text)
        if not found or _REFUSAL.search(re.split(r"[,.;!?]", text[: found.start()])[-1]):
            continue
        if wish == "ladder":
            return _ladder_in(text)
        number = re.search(r"\d+|first|one", found[0]) if wish == "lesson" else None
        return Exercise(
            wish, {"number": int(number[0]) if number[0].isdigit() else 1} if number else {}
        ), text
    return None, text


def _ladder_in(text: str) -> tuple[Exercise, str]:
    arguments: dict[str, Any] = (
        {"resume": True} if re.search(r"resume|continue|carry on|back to", text) else {}
    )
    bars = re.search(r"(?:from )?(?:bars?|measures?) ?\d+(?: ?(?:-|–|to|through|and) ?(?:bar )?\d+)?", text)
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
    return Exercise("ladder", arguments), f"{bars[0] if bars else ''}, {text}"
