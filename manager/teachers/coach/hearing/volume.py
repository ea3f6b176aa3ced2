"""Whether a line is about loudness, and about which sound."""

import re

from music_machine.state import CHANNELS, Channel, MachineState

VOLUME_WISHES = ("louder", "quieter", "set_volume")
_OF_SOUND = re.compile(
    r"loud|quiet|volume|sound|soft|nois|\bhear\b|\bears?\b|deaf|voice|speak|click|metronome"
)
_A_HAND = r"(?:(?:the|my|your) )?(left|right) hand"
_OF_ONE_HAND = re.compile(
    rf"\W*(?:(?:please|can you|could you) )*(?:turn (?:up|down) {_A_HAND}|turn {_A_HAND} (?:up|down)"
    rf"|make {_A_HAND} (?:a bit |a little )?(?:louder|quieter|softer))(?: a bit| a little| please)*\W*"
)
_NAMES: dict[Channel, str] = {
    "metronome": r"metronome|click",
    "speech": r"\byour voice\b|\bhear you\b|\b(?:speak|talk)(?:s|ing)?\b",
    "reference": r"backing|accompaniment|partner|orchestra",
}


def names_a_sound(text: str) -> bool:
    """Otherwise "turn it down" may be said of the tempo or the gloves."""
    return bool(_OF_SOUND.search(text))


def wish_for_one_hand(text: str) -> str | None:
    if not _OF_ONE_HAND.fullmatch(text):
        return None
    return "louder" if re.search(r"\b(?:up|louder)\b", text) else "quieter"


def channels_meant(text: str, state: MachineState) -> tuple[Channel, ...]:
    """No channel for one hand's volume, unless the partner plays that hand."""
    if match := _OF_ONE_HAND.fullmatch(text):
        hand = next(filter(None, match.groups()))
        return ("reference",) if state.partner != "off" and state.hands not in (hand, "both") else ()
    # In "I cannot hear myself over the backing", it is not the backing that should be louder.
    subject = re.split(r"\b(?:over|above|than)\b", text)[0]
    return tuple(channel for channel, name in _NAMES.items() if re.search(name, subject)) or CHANNELS
