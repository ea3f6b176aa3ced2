"""The words by which a learner names an instrument."""

import re

from music_machine.state import Instrument
from songs.winds import WINDS

ACOUSTIC = {"acoustic", "real", "upright", "grand"}
DIGITAL = {"digital", "midi"}
_NAMES = [(["piano"], "piano")] + [
    (name.casefold().split(), instrument)
    for instrument, wind in WINDS.items()
    for name in (instrument.replace("_", " "), wind.label, *wind.also_called)
]
_KINDS = ACOUSTIC | DIGITAL | {word for words, _ in _NAMES for word in words[:-1]}
_NOUNS = {words[-1] for words, _ in _NAMES}
NAMING = re.compile(
    rf"(?P<words>(?:(?:{'|'.join(map(re.escape, sorted(_KINDS)))}) )*"
    rf"(?:{'|'.join(map(re.escape, sorted(_NOUNS)))}))\b(?P<german>.* german)?"
)
_WAY_OF_HEARING = re.compile(
    r"(?:^|[,.] )(?:(?:please|just|so|can we|can you|let'?s) )*"
    r"(?:use|(?:switch|change|go)(?: back| over)?(?: from [\w ]+?)? to) (?:the |my )?"
    r"(?:(?P<midi>midi(?: keyboard)?)|mic(?:rophone)?)(?: instead(?: of [\w ]+)?| again| please)*\W*$"
)


def acoustic_asked_for(text: str) -> bool | None:
    """For a line that ends by asking for MIDI or the microphone, and names no instrument."""
    match = _WAY_OF_HEARING.search(text)
    return not match["midi"] if match else None


def words_in(naming: re.Match[str]) -> set[str]:
    words = set(naming["words"].split())
    return words | {"german"} if naming["german"] else words


def instrument_called(words: set[str]) -> Instrument | None:
    """The one with the fullest name among these words; of two such, the later in winds.toml."""
    fitting = [(len(name), instrument) for name, instrument in reversed(_NAMES) if words.issuperset(name)]
    return max(fitting, key=lambda fit: fit[0])[1] if fitting else None


def instrument_loosely_named(text: str) -> Instrument | None:
    """For a line that is known to ask for an instrument, in which "an alto" or "the keys" will do."""
    words = set(re.findall(r"[a-z]+", text))
    if words & {word for name, _ in _NAMES if name[-1] == "recorder" for word in name[:-1]}:
        return instrument_called(words | {"recorder"})
    return "piano" if words & {"keyboard", "keys"} and not words & {"computer", "laptop", "number"} else None
