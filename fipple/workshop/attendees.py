"""Finds what this computer keeps of the person whom a workshop is for."""

from typing import TYPE_CHECKING

from fipple.home.learner_files import recordings_of
from fipple.home.learners import enrolled, plans_of, stored_already
from manager.workshop.attendee import Attendee

if TYPE_CHECKING:
    from learner.store.learner import Learner


def attendee_named(name: str) -> Attendee:
    """A new name is enrolled, unless it is a guest's."""
    return attendee(name, enrolled(name))


def actor_named(name: str) -> Attendee:
    """For a show or a replay, which enrols nobody."""
    return attendee(name, stored_already(name), remembered=False)


def attendee(
    name: str, stored: "Learner | None", remembered: bool = True, has_gloves: bool = True
) -> Attendee:
    return Attendee(name, stored, remembered, recordings_of(name), plans_of(name), has_gloves)
