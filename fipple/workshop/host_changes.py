"""Lets a running workshop follow `fipple learners edit`, or another station."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from manager.workshop.workshop import Workshop
from music_machine.commands import AdjustComfort
from songs.errors import BadInput

if TYPE_CHECKING:
    from learner.store.learner import Learner

_LOOK_EVERY_S = 1.0


@contextmanager
def following_stored_comfort(learner: "Learner", workshop: Workshop) -> Iterator[None]:
    """Only what makes the gloves gentler is taken up. Anything else waits for the next workshop."""
    over = threading.Event()

    def watch() -> None:
        known = workshop.machine.state.comfort
        while not over.wait(_LOOK_EVERY_S):
            with suppress(BadInput):
                stored, now = learner.comfort(), workshop.machine.state.comfort
                spare = tuple(
                    finger for finger in stored.spared if finger not in (*known.spared, *now.spared)
                )
                gentler = stored.strength < min(known.strength, now.strength)
                if spare or gentler:
                    workshop.inbox.do_by_hand(
                        AdjustComfort(spare, strength=stored.strength if gentler else None)
                    )
                known = stored

    threading.Thread(target=watch, daemon=True, name="stored comfort").start()
    try:
        yield
    finally:
        over.set()
