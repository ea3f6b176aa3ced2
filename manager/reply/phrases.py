"""Where speech can be broken off with least harm, so that it can begin before its sentence is written."""

import re

SENTENCE_END = re.compile(r"[.!?…。！？][\"”’)]*$")
_FEWEST_WORDS = 3
_JOINTS = "and|but|so|or|because|when|while|before|after|until|which|with|without|from|at|in|on|if|as|then"
_BREAK = re.compile(
    rf"(?P<mark>[.!?…,;:—][\"”’)]*\s+|[。！？，])|(?<=[a-z]{{2}}) (?=(?:{_JOINTS}) )",
)


def first_phrase_end(text: str) -> int | None:
    for found in _BREAK.finditer(text):
        if found["mark"] or len(text[: found.start()].split()) >= _FEWEST_WORDS:
            return found.end()
    return None


def phrases(text: str) -> list[str]:
    """Cut between words only."""
    found = [""]
    while text:
        end = first_phrase_end(text) or len(text)
        found[-1] += text[:end]
        if text[end - 1].isspace():
            found.append("")
        text = text[end:]
    return [phrase.strip() for phrase in found if phrase.strip()]
