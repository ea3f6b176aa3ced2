"""Whether a line is about loudness, and about which sound."""

import re

from music_machine.state import CHANNELS, Channel, MachineState

VOLUME_WISHES = ("louder", "quieter", "set_volume")
_OF_SOUND = re.compile(
    r"loud|quiet|volume|sound|soft|nois|\bhear\b|\bears?\b|deaf|voice|speak|click|metronome"
)
_HAND = re.compile(r"\b(left|right) hand\b")
_PART = r"(?:(?:the|my|your) )?(?:(?:left|right) hand|backing|accompaniment)"
_ORDER = re.compile(
    rf"\W*(?:(?:please|can you|could you) )*(?:(?:turn up|turn down|mute) {_PART}|turn {_PART} (?:up|down)"
    rf"|make {_PART} (?:a bit |a little )?(?:louder|quieter|softer))(?: a bit| a little| please)*\W*"
)
_COMPLAINT = re.compile(
    rf"\W*(?:{_PART} is (?:a bit |much )?too (?:loud|quiet|soft)|i can'?t hear {_PART})\W*"
)
_NAMES: dict[Channel, str] = {
    "metronome": r"metronome|click",
    "speech": r"\byour voice\b|\bhear you\b|\b(?:speak|talk)(?:s|ing)?\b",
    "reference": r"backing|accompaniment|partner|orchestra",
}


def names_a_sound(text: str) -> bool:
    """Otherwise "turn it down" may be said of the tempo or the gloves."""
    return bool(_OF_SOUND.search(text))


def wish_for_a_part(text: str, state: MachineState) -> str | None:
    """Such a line names a hand or the backing, and yet does not choose it.

    A complaint about the learner's own hand is a question of technique.
    """
    if not (_ORDER.fullmatch(text) or (_COMPLAINT.fullmatch(text) and channels_meant(text, state))):
        return None
    return "louder" if re.search(r"\b(?:up|louder|too quiet|too soft|hear)\b", text) else "quieter"


def channels_meant(
    text: str, state: MachineState, otherwise: tuple[Channel, ...] = CHANNELS
) -> tuple[Channel, ...]:
    """No channel for a hand that is the learner's own."""
    if (hand := _HAND.search(text)) and (_ORDER.fullmatch(text) or _COMPLAINT.fullmatch(text)):
        return () if state.hands in (hand[1], "both") else ("reference",)
    # In "I cannot hear myself over the backing", it is not the backing that should be louder.
    subject = re.split(r"\b(?:over|above|than|except)\b", text)[0]
    return tuple(channel for channel, name in _NAMES.items() if re.search(name, subject)) or otherwise
