"""What the workers do. Each job saves its own result, so a page that is closed meanwhile loses nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from fipple.home.learner_files import recordings_of, saving_for
from fipple.home.learners import open_school
from fipple.home.song_changes import replace_with
from fipple.home.songs import library_of, open_library
from fipple.studio.sheet import sheet_of
from fipple.studio.song_rights import SongRights
from learner.paths import apart_from_lessons, repertoire_in
from learner.store.accounts import Account, Accounts
from learner.store.learner import Learner
from music_machine.state import arranged_for
from songs.errors import BadInput
from songs.importing import read_song, read_songs
from songs.library import Entry, Library
from songs.reimport import is_a_correction
from songs.score import Score

LONGEST_RECORDING_S = 30 * 60
_MOST_TUNES = 100


@cache
def _library() -> Library:
    return open_library(checked=False)


def _learner(account: Account) -> Learner:
    """Never found by name: a job may outlast its learner, and another may have the name by then."""
    return Accounts(open_school()).learner(account)


@contextmanager
def _by_its_own_name(file: Path) -> Iterator[None]:
    """The server's folders are nobody's business."""
    try:
        yield
    except BadInput as problem:
        raise BadInput(str(problem).replace(str(file), file.name)) from None


def warm_up() -> None:
    song = arranged_for("flute", Library(None).entries[0].load())
    sheet_of(song, song.whole, 60)


def import_songs(file: Path, account: Account) -> dict[str, list[str]]:
    found = list(islice(read_songs(file), _MOST_TUNES + 1))
    if len(found) > _MOST_TUNES:
        raise BadInput(f"{file.name} has over {_MOST_TUNES} tunes. Split it up.")
    titles = [_imported(apart_from_lessons(song), account) for song in found if isinstance(song, Score)]
    problems = [str(song).replace(str(file), file.name) for song in found if isinstance(song, BadInput)]
    if not titles:
        raise BadInput(problems[0])
    return {"titles": titles, "problems": problems}


def _imported(song: Score, account: Account) -> str:
    """Uploading a song again is no way round the rule of who may change it. Anybody may complete one
    that has neither an uploader nor its page."""
    held, rights = _library().holder_of(song), SongRights(account, Accounts(open_school()))
    if held and not (held.built_in or rights.is_theirs(held)) and (held.added_by or held.load().source):
        return held.title
    return _library().add(song, with_its_tempo=True, added_by=account.id).title


def who_may_know(entry: Entry, account: Account, accounts: Accounts) -> list[Learner]:
    return [accounts.learner(account)] if entry.own else accounts.school.everybody()


def replace_song(file: Path, account: Account, title: str, sure: bool) -> dict[str, Any]:
    """Another piece takes its place only if the user is sure."""
    with _by_its_own_name(file):
        score = read_song(file)
    library, accounts = library_of(account.name, _library()), Accounts(open_school())
    with saving_for(accounts.learner(account)):
        entry = library.entry_called(title)
        if not (sure or is_a_correction(entry.load(), score)):
            return {"replaced": False}
        replacement = replace_with(entry, score, library, who_may_know(entry, account, accounts))
    return {"replaced": True, "text": replacement.in_words()}


def keep_backing(file: Path, account: Account, song: Score) -> None:
    from fipple.workshop.opening_state import aligned_backing, save_backing

    with _by_its_own_name(file):
        backing = aligned_backing(file, song, lambda _: None)
    library = library_of(account.name, _library())
    with saving_for(_learner(account)):
        if library.find(song.title).notes != song.notes:
            raise BadInput(f"{song.title} has been deleted meanwhile. Choose another song.")
        save_backing(backing, song, library)


def keep_recording(file: Path, account: Account, song: Score | None) -> dict[str, Any]:
    """With a song, it is also reviewed."""
    from fipple.export.transcription import transcription_as_midi
    from music_machine.listening.sound_file import is_sound, read_sound
    from music_machine.listening.transcription import transcribe
    from music_machine.listening.written_down import written_down
    from music_machine.whole_take.recording import read_recording
    from songs.files import naming

    learner, piano = _learner(account), account.instrument == "piano"
    with _by_its_own_name(file):
        if sound := is_sound(file):
            with naming(file):
                for _ in read_sound(file, 8000, longest_s=LONGEST_RECORDING_S):
                    pass
        if song:
            return review_recording(file, account, song)
        recording = transcribe(file, piano) if sound else read_recording(file)
        if not recording.notes:
            raise BadInput("No notes were heard in it. Check the recording, and your instrument.")
        midi = (
            transcription_as_midi(recording, written_down(recording.notes, piano), piano) if sound else None
        )
        with saving_for(learner):
            kept = recordings_of(account.name).keep(file, midi)
    return {"name": kept.stem, "warnings": recording.warnings}


def review_recording(file: Path, account: Account, song: Score) -> dict[str, Any]:
    from fipple.home.reviews import review_file
    from learner.notebook import Notebook
    from manager.context.recording_report import summary_of

    with _by_its_own_name(file):
        reviewed = review_file(song, file, account.instrument)
    notebook = Notebook(_learner(account), repertoire_in(library_of(account.name, _library())))
    kept, take = reviewed.keep(account.name, notebook)
    stored = take and notebook.learner.take(take)
    said = {"verdict": summary_of(reviewed.review)[0], "warnings": reviewed.recording.warnings}
    return {"name": kept.stem, "take": stored and take, **said}


def easy_version_of(file: Path, piano: bool) -> Score:
    from music_machine.listening.easy import easy_version
    from music_machine.whole_take.recording import read_recording

    with _by_its_own_name(file):
        return easy_version(read_recording(file).notes, f"{file.stem} (easy)", piano)


def keep_easy_version(file: Path, account: Account) -> str:
    tune = easy_version_of(file, account.instrument == "piano")
    library = library_of(account.name, _library())
    with saving_for(_learner(account)):
        return library.add_own(tune).title
