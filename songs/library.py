"""The built-in tunes, the imported songs and one learner's own songs, found by title."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from songs import stored
from songs.built_in import built_in_entries
from songs.entry import EXACT_MATCH, Entry, entry_of
from songs.errors import BadInput
from songs.files import make_folder
from songs.reimport import completed, differs, same_music, with_pace_of
from songs.score import MAX_TITLE_LENGTH, Score, Segment
from songs.titles import GOOD_MATCH

__all__ = ["Entry", "Library"]

_SECTION_SUFFIX = re.compile(r"(.+?)[\s,(]+(?:part|section)\s*(\d{1,4})\)?\s*", re.IGNORECASE)
_CLEAR_LEAD = 1.0
_PATIENCE_S = 60


class Library:
    """With no folder, it has the built-in tunes alone. The songs in `own_folder` are one learner's: no other
    library has them, and they win over a common song of the same title."""

    def __init__(self, folder: Path | None, own_folder: Path | None = None) -> None:
        self.folder = folder
        self.own_folder = own_folder
        self._stored: dict[Path, Entry | BadInput] = {}
        self._borrowed: dict[str, Entry] = {}

    @property
    def entries(self) -> list[Entry]:
        """The built-in tunes from the easiest up, then the imported songs, as they are on disk now."""
        stored_songs = [found for found in self._scan() if isinstance(found, Entry)]
        own = {entry.title.casefold() for entry in stored_songs if entry.own}
        imported = sorted(
            (entry for entry in stored_songs if entry.own or entry.title.casefold() not in own),
            key=lambda entry: entry.title,
        )
        kept = [entry for entry in (*built_in_entries(), *imported) if entry.title not in self._borrowed]
        return [*kept, *self._borrowed.values()]

    @property
    def problems(self) -> list[str]:
        """One line for each stored song that cannot be opened."""
        return [str(found) for found in self._scan() if isinstance(found, BadInput)]

    def fork(self, own_folder: Path | None = None) -> "Library":
        """The common songs, without reading them again, for somebody else. Nothing borrowed goes with it."""
        other = Library(self.folder, own_folder)
        self._scan()
        other._stored = self._stored
        return other

    def search(self, query: str, at_least: float = GOOD_MATCH) -> list[Entry]:
        query = query[: 2 * MAX_TITLE_LENGTH]
        ranked = sorted(((entry.likeness(query), entry) for entry in self.entries), key=lambda pair: -pair[0])
        return [entry for match, entry in ranked if match >= at_least]

    def find(self, query: str) -> Score:
        """The song that is meant. "Title part 2" gives that section as a song of its own."""
        query = query.strip()[: 2 * MAX_TITLE_LENGTH]
        section = _SECTION_SUFFIX.fullmatch(query)
        if section and not self.search(query, at_least=EXACT_MATCH):
            return _section_of(self._best(section[1]).load(), int(section[2]))
        return self._best(query).load()

    def add(self, score: Score, with_its_tempo: bool = False) -> Score:
        """Store a song. The same song again brings only what the stored one lacks;
        another with its title gets a number.
        With a new tempo mark it is the same song, and the stored one gets that mark if this is asked for."""
        return self._add(score, own=False, with_its_tempo=with_its_tempo)

    def add_own(self, score: Score, with_its_tempo: bool = False) -> Score:
        """Likewise, for this learner alone. A guest has it for this run."""
        return self._add(score, own=True, with_its_tempo=with_its_tempo)

    def add_for_this_run(self, score: Score) -> Score:
        """Likewise, but nothing is stored."""
        titled, is_new = self._distinguished(score, own=False, with_its_tempo=True)
        return self.borrow(titled) if is_new else titled

    def take_as_own(self, score: Score) -> None:
        """Under its title as it is."""
        if self.own_folder:
            self._store(score, self.own_folder)
        else:
            self.borrow(score)

    def is_own(self, title: str) -> bool:
        """A section of an own song is too."""
        section = _SECTION_SUFFIX.fullmatch(title)
        titles = (title, section[1]) if section else (title,)
        return any(_path_in(self.own_folder, each).exists() for each in titles) if self.own_folder else False

    def path_of(self, title: str) -> Path:
        """The file of a stored song, by its exact title."""
        for folder in filter(None, (self.own_folder, self.folder)):
            if (path := _path_in(folder, title)).exists():
                return path
        raise BadInput(f"No stored song is called {title!r}. Check the title.")

    def own_song(self, title: str) -> Score:
        """By its exact title."""
        return stored.read_song(self._own_path(title))

    def share(self, title: str) -> Score:
        """An own song joins the common ones. If its title is taken there, the copy gets a number, and the
        learner keeps theirs under the title that they know."""
        shared = self.fork().add(self.own_song(title))
        if shared.title == title:
            self.remove_own(title)
        return shared

    def remove_own(self, title: str) -> None:
        path = self._own_path(title)
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise BadInput(f"Cannot delete {path} ({error.strerror}). Remove it by hand.") from error

    def borrow(self, score: Score) -> Score:
        """Make a song findable for this run without storing it. It wins over a song of the same title."""
        self._borrowed[score.title] = entry_of(score, built_in=False)
        return score

    def _own_path(self, title: str) -> Path:
        if self.own_folder and (path := _path_in(self.own_folder, title)).exists():
            return path
        raise BadInput(f"None of your own songs is called {title!r}. Check the title.")

    def _store(self, score: Score, folder: Path) -> None:
        entry, path = entry_of(score, built_in=False), _path_in(folder, score.title)
        stored.write_song(path, replace(score, identity=score.piece), entry.grade)
        entry = replace(entry, load=partial(stored.read_song, path), own=folder == self.own_folder)
        self._stored = self._stored | {path: entry}

    def _scan(self) -> list[Entry | BadInput]:
        """Only files that are new since the last scan are read."""
        self._stored = found = {
            path: self._stored.get(path) or _open(path, own=folder == self.own_folder)
            for folder in filter(None, (self.folder, self.own_folder))
            for path in folder.glob("*.json")
        }
        return list(found.values())

    def _add(self, score: Score, own: bool, with_its_tempo: bool) -> Score:
        folder = self.own_folder if own else self.folder
        titled, is_new = self._distinguished(score, own, with_its_tempo)
        if not is_new:
            return titled
        if not folder:
            return self.borrow(titled) if own else titled
        with _locked(folder):
            # Another program may have taken the title meanwhile.
            titled, is_new = self._distinguished(score, own, with_its_tempo)
            if is_new:
                self._store(titled, folder)
        return titled

    def _distinguished(self, score: Score, own: bool, with_its_tempo: bool) -> tuple[Score, bool]:
        """Under the title that it is to have, and whether it has yet to be stored."""
        taken = {entry.title.casefold(): entry for entry in self.entries}
        for number in count(2):
            holder = taken.get(score.title.casefold())
            if holder is None:
                return score, True
            held = holder.load()
            if same_music(held, score):
                changeable = holder.own == own and not holder.built_in
                same_pace = (held.tempos, held.swings) == (score.tempos, score.swings)
                if same_pace or changeable or not with_its_tempo:
                    fuller = completed(held, score) if changeable else held
                    paced = with_pace_of(score, fuller)
                    return paced, changeable and (with_its_tempo or same_pace) and differs(paced, held)
            stem = score.title.removesuffix(f" ({number - 1})") if number > 2 else score.title
            score = replace(score, title=f"{stem} ({number})")
        raise AssertionError("count() never ends")

    def _best(self, query: str) -> Entry:
        matches = self.search(query)
        if not matches:
            nearest = _quoted(self.search(query, at_least=0)[:3])
            raise BadInput(f"No song is called {query!r}. Choose one in the library, such as {nearest}.")
        best = matches[0].likeness(query)
        rivals = [entry for entry in matches if best - entry.likeness(query) < _CLEAR_LEAD]
        if len(rivals) > 1:
            raise BadInput(f"{query!r} could be {_quoted(rivals[:5])}. Give more of the title.")
        return matches[0]


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Against every other thread and process."""
    from filelock import FileLock

    with ExitStack() as holding:
        try:
            make_folder(folder)
            holding.enter_context(FileLock(folder / ".lock", timeout=_PATIENCE_S, mode=0o600))
        except OSError as error:
            raise BadInput(
                f"Cannot save in {folder} ({error.strerror or 'it is in use'}). "
                "Free some space, or set FIPPLE_HOME."
            ) from error
        yield


