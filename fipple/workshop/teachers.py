"""Chooses and sets up the teacher."""

from fipple.home.consent import server_for
from fipple.home.learner_files import recordings_of
from manager.teachers.coach.coach import Coach
from manager.teachers.fallback import WithFallback
from manager.teachers.gpt import GptTeacher
from manager.teachers.interface import Teacher
from manager.teachers.server import Server
from songs.library import Library


def choose_teacher(kind: str | None, learner: str | None, library: Library, written_for: str = "") -> Teacher:
    """For a lesson, which must go on whatever the server does. A script is `written_for` someone."""
    coach = Coach(learner, library, recordings_of(learner))
    server = server_for(kind, learner, written_for)
    return WithFallback(GptTeacher(server), coach, server.patience_s) if server else coach


def model_or_coach(server: Server | None, learner: str, library: Library) -> Teacher:
    """With no understudy, for when it matters whose words they are."""
    return GptTeacher(server) if server else Coach(learner, library)
