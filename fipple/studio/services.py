"""What the studio's routes and rooms share."""

import threading
from pathlib import Path

from fipple.home.learners import open_school
from fipple.home.songs import open_library
from fipple.settings import environment
from fipple.settings.model import read_server, token_budget
from fipple.settings.soundfont import read_soundfont
from fipple.settings.voice import read_voice_settings
from fipple.studio.passwords import Guesses
from fipple.studio.upload_report import UploadReport
from fipple.studio.visit import Visit
from fipple.studio.workers import Worker
from learner.paths import lesson_meant
from learner.store.accounts import Accounts
from music_machine.audio.timbres.bank import bank_of
from songs.library import Library
from songs.score import Score


class Studio:
    def __init__(self, host_names: frozenset[str], setup_code: str = "") -> None:
        self.host_names = host_names
        self.setup_code = setup_code
        self.authority: Path | None = None
        self.server, self.token_budget = read_server(), token_budget()
        self.daily_tokens = environment.number("FIPPLE_DAILY_TOKENS", 500_000, 0, 1e12)
        self.library = open_library()
        self.voice = read_voice_settings("push", None, self.library)
        self.sounds = bank_of(read_soundfont())
        self.accounts = Accounts(open_school())
        self.enrolling = threading.Lock()
        self.guesses = Guesses()
        self.engraver, self.talker = Worker(awaited=True), Worker(awaited=True)
        self.file_reader, self.transcriber = Worker(), Worker()
        self.upload_reports: dict[str, UploadReport] = {}
        self.visits: dict[str, Visit] = {}

    def turn_out_the_signed_out(self) -> None:
        visits = [*self.visits.values()]
        valid = self.accounts.still_valid([visit.session.token_hash for visit in visits]) if visits else set()
        for visit in visits:
            if visit.session.token_hash not in valid:
                visit.end("You have been signed out.")


def song_called(title: str, library: Library) -> Score:
    """Never a file."""
    lesson = lesson_meant(title, library)
    return library.borrow(lesson.song()) if lesson else library.find(title)
