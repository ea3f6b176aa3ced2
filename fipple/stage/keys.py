"""The computer keyboard is both a flute and a place to type. This decides which it is."""

import math
from collections.abc import Callable, Sequence

import pygame

from music_machine.instruments.keyboard_flute import (
    HARD_BREATH_KEY,
    HOLE_KEYS,
    SOFT_BREATH_KEY,
    KeyboardFlute,
)
from music_machine.instruments.messages import Playing

# Fingers that are still playing when a take ends must not spill into the text box.
_HANDS_OFF_S = 1.0
# By position, so that the flute lies under the same fingers on every layout.
_FLUTE_KEYS = {
    **{getattr(pygame, f"KSCAN_{key.upper()}"): key for key in (*HOLE_KEYS, *"1234567890")},
    pygame.KSCAN_MINUS: "-",
    pygame.KSCAN_SPACE: SOFT_BREATH_KEY,
    pygame.KSCAN_LSHIFT: HARD_BREATH_KEY,
    pygame.KSCAN_RSHIFT: HARD_BREATH_KEY,
}


class Keys:
    """Sends each key press to the flute or to the text box."""

    def __init__(self, play: Callable[[Playing], None], can_type: bool) -> None:
        self.flute = KeyboardFlute()
        self.typing = can_type
        self._can_type = can_type
        self._play = play
        self._practising = False
        self._return_to_typing_s = math.inf

    def set_typing(self, typing: bool, now_s: float) -> None:
        self.typing, self._return_to_typing_s = typing and self._can_type, math.inf
        self.let_go(now_s)

    def allow_typing(self, allowed: bool, now_s: float) -> None:
        if allowed != self._can_type:
            self._can_type = allowed
            self.set_typing(allowed and not self._practising, now_s)

    def follow(self, practising: bool, now_s: float) -> None:
        """The keys are a flute during practice, and until the hands are still after it."""
        if practising != self._practising:
            self._practising = practising
            self.typing = self.typing and not practising
            self._return_to_typing_s = math.inf if practising else now_s + _HANDS_OFF_S / 2
        if self.flute.in_use and self._return_to_typing_s < math.inf:
            self._return_to_typing_s = now_s + _HANDS_OFF_S
        if self._return_to_typing_s <= now_s:
            self.set_typing(True, now_s)

    def press(self, scancode: int, now_s: float) -> None:
        if key := _FLUTE_KEYS.get(scancode):
            self._send(self.flute.press(key, now_s))

    def release(self, scancode: int, now_s: float) -> None:
        if key := _FLUTE_KEYS.get(scancode):
            self._send(self.flute.release(key, now_s))

    def starts_a_word(self, scancode: int) -> bool:
        """Between takes, a letter that is no part of the flute means that the learner wants to type."""
        letter = pygame.KSCAN_A <= scancode <= pygame.KSCAN_Z
        return letter and scancode not in _FLUTE_KEYS and not self._practising and self._can_type

    def let_go(self, now_s: float) -> None:
        self._send(self.flute.release_all(now_s))

    def _send(self, messages: Sequence[Playing]) -> None:
        for message in messages:
            self._play(message)
