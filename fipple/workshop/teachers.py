"""Chooses and sets up the teacher."""

from fipple.home.learner_name import is_guest
from manager.teachers.coach.coach import Coach
from manager.teachers.fallback import WithFallback
from manager.teachers.gpt import GptTeacher
from manager.teachers.interface import Teacher
from manager.teachers.rationed import Rationed
from manager.teachers.server import Server
from manager.workshop.attendee import Attendee
from songs.library import Library


def choose_teacher(
    server: Server | None, attendee: Attendee, library: Library, daily_tokens: float | None = None
) -> Teacher:
    """For a lesson, which must go on whatever the server does."""
    name = None if is_guest(attendee.name) else attendee.name
    coach = Coach(name, library, attendee.recordings, attendee.has_gloves)
    if not server or server.gate.lacks_consent():
        return coach
    model = _model(server)
    if daily_tokens is not None and attendee.stored:
        model = Rationed(model, server.gate, attendee.stored, daily_tokens)
    return WithFallback(model, coach, server.patience_s)


def model_or_coach(server: Server | None, learner: str, library: Library) -> Teacher:
    """With no fallback, for when it matters whose words they are."""
    return _model(server) if server else Coach(learner, library)


def _model(server: Server) -> Teacher:
    return GptTeacher(server)
