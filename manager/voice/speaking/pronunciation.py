"""Written music talk, respelled so that any voice says it as a musician would."""

import re
from collections.abc import Callable

_LETTERS = {"A": "eigh", "B": "bee", "C": "see", "D": "dee", "E": "ee", "F": "eff", "G": "jee"}
_ACCIDENTALS = {"#": " sharp", "♯": " sharp", "b": " flat", "♭": " flat", "♮": " natural"}
_FRACTIONS = {
    "1/2": "one half",
    "1/3": "one third",
    "2/3": "two thirds",
    "1/4": "one quarter",
    "1/8": "one eighth",
}
_SIGNS = {"%": " percent", "×": " times ", "→": " to ", "&": " and ", "♯": " sharp ", "♭": " flat ", "_": " "}
_NOTE = re.compile(r"(?<![\w'’])([A-G])([#♯b♭♮]?)([0-8]?)(?![\w'’])")
# At the head of a sentence, A is the article unless one of these follows.
_AFTER_NOTE_A = re.compile(
    r"\W*$|[,.:;]|[ -](?:is|was|and|to|or|then|has|needs|major|minor|flat|sharp|natural)\b"
)


def _note(match: re.Match[str]) -> str:
    letter, accidental, octave = match.groups()
    opens_sentence = re.search(r"(?:^|[.!?:\"“])\s*$", match.string[: match.start()])
    if match[0] == "A" and opens_sentence and not _AFTER_NOTE_A.match(match.string, match.end()):
        return "A"
    return f"{_LETTERS[letter]}{_ACCIDENTALS.get(accidental, '')} {octave}".strip()


_RULES: tuple[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]], ...] = (
    (re.compile(r"\[([^\]]*)\]\([^)]*\)"), r"\1"),
    (re.compile(r"(?<=[\d#♯♭])%?\s?[-–]\s?(?=\d|[A-G][#♯b♭]?\d)"), " to "),
    (_NOTE, _note),
    (re.compile(r"\b(\d{1,2})/(\d{1,2})\b"), lambda m: _FRACTIONS.get(m[0], f"{m[1]} {m[2]}")),
    (re.compile(r"(?<=\d) ?bpm\b", re.IGNORECASE), " beats a minute"),
    (re.compile(r"(?<=\d) ?ms\b"), " milliseconds"),
    (re.compile(r"(?<=\d) s\b"), " seconds"),
    (re.compile(r"(?<=\d)x\b"), " times"),
    (re.compile(f"[{''.join(_SIGNS)}]"), lambda match: _SIGNS[match[0]]),
    (re.compile(r"\s[-–]\s|—"), ", "),
    (re.compile("…"), "..."),
    # An English voice would spell out emoji and other scripts, sign by sign.
    (re.compile(r"[^0-9A-Za-zÀ-ÖØ-öø-ɏ.,;:!?'’ -]"), " "),
    (re.compile(r"\s+(?=[.,;:!?])|^[\s.,;:!?-]+"), ""),
)


def pronounceable(text: str) -> str:
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    return " ".join(text.split())