def _quoted(entries: list[Entry]) -> str:
    return " or ".join(repr(entry.title) for entry in entries)


def _section_of(score: Score, number: int) -> Score:
    sections: tuple[Segment, ...] = score.sections or (score.whole,)
    if not 1 <= number <= len(sections):
        raise BadInput(f"{score.title!r} has no part {number}. Choose a part from 1 to {len(sections)}.")
    return score.excerpt(sections[number - 1], f"{score.title} (part {number})")


def _path_in(folder: Path, title: str) -> Path:
    return folder / f"{hashlib.sha256(title.encode()).hexdigest()[:16]}.json"


def _open(path: Path, own: bool) -> Entry | BadInput:
    try:
        return replace(_stored_entry(path), own=own)
    except BadInput as problem:
        return problem


def _stored_entry(path: Path) -> Entry:
    document = stored.read_document(path)
    try:
        score = document["score"]
        return Entry(
            str(score["title"]),
            tuple(map(str, score["other_titles"])),
            str(score["credit"]),
            int(document["grade"]),
            int(score["bars"][-1]["number"]),
            len(score["sections"]),
            False,
            partial(stored.read_song, path),
            identity=str(score.get("identity", "")),
            is_exercise=bool(score.get("exercise_by")),
        )
    except (LookupError, TypeError, ValueError) as error:
        raise stored.damaged(path) from error
