"""Whether the learner has said that it hurts. This is a rule, so that it holds whoever teaches."""

import re

_CRY = re.compile(r"\b(?:o+u+c+h+(?:ie|y)?|o+w+(?:ie|ch)?)\b", re.IGNORECASE)
_COMPLAINT = re.compile(
    r"\b(?:hurts|hurting|painful|(?:that|it|fingers?|hands?|gloves?|they|you) (?:really )?hurt)\b",
    re.IGNORECASE,
)
_DENIAL = re.compile(
    r"(?:\b(?:not|nothing|never|no longer|if|will|does|would)|n['’]t)\W+(?:\w+\W+)?$", re.IGNORECASE
)


def is_pain(text: str) -> bool:
    complaints = (
        m for m in _COMPLAINT.finditer(text) if not _DENIAL.search(text[: m.start()].split(",")[-1])
    )
    return bool(_CRY.search(text)) or any(complaints)
