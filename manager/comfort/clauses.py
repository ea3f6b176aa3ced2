"""A learner's words, cut into clauses that are spelled one way."""

import re
import unicodedata
from dataclasses import dataclass

_BREAK = re.compile(
    r"((?:[,;:!?，。！？、…—–¡¿]|\.(?!\d)| - )+)"
    r"|\b(?:but|because|cos|though|although|however|except|apart from|other than)\b"
    r"|\b(?:and|(?<!make it )so|then)\b(?= (?:i|it|its|they|theyre|my|the|now|can|please|lets|dont|you)\b)"
)
_SPELLED_OUT = {
    **{f"{verb} not": f"{verb}nt" for verb in ("do", "does", "did", "is", "are", "was", "were")},
    "can not": "cant",
    "cannot": "cant",
    "will not": "wont",
    "any more": "anymore",
    "all right": "alright",
    "okay": "ok",
    "pls": "please",
    "plz": "please",
    "lefthand": "left hand",
    "righthand": "right hand",
    "write hand": "right hand",
    **dict.fromkeys(("lh", "l hand", "lef hand", "lft hand"), "left hand"),
    **dict.fromkeys(("rh", "r hand", "righ hand", "rigt hand", "rite hand"), "right hand"),
}
_VARIANT = re.compile(rf"\b(?:{'|'.join(_SPELLED_OUT)})\b")
_DOES_NO_HARM = re.compile(r"\b(?:it )?(?:would|could|ca)nt hurt to\b")
_WORTH_MENDING = (
    "left right hand hands finger fingers glove gloves "
    "hurts hurting pinching pinches tight numb cramping painful"
)
_MISTYPED = {
    word[:at] + word[at + 1] + word[at] + word[at + 2 :]: word
    for word in _WORTH_MENDING.split()
    for at in range(1, len(word) - 1)
}


@dataclass(frozen=True)
class Clause:
    words: str
    """In lower case, with no apostrophes or hyphens, and "dont" for "do not"."""
    asks: bool = False


def clauses_of(text: str) -> list[Clause]:
    text = re.sub(r"['’`]", "", unicodedata.normalize("NFKC", text).casefold())
    pieces = _BREAK.split(text)
    found = (
        Clause(_respelled(words), "?" in (ending or ""))
        for words, ending in zip(pieces[::2], [*pieces[1::2], ""], strict=True)
    )
    return [clause for clause in found if clause.words]


def _respelled(words: str) -> str:
    words = " ".join(re.sub(r'[-_"“”()*]', " ", words).split())
    words = _DOES_NO_HARM.sub("lets", words)
    words = _VARIANT.sub(lambda match: _SPELLED_OUT[match[0]], words)
    return " ".join(_MISTYPED.get(word, word) for word in words.split())
