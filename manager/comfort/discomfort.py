"""Whether a clause says that something hurts, presses or is too much."""

import re

from manager.comfort.clauses import clauses_of
from manager.comfort.phrases import has, pattern


def is_discomfort(text: str) -> bool:
    return any(complains(clause.words) for clause in clauses_of(text))


def complains(words: str) -> bool:
    if has("cry", words) or has("pain_abroad", words):
        return True
    return any(not (_denied(sign) or _supposed(sign)) for sign in _signs(words))


def denies_pain(words: str) -> bool:
    denied = any(_denied(sign) for sign in _signs(words) if sign.re is not pattern("state_of_the_body"))
    return denied and not complains(words)


def asks_about_pain(words: str) -> bool:
    return bool(_signs(words))


def _signs(words: str) -> list[re.Match[str]]:
    kinds = ["pain", "state_of_the_body", "plea"]
    if has("of_the_body", words) or (has("of_something", words) and not has("of_music", words)):
        kinds.append("harm")
    return [sign for kind in kinds for sign in pattern(kind).finditer(words)]


def _denied(sign: re.Match[str]) -> bool:
    before, after = sign.string[: sign.start()], sign.string[sign.end() :]
    if sign.re is pattern("state_of_the_body"):
        return bool(re.search(r"\b(?:not|isnt|arent|dont|doesnt)\b", sign[0]))
    # "No pain" denies, but "no hurts" is "no, it hurts" with little English.
    none_at_all = sign[0] in ("pain", "discomfort", "soreness") and bool(
        re.search(r"\bno (?:more )?$", before)
    )
    return (none_at_all or has("denial", before)) and not (
        has("pleading", before) or has("wishing", before) or has("still_some", after)
    )


def _supposed(sign: re.Match[str]) -> bool:
    before = sign.string[: sign.start()]
    happens = has("happening_now", sign.string) or (has("wishing", before) and has("denial", before))
    return sign.re is not pattern("plea") and has("supposing", before) and not happens
